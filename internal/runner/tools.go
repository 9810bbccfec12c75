package runner

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/toolcall"
)

// Writes says what a replay or a fork does about a write that has no recording.
type Writes int

// The policies for writes.
const (
	BlockWrites Writes = iota
	AskWrites          // past a fork's point, of a person at the terminal; else they are blocked
	AllowWrites
)

const writePatience = 10 * time.Minute

func (r *run) toolService(recorder *tape.Recorder) http.Handler {
	return toolcall.Handler(recorder, func(name string) error { return r.Store.AddEvent(r.record.ID, recorder.Mark(name)) })
}

func (r *run) writeFence() tape.WriteFence {
	fence := tape.WriteFence{Allow: r.Writes == AllowWrites, IsWrite: r.Config.Tools.IsWrite, Reaches: r.reachesInReplay}
	if r.Writes == AskWrites {
		fence.Ask = r.askToWrite
	}
	return fence
}

// reachesInReplay keeps an imported run from the hosts that only it has declared.
func (r *run) reachesInReplay(request *sidecar.Request) bool {
	isDeclared := func(h config.Host) bool { return provider.MatchHost(h.Pattern, request.URL.Hostname()) }
	return !r.Offline && (!r.Recording.Imported || slices.ContainsFunc(r.Config.Hosts, isDeclared))
}

// askToWrite asks at the terminal. It is an approval like any other, so an answer from elsewhere counts too.
func (r *run) askToWrite(ctx context.Context, label, arguments string) (yes, asked bool) {
	process := r.control.running()
	if process == nil || !process.CanAsk() {
		return false, false
	}
	prompting, stop := context.WithCancel(ctx)
	defer stop()
	prompt := func(a approval.Approval) {
		question := fmt.Sprintf("playhead: the fork wants to call %s, which writes:\n  %s\nRun it for real? [y/N] ",
			termtext.Line(label, 200), termtext.Flatten(arguments, 1000))
		if yes, answered := process.Ask(prompting, question); answered {
			_, _ = approval.Answer(r.Store, a.ID, yes, approval.CommandLine) // else another answer came first
		}
	}
	decision, err := approval.Ask(ctx, r.Store, approval.Question{
		Run: r.record.ID, Kind: "write", Text: "Let the fork call " + label + " for real?", Detail: arguments,
		Wait: writePatience, Asked: func(a approval.Approval) { go prompt(a) },
	})
	if err != nil && ctx.Err() == nil {
		r.control.warn(fmt.Sprintf("could not ask about %s: %v", label, err))
	}
	return decision.Approved(), err == nil
}
