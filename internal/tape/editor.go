package tape

import (
	"errors"
	"maps"
	"net/url"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/edit"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
)

// An editor turns what a forked agent sends into what its provider is sent. It
// is safe for concurrent use.
type editor struct {
	mu      sync.Mutex
	remarks []edit.Remark
	models  []modelChange
	memory  edit.Memory
	refused edit.Seals // thinking that the provider would not take
}

type modelChange struct{ provider, from, to string }

// editable returns the agent's own request, with its credentials still in it.
func (x *exchange) editable() edit.Request {
	path := x.request.Path
	if whole := x.request.URL.EscapedPath(); strings.Contains(whole, "/openai/deployments/") {
		path = whole // on Azure the base URL can be what names the model
	}
	return edit.Request{Format: x.read.Format, Path: path, Body: string(decode(x.request.Body, x.request.Header, nil))}
}

// remember keeps a recorded answer, for a later request that gives only its id.
func (e *editor) remember(x *exchange, answer []byte) {
	if x.read.Format != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.memory.Add(x.editable(), answer)
	}
}

// adopt makes an edit hold from this call on.
func (e *editor) adopt(change trace.Edit, x *exchange) error {
	if x.read.Format == nil {
		return errors.New("it is not a model call")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if change.Model != "" {
		e.models = append(e.models, modelChange{x.call.Provider, x.read.Head.Model, change.Model})
	}
	if change.Say == "" {
		return nil
	}
	place, err := e.memory.Expand(x.editable()).End(&x.recorder.injections)
	if err == nil {
		e.remarks = append(e.remarks, edit.Remark{Place: place, Words: change.Say})
	}
	return err
}

// modelFor returns the model that a call is to have instead of its own, if any.
// A side call keeps its own, and so does a sub-agent that has another than its parent.
func (e *editor) modelFor(x *exchange) (model string) {
	for _, change := range e.models {
		follows := x.call.Role == trace.Main || x.call.Role == trace.Subagent && x.read.Head.Model == change.from
		if follows && x.call.Provider == change.provider {
			model = change.to
		}
	}
	return model
}

// apply returns the request to send, which is the agent's if nothing changes.
func (e *editor) apply(x *exchange) (_ *sidecar.Request, err error) {
	if x.read.Format == nil {
		return x.request, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	own := x.editable()
	expanded := e.memory.Expand(own)
	edited := expanded.Say(e.remarks, x.call.Role, &x.recorder.injections)
	model := e.modelFor(x)
	if model != "" {
		if edited, err = edited.WithModel(model); err != nil {
			return nil, err
		}
	}
	if isSigned(x.request) {
		if edited != expanded {
			return nil, errSigned
		}
		return x.request, nil
	}
	if model != "" {
		x.call.Model, x.sentModel = model, model
	}
	return changed(x.request, own, edited.Unseal(e.refused)), nil
}

// giveUpThinking leaves the thinking of a request that was refused out of all
// requests from now on, and reports whether there was any.
func (e *editor) giveUpThinking(x *exchange) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	seals := e.memory.Expand(x.editable()).Unseal(e.refused).Seals()
	found := len(seals) > 0
	maps.Copy(seals, e.refused)
	e.refused = seals
	return found
}

func changed(request *sidecar.Request, was, now edit.Request) *sidecar.Request {
	sent := *request
	if now.Body != was.Body {
		sent.Body, sent.Header = []byte(now.Body), request.Header.Clone()
		for _, name := range []string{"Content-Encoding", "Content-Length", "Content-Md5", "Content-Digest"} {
			sent.Header.Del(name)
		}
	}
	if now.Path != was.Path {
		// The two paths start alike, and the URL ends as the old one does.
		shared := 0
		for shared < min(len(was.Path), len(now.Path)) && was.Path[shared] == now.Path[shared] {
			shared++
		}
		sent.URL = new(*request.URL)
		sent.URL.RawPath = strings.TrimSuffix(request.URL.EscapedPath(), was.Path[shared:]) + now.Path[shared:]
		sent.URL.Path, _ = url.PathUnescape(sent.URL.RawPath) // both parts are escaped
	}
	return &sent
}

// isSigned recognises AWS's SigV4, which covers the path and the body.
func isSigned(request *sidecar.Request) bool {
	return strings.HasPrefix(request.Header.Get("Authorization"), "AWS4-") || strings.Contains(request.Query, "X-Amz-Signature=")
}
