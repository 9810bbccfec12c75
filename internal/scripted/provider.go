// Package scripted is a model provider that follows a [Script], for the demo
// and for tests. A [Provider] is an http.Handler that any coding agent or SDK
// can be pointed at, with any key.
//
// The next step follows from the tool calls in the request, and in the answer
// that it names as its predecessor. Its ids and the nonce in its last answer are random, so the same
// nonce twice proves a replay.
//
// It shares no code with the package that reads these formats, since it is the
// far side that checks that package.
package scripted

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
)

// A Provider answers model calls. Set its fields before it serves.
type Provider struct {
	Script Script
	// WebSocket accepts the Responses WebSocket. Otherwise an upgrade gets 426.
	WebSocket bool
	// Pace is a pause before each streamed event.
	Pace time.Duration
	// Strict refuses a conversation that is not [Paired], or that continues an
	// answer which this provider did not give.
	Strict bool

	mu       sync.Mutex
	requests []Request
	stored   history // of Responses over HTTP
}

// A Request is something that the provider was sent.
type Request struct {
	Method string
	Host   string
	URI    string // the path, as it was escaped, and the query
	Header http.Header
	Body   []byte // with its content encoding removed
	// Message marks one message on a WebSocket. All but Body is then the upgrade's.
	Message bool
}

// Requests returns what has arrived so far, in order.
func (p *Provider) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *Provider) note(r *http.Request, body []byte, message bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, Request{
		Method: r.Method, Host: r.Host, URI: r.RequestURI, Header: r.Header.Clone(), Body: body, Message: message,
	})
}

// An endpoint answers a request whose body is valid JSON.
type endpoint func(script Script, r *http.Request, body gjson.Result) reply

// route goes by the end of the path, since gateways and clouds put anything
// in front. It returns nil for a path that it does not know.
func route(path string) endpoint {
	for _, known := range []struct {
		suffix string
		serve  endpoint
	}{
		{"/v1/messages", anthropicMessages},
		{"/v1/messages/count_tokens", anthropicCount},
		{"/chat/completions", chatCompletions},
		{"/responses", responses},
		{":generateContent", geminiGenerate},
		{":streamGenerateContent", geminiStream},
		{":countTokens", geminiCount},
		{":rawPredict", vertexClaude},
		{":streamRawPredict", vertexClaude},
		{"/invoke", bedrockInvoke},
		{"/invoke-with-response-stream", bedrockInvokeStream},
		{"/converse", bedrockConverse},
		{"/converse-stream", bedrockConverseStream},
	} {
		if strings.HasSuffix(path, known.suffix) {
			return known.serve
		}
	}
	return nil
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(r)
	p.note(r, body, false)
	w.Header().Set("Request-Id", newID("req_"))
	serve, upgrade := route(r.URL.Path), websocket.IsWebSocketUpgrade(r)
	switch {
	case err != nil:
		refuse(w, http.StatusBadRequest, "read the body: "+err.Error())
	case upgrade && p.WebSocket && strings.HasSuffix(r.URL.Path, "/responses"):
		p.serveWebSocket(w, r)
	case upgrade:
		refuse(w, http.StatusUpgradeRequired, "this provider has no WebSocket; use HTTP")
	case serve == nil || r.Method != http.MethodPost:
		refuse(w, http.StatusNotFound, "no endpoint for "+r.Method+" "+r.URL.Path)
	case !gjson.ValidBytes(body):
		refuse(w, http.StatusBadRequest, "the body is not JSON")
	default:
		if answer, err := p.reply(serve, r, gjson.ParseBytes(body)); err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
		} else {
			answer.send(r.Context(), w, p.Pace)
		}
	}
}

func (p *Provider) reply(serve endpoint, r *http.Request, body gjson.Result) (reply, error) {
	if !p.Strict {
		return serve(p.Script.given(body), r, body), nil
	}
	if !strings.HasSuffix(r.URL.Path, "/responses") {
		return serve(p.Script.given(body), r, body), Paired(body)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stored == nil {
		p.stored = history{}
	}
	built, err := p.stored.respond(p, body)
	if err != nil {
		return reply{}, err
	}
	return built.reply(body), nil
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	switch encoding := r.Header.Get("Content-Encoding"); encoding {
	case "", "identity":
		return body, nil
	case "gzip":
		plain, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(plain)
	case "zstd":
		plain, err := zstd.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		defer plain.Close()
		return io.ReadAll(plain)
	default:
		return nil, fmt.Errorf("unknown content encoding %q", encoding)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	sendJSON(w, status, failure(status, message))
}

// failure is an error that the clients of every format can read.
func failure(status int, message string) object {
	return object{"type": "error", "status": status, "error": object{
		"type": "invalid_request_error", "code": status, "message": message,
	}}
}
