package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
)

// A call is an entry that is to be stored.
type call struct {
	entry
	address      address
	conversation bool // its bodies are in a wire format, and as another recorder left them
}

// An inspection decides about one entry.
type inspection struct {
	call
	sent     *sidecar.Request
	endpoint provider.Endpoint
	inflated int64
	flaws    []string
	refusal  error // of the whole capture
}

// admit takes an entry as a call, or notes why not. It returns how much was unpacked for it.
func (c *Capture) admit(e entry) (inflated int64, err error) {
	where, valid := parseAddress(e.url)
	in := inspection{call: call{entry: e, address: where}}
	if valid {
		in.sent = where.request(e)
	}
	if !valid || len(in.sent.Method) > longestName || !httpguts.ValidHeaderFieldName(in.sent.Method) {
		c.Skipped = append(c.Skipped, Note{Entry: e.n, Reason: "it has no method and URL of an HTTP request"})
		return 0, nil
	}
	reason := cmp.Or(e.unwanted, c.judgeRequest(&in))
	if c.secrets.Len() > maxSpellings {
		return 0, errors.New("with it there are too many different credentials to look for")
	}
	if reason == "" {
		reason = c.judgeExchange(&in)
	}
	// Any other host's path may hold a key of which nothing is known.
	label := in.sent.Method + " " + where.Host
	if in.provider != "" {
		label += termtext.Shorten(c.secrets.MaskString(in.sent.Path), 200)
	}
	if reason != "" {
		c.Skipped = append(c.Skipped, Note{e.n, label, reason})
		return in.inflated, in.refusal
	}
	for _, flaw := range in.flaws {
		c.Flaws = append(c.Flaws, Note{e.n, label, flaw})
	}
	c.calls = append(c.calls, in.call)
	return in.inflated, nil
}

// judgeRequest returns why an entry is skipped for what it asks, or "".
func (c *Capture) judgeRequest(in *inspection) string {
	owner, known := in.address.owner(c.options.Settings.Hosts)
	isNamed := func(p provider.Provider) bool { return p.Name == in.provider }
	if in.exported && !known && (in.provider == "" || slices.ContainsFunc(provider.All(), isNamed)) {
		owner, known = in.provider, true // it went to a base URL, or a host that was declared then
	}
	in.provider, in.sent.Provider = owner, owner
	in.endpoint = provider.Identify(in.sent.Method, in.sent.Path)
	in.conversation = owner != "" && in.endpoint.Format != nil && !in.exported
	in.sent.Header = http.Header{"User-Agent": {headerValue(in.request.header, "User-Agent")}}
	if in.endpoint.Format == nil {
		in.sent.Body, _ = in.request.body() // one that cannot be read is no token request
	}
	if known {
		c.learn(in.request.header)
		c.learn(in.response.header)
		c.secrets.LearnURL(in.address.URL)
	}
	if owner != "" {
		c.secrets.Query(in.sent.Query)
	}
	switch what := tape.Unstored(in.sent); {
	case what != "":
		return "it is " + what
	case !known && in.endpoint.Generates:
		return "its host is no known provider's: to import a gateway's calls, declare it under [[provider]] in playhead.toml"
	case !known:
		return "it is not for a model provider"
	case in.sent.Method == http.MethodOptions, in.sent.Method == http.MethodConnect, in.status == http.StatusSwitchingProtocols:
		return "it only prepares a connection, and the capture has no call in it"
	case owner != "" && !in.endpoint.Generates && !in.exported && !c.options.All:
		return "it generates no text: --all imports it too"
	}
	return ""
}

// judgeExchange returns why a call is skipped for what the capture has of it, or "".
func (c *Capture) judgeExchange(in *inspection) string {
	brokenOff := in.status == 0 && (in.ending == trace.Broken || in.ending == trace.Abandoned)
	if (in.status < 200 || in.status > 599) && !brokenOff {
		return "it has no answer: the request failed, or was still under way"
	}
	asked, reason := in.open("request", in.request)
	if reason != "" {
		return reason
	}
	answered, reason := in.open("answer", in.response)
	switch {
	case reason != "":
		return reason
	case in.conversation && len(answered) == 0 && (in.status < 300 || len(asked) == 0):
		return "its answer has no body: capture it again, and save it with content"
	case in.conversation && len(asked) == 0:
		in.flaws = append(in.flaws, "its request has no body, so it shows no prompt and cannot be replayed")
	case in.conversation && !json.Valid(asked):
		in.flaws = append(in.flaws, "its request is cut short or is not JSON, so it cannot be replayed")
	}
	_, requestCut := c.storable(in.request.header)
	if _, answerCut := c.storable(in.response.header); requestCut || answerCut {
		in.flaws = append(in.flaws, fmt.Sprintf("its headers were cut to %d fields, with names of %d and values of %d characters", mostFields, longestName, longestValue))
	}
	return ""
}

// open returns a body, or why it cannot be had.
func (in *inspection) open(side string, m message) (body []byte, reason string) {
	body, inflated, err := m.unpack(in.conversation)
	in.inflated += inflated
	switch {
	case errors.Is(err, tape.ErrBomb):
		in.refusal = fmt.Errorf("its %s unpacks to more than %d MiB, which is the limit", side, maxInflated>>20)
	case len(body) > sidecar.MaxBody:
		err = sidecar.ErrTooLarge
		in.refusal = err
	}
	if err != nil {
		return nil, fmt.Sprintf("its %s %v", side, err)
	}
	return body, ""
}
