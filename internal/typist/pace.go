package typist

import (
	"bytes"
	"context"
	"io"
	"sort"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// callProgress is how far the replay's calls have come.
type callProgress struct {
	waitsFor map[int]int  // for a recorded call, the stroke at which its answer has halted
	ended    map[int]bool // recorded calls
	events   int
	missed   bool

	live      map[int]bool // a fork's own calls, while they last
	turnEnded bool         // its last answer asked for no tool
}

func newCallProgress() callProgress {
	return callProgress{waitsFor: map[int]int{}, ended: map[int]bool{}, live: map[int]bool{}}
}

// before returns the first call that is not as far as it was at a stroke, and
// whether an answer has halted for the stroke.
func (p *callProgress) before(calls []trace.Call, stroke int, at time.Duration) (awaited int, midAnswer bool) {
	for _, call := range calls {
		halt, halted := p.waitsFor[call.N]
		switch {
		case p.ended[call.N]:
		case halted && halt >= stroke:
			midAnswer = true
		case call.Started < at && awaited == 0:
			awaited = call.N
		}
	}
	return awaited, midAnswer
}

// A halt is a place in an answer that it does not pass until a stroke is made.
type halt struct{ offset, stroke int }

// halts spreads the strokes that came during an answer over its events, by their times.
func (s *Script) halts(call trace.Call, body []byte) (halts []halt) {
	after := func(at time.Duration) int {
		return sort.Search(len(s.strokes), func(i int) bool { return s.strokes[i].at > at || s.strokes[i].kind == awaitExit })
	}
	begins, first, end := call.Started+call.FirstByte, after(call.Started), after(endOf(call))
	for i := max(first-1, 0); i < end; i++ {
		offset := 0
		switch at := s.strokes[i].at; {
		case i >= first && i == end-1 && call.Ending == trace.Abandoned:
			offset = len(body) // this key cut it short, and all that is stored had come
		case at > begins && call.Stream && len(body) > 0:
			share := float64(at-begins) / float64(endOf(call)-begins)
			offset = eventStart(body, min(int(share*float64(len(body))), len(body)-1))
		}
		halts = append(halts, halt{offset, i})
	}
	return halts
}

// eventStart returns where the server-sent event at an offset begins, or 0 in a body of another kind.
func eventStart(body []byte, offset int) (start int) {
	for _, gap := range []string{"\n\n", "\r\n\r\n"} {
		if i := bytes.LastIndex(body[:offset], []byte(gap)); i >= 0 {
			start = max(start, i+len(gap))
		}
	}
	return start
}

// Pace returns a recorded answer that waits for the keys which were pressed before its end.
func (t *Typist) Pace(ctx context.Context, recorded trace.Call, body []byte) io.Reader {
	if recorded.Role != trace.Main {
		return bytes.NewReader(body)
	}
	t.update(func() { t.calls.events++ })
	return &pacedAnswer{typist: t, ctx: ctx, call: recorded.N, body: body, halts: t.config.Script.halts(recorded, body)}
}

type pacedAnswer struct {
	typist *Typist
	ctx    context.Context
	call   int
	body   []byte
	sent   int
	halts  []halt
}

func (a *pacedAnswer) Read(p []byte) (int, error) {
	for ; len(a.halts) > 0 && a.halts[0].offset <= a.sent; a.halts = a.halts[1:] {
		a.awaitStroke(a.halts[0].stroke)
	}
	end := len(a.body)
	if len(a.halts) > 0 {
		end = a.halts[0].offset
	}
	if a.sent == len(a.body) {
		return 0, io.EOF
	}
	n := copy(p, a.body[a.sent:end])
	a.sent += n
	return n, nil
}

func (a *pacedAnswer) awaitStroke(i int) {
	t := a.typist
	defer context.AfterFunc(a.ctx, func() { t.update(func() {}) })()
	t.update(func() { t.calls.waitsFor[a.call] = i })
	t.await(nil, func() bool { return max(t.next, t.released) > i || t.over() || a.ctx.Err() != nil })
}

// Live says that a fork's call goes to the provider. From the first on, nothing more is typed.
func (t *Typist) Live(n int) {
	t.update(func() { t.live, t.calls.live[n] = true, true })
}

// Ended says that the agent has had a call's answer, or has hung up on it.
func (t *Typist) Ended(call trace.Call, wantsTool bool) {
	t.update(func() {
		if delete(t.calls.live, call.N); call.Role == trace.Main {
			t.calls.events++
			t.calls.ended[call.Matched], t.calls.turnEnded = true, !wantsTool
			t.calls.missed = t.calls.missed || call.Match == trace.Miss
		}
	})
}
