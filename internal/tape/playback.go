package tape

import (
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Playback answers from a recording. It is safe for concurrent use.
type Playback struct {
	// Overlooks says which files may differ from the recording's. Set it before the run starts, or leave it nil.
	Overlooks func(path string) bool

	recording trace.Run
	calls     []trace.Call
	tools     []trace.Call // those of them that a program or an MCP server ran to their end
	order     *order
	reader    *store.Reader
	album     *snapshot.Album
	fork      *forking // nil in a replay

	mu         sync.Mutex
	matcher    *match.Matcher
	report     report
	replayedAs map[int]int // the replay's number for each recorded call
	closed     bool
}

// NewPlayback prepares a recording to be replayed by the run now, up to
// the fork if there is one.
func NewPlayback(st *store.Store, recording trace.Run, now trace.Run, rules match.Rules, fork *Fork) (*Playback, error) {
	calls, err := st.Calls(recording.ID)
	if err != nil {
		return nil, err
	}
	// What a replay missed and playhead answered itself is no recording.
	calls = slices.DeleteFunc(calls, func(c trace.Call) bool { return c.Match == trace.Miss && c.Source == trace.Recorded })
	reader, err := st.Read(recording.ID)
	if err != nil {
		return nil, err
	}
	album, err := snapshot.Open(st, recording.ID)
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	p := &Playback{recording: recording, calls: calls, reader: reader, album: album, replayedAs: map[int]int{}, report: newReport(recording, calls, now)}
	replayed := calls
	if fork != nil {
		p.fork = &forking{Fork: *fork}
		if at := slices.IndexFunc(calls, func(c trace.Call) bool { return c.N == fork.At }); at >= 0 {
			replayed = calls[:at]
		}
	}
	p.order = newOrder(replayed)
	p.tools = slices.DeleteFunc(slices.Clone(calls), func(c trace.Call) bool { return c.Kind != trace.ToolCall || !toolcall.IsRow(c) || !c.Complete() })
	rules.Redactions = recording.Redactions
	p.matcher = match.NewMatcher(rules, calls, func(n int) (chunk.Body, error) {
		request, err := reader.Request(n)
		return request.Body, err
	})
	go p.readAhead()
	return p, nil
}

// readAhead reads the recording while the agent starts. A call that cannot be
// read is met again, and reported, when a request needs it.
func (p *Playback) readAhead() {
	for more := true; more; runtime.Gosched() {
		p.mu.Lock()
		if more = !p.closed; more {
			more, _ = p.matcher.ReadAhead()
		}
		if !more {
			p.reader.Forget()
		}
		p.mu.Unlock()
	}
}

// Close releases the recording.
func (p *Playback) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	return errors.Join(p.reader.Close(), p.album.Close())
}

// Offline reports whether answers come from the recording. They never do from a
// nil Playback, nor once a fork has gone live.
func (p *Playback) Offline() bool { return p != nil && (p.fork == nil || !p.fork.live.Load()) }

func (p *Playback) forks() bool { return p != nil && p.fork != nil }

// Uses reports whether the recording has a call to the provider.
func (p *Playback) Uses(provider string) bool {
	return slices.ContainsFunc(p.calls, func(c trace.Call) bool { return c.Provider == provider })
}

func (p *Playback) find(x *exchange) (match.Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.matcher.Match(x.read)
}

// A reply gives an answer that has been decided on.
type reply func() (*http.Response, error)

// claim reports how a call was matched. It returns the recorded answer, or for a miss what to tell the agent.
func (p *Playback) claim(x *exchange, result match.Result, err error) (recorded chunk.Response, finding string) {
	if err == nil && result.Match != trace.Miss {
		recorded, err = p.reader.Response(result.Call.N)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		x.call.Match = trace.Miss
		return recorded, p.report.unreadable(x.call, err)
	}
	x.call.Match = result.Match
	p.inherit(&x.call, result.Call)
	return recorded, p.report.note(x.call, result)
}

// replayed returns the answer to a request that has been looked for in the recording.
func (r *Recorder) replayed(x *exchange, result match.Result, err error) reply {
	p := r.config.Playback
	recorded, finding := p.claim(x, result, err)
	if x.call.Match == trace.Miss {
		return x.miss(finding)
	}
	if err := r.adopt(x, p.editsAt(result.Call.N)); err != nil {
		return r.refuseEdit(x, err)
	}
	if p.fork != nil {
		p.fork.editor.remember(x, recorded.Body)
	}
	if result.Call.Ending == trace.Unreachable || result.Call.Ending == trace.Clean {
		x.call.Ending = result.Call.Ending // it goes out whole, and the agent may hang up at its last event
	}
	return func() (*http.Response, error) { return r.respond(x.request.Context, result.Call, recorded) }
}

// miss marks a call as one that playhead itself answered, with a refusal.
func (x *exchange) miss(reason string) reply {
	x.call.Match, x.call.Matched = trace.Miss, 0
	return func() (*http.Response, error) { return x.refuse(reason), nil }
}

// inherit gives a matched call what was read from the recorded one.
func (p *Playback) inherit(call *trace.Call, recorded trace.Call) {
	if call.Match == trace.Miss {
		return
	}
	call.Matched, call.Model, call.Usage, call.Stream = recorded.N, recorded.Model, recorded.Usage, recorded.Stream
	p.replayedAs[recorded.N] = call.N
	if call.Follows = p.replayedAs[recorded.Follows]; call.Follows != 0 {
		call.OldTurns = recorded.OldTurns
	}
}

// respond ends an answer as it ended when it was recorded.
func (r *Recorder) respond(ctx context.Context, call trace.Call, recorded chunk.Response) (*http.Response, error) {
	end := ending{ctx: ctx, err: io.ErrUnexpectedEOF}
	response := sidecar.Respond(call.Status, recorded.Header, recorded.Body)
	response.Body = io.NopCloser(r.paced(ctx, call, recorded.Body))
	switch call.Ending {
	case trace.Clean, trace.Unreachable:
		return response, nil
	case trace.Abandoned:
		// The agent hung up here once, and is given as long to do so again.
		end.patience = call.Duration + hangUpPatience
	case trace.Broken:
	}
	body := io.MultiReader(response.Body, end)
	if call.Status == 0 {
		_, err := io.Copy(io.Discard, body)
		return nil, err
	}
	response.ContentLength, response.Body = -1, io.NopCloser(body)
	return response, nil
}

// hangUpPatience is how much longer than in the recording an agent may take to give up on a call.
const hangUpPatience = 2 * time.Second

// An ending is the rest of an answer that never came.
type ending struct {
	ctx      context.Context
	patience time.Duration
	err      error
}

func (e ending) Read([]byte) (int, error) {
	select {
	case <-e.ctx.Done():
	case <-time.After(e.patience):
	}
	return 0, e.err
}

// handshake opens a WebSocket if the recording used one. Otherwise it declines
// in the way that sends Codex to HTTP at once.
func (p *Playback) handshake(*sidecar.Request) *http.Response {
	for _, call := range p.calls {
		if !strings.HasPrefix(call.Origin, "ws") {
			continue
		}
		// Each turn is stored with the headers of its socket's handshake.
		if recorded, err := p.reader.Response(call.N); err == nil {
			return sidecar.Respond(http.StatusSwitchingProtocols, recorded.Header, nil)
		}
	}
	return sidecar.Refuse(http.StatusUpgradeRequired, "the recording did not use a WebSocket")
}

func (p *Playback) verdict(replay trace.Run) (trace.Verdict, []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.report.conclude(slices.DeleteFunc(p.matcher.Unused(), p.ranInside), p.recording.ExitCode, *replay.ExitCode)
}
