package sidecar

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// A Request is one call on its way from the agent.
type Request struct {
	Context context.Context // done when the agent hangs up
	Method  string
	URL     *url.URL // where it is going
	// Path and Query are escaped, and as the provider's own host would see
	// them. They do not depend on a base URL, which a replay may not have.
	Path, Query string
	Header      http.Header
	Body        []byte // valid until the answer's body is closed
	Provider    string // empty for a host that is no model provider
	Form        Form

	forward Sender
}

// A Form says how a request travels.
type Form int

// The forms of a request.
const (
	Plain Form = iota
	// Handshake asks to open the Responses WebSocket. A status of 101 opens it.
	Handshake
	// Turn is one response.create message on that socket. Its answer's body is
	// the messages that follow, as server-sent events.
	Turn
)

// Forward sends the request to its upstream. It follows no redirect. A copy with
// another URL, header or body can be sent in its place.
func (r *Request) Forward() (*http.Response, error) { return r.forward(r) }

// Refuse returns an error response of playhead's own, in a shape from which
// every provider's clients read the message, and which they do not retry.
func Refuse(status int, message string) *http.Response {
	message = "playhead: " + message
	body, _ := json.Marshal(map[string]any{ // strings and numbers always encode
		"type":    "error",
		"status":  status,
		"message": message,
		"error":   map[string]any{"type": "playhead_error", "code": strconv.Itoa(status), "message": message},
	})
	header := http.Header{"Content-Type": {"application/json"}}
	if status < http.StatusInternalServerError {
		header.Set("X-Should-Retry", "false")
	}
	return Respond(status, header, body)
}

// Respond returns a response with a whole body.
func Respond(status int, header http.Header, body []byte) *http.Response {
	return &http.Response{
		StatusCode:    status,
		Header:        header,
		ContentLength: int64(len(body)),
		Body:          io.NopCloser(bytes.NewReader(body)),
	}
}

// A refusal is an error that the agent is told of, with a status.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refusef(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// endToEnd returns a copy of h without what describes one connection only.
func endToEnd(h http.Header) http.Header {
	kept := h.Clone()
	for _, listed := range h["Connection"] {
		for name := range strings.SplitSeq(listed, ",") {
			kept.Del(strings.TrimSpace(name))
		}
	}
	for _, name := range []string{
		"Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect", upstreamHeader,
	} {
		delete(kept, name)
	}
	return kept
}
