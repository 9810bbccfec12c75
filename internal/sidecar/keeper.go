package sidecar

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
)

// maxSeen is how much a [Keeper] sees of a body that is not recorded.
const maxSeen = 8 << 20

// A Keeper holds the secrets for which the agent has stand-ins. It comes after
// the [Source], which so sees neither a value going out nor its echo.
type Keeper interface {
	// Reads reports whether a secret is bound to an origin, whose TLS the sidecar then ends.
	Reads(origin *url.URL) bool
	// Records reports whether a request to such an origin goes to the source.
	Records(*Request) bool
	// Carry gets each request that the sidecar has read, on its way out. It
	// refuses it, or returns what send does with it or with a copy.
	Carry(request *Request, send Sender) (*http.Response, error)
}

// A Sender takes a request to its upstream.
type Sender func(*Request) (*http.Response, error)

// kept puts the keeper, if there is one, in front of send.
func (s *Sidecar) kept(send Sender) Sender {
	if s.Keeper == nil {
		return send
	}
	return func(request *Request) (*http.Response, error) { return s.Keeper.Carry(request, send) }
}

// isOnlyKept reports whether a request was read for the keeper's sake alone.
func (s *Sidecar) isOnlyKept(request *Request) bool {
	if s.Keeper == nil || request.Provider != "" {
		return false
	}
	_, listed := s.listedHost(request.URL)
	return !listed && !s.Keeper.Records(request)
}

// stream sends a request whose body is still to be read from r.
func (s *Sidecar) stream(r *http.Request, request *Request) (response *http.Response, err error) {
	if s.Keeper != nil {
		if request.Body, err = io.ReadAll(io.LimitReader(r.Body, maxSeen)); err != nil {
			return nil, err
		}
	}
	return s.kept(func(sent *Request) (*http.Response, error) {
		out := outgoing(r.Context(), sent)
		if isUpgrade(r) {
			out.Header["Connection"], out.Header["Upgrade"] = []string{"Upgrade"}, r.Header["Upgrade"]
		}
		if out.ContentLength = r.ContentLength; r.ContentLength > 0 {
			out.ContentLength += int64(len(sent.Body) - len(request.Body))
		}
		if out.ContentLength != 0 {
			out.Body = io.NopCloser(io.MultiReader(bytes.NewReader(sent.Body), r.Body))
		}
		return s.Upstream.roundTrip(out)
	})(request)
}
