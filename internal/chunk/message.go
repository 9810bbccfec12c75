package chunk

import "net/http"

// A Request is a call's request as it is stored: without credentials, and with
// its content encoding removed.
type Request struct {
	Header http.Header
	Body   Body
}

// A Response is a call's answer as it is stored, likewise.
type Response struct {
	Header http.Header
	Body   []byte
}
