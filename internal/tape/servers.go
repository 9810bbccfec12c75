package tape

import (
	"slices"

	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

// HasServer reports whether the recording has a call to an MCP server.
func (p *Playback) HasServer(name string) bool {
	origin := toolcall.Call{Server: name}.Row().Origin
	return slices.ContainsFunc(p.calls, func(c trace.Call) bool { return c.Origin == origin })
}

// SideCalls implements toolcall.Source.
func (r *Recorder) SideCalls(server string) (calls []toolcall.Call, err error) {
	p := r.config.Playback
	if !p.Offline() {
		return nil, nil
	}
	origin := toolcall.Call{Server: server}.Row().Origin
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, row := range p.calls {
		if p.forks() && row.N == p.fork.At {
			break
		} else if row.Origin != origin || row.Kind != trace.OtherCall {
			continue
		}
		request, err := p.reader.Request(row.N)
		if err != nil {
			return nil, err
		}
		call := toolcall.FromRow(row)
		call.Arguments = request.Body.Bytes()
		calls = append(calls, call)
	}
	return calls, nil
}

// LearnCredentials has those of a request masked from now on, although it is not itself stored.
func (r *Recorder) LearnCredentials(request *sidecar.Request) {
	r.config.Secrets.LearnURL(request.URL)
	r.config.Secrets.RequestHeader(request.Header)
	r.config.Secrets.ForeignQuery(request.Query)
}
