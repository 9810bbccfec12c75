package runner

import (
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/hook"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/stage"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trace"
)

// agentsHooks returns those of the run's agent. An unknown program may start any.
func (r *run) agentsHooks() []agent.Hooks {
	name := r.stateOwner().Name
	return slices.DeleteFunc(agent.AllHooks(r.launch.Own), func(h agent.Hooks) bool { return name != "" && h.Agent != name })
}

// noteHooks keeps whether the agent has our hooks, for the run's replays.
func (r *run) noteHooks() {
	if r.Recording != nil {
		r.record.Wiring.Hooks = r.Recording.Wiring.Hooks
		return
	}
	for _, h := range r.agentsHooks() {
		if hook.Look(h).HasAny() {
			r.record.Wiring.Hooks = append(r.record.Wiring.Hooks, h.Agent)
		}
	}
}

// hooked gives a replay's copy of the settings our hooks if its recording was told
// to go on, and none that the recording lacked: Codex would ask about those.
func (r *run) hooked(state stage.State) stage.State {
	for _, h := range r.agentsHooks() {
		had, has := slices.Contains(r.Recording.Wiring.Hooks, h.Agent), hook.Look(h).HasAny()
		if had == has || had && !r.recordingWasToldToGoOn() || !slices.Contains(state.Folders, filepath.Dir(h.File)) {
			continue
		}
		if !slices.Contains(state.Copies, h.File) {
			state.Copies = append(state.Copies, h.File)
		}
		edit := state.Edit
		state.Edit = func(path, text string) string {
			if text = edit(path, text); path == h.File {
				return hook.Switch(h, text, had)
			}
			return text
		}
	}
	return state
}

func (r *run) recordingWasToldToGoOn() bool {
	calls, _ := r.Store.Calls(r.Recording.ID) // the playback will say what is wrong with them
	return hook.Spoke(calls)
}

// hookService answers the hooks, which find it by the variable that this sets.
func (r *run) hookService(recorder *tape.Recorder) http.Handler {
	r.launch.Env[hook.BinaryVariable] = ownBinary()
	var waiting hook.Waiting
	service := &hook.Service{
		Agent: r.agent.Name, Calls: recorder, Mask: recorder.Mask, Show: r.showQuestion,
		Take: func() (string, error) {
			if r.Recording != nil { // a fork is an experiment, which the board's work would spoil
				return "", nil
			}
			if last, err := board.AsWorker(r.Store).LastSeq(); last == 0 { // a project that has no board gets none
				return "", err
			}
			b, err := r.asAgent()
			if err != nil {
				return "", err
			}
			return waiting.Take(b)
		},
	}
	before := recorder.OnMainCall
	recorder.OnMainCall = func(sender agent.Agent, n int, arrived time.Time, header http.Header, request match.Request) {
		if service.MovedOn(); before != nil {
			before(sender, n, arrived, header, request)
		}
	}
	return service
}

// showQuestion puts it on the timeline, and beside the agent's screen. Where the dashboard has no such screen, it is a notice.
func (r *run) showQuestion(q hook.Question) {
	if r.Asks != nil {
		r.Asks(q)
	}
	if q == (hook.Question{}) {
		return
	}
	err := r.Store.AddEvent(r.record.ID, trace.Event{Kind: q.Kind, Time: time.Now(), Name: q.Title, Detail: q.Text})
	if err == nil && r.Asks == nil {
		var b board.Board
		if b, err = r.asAgent(); err == nil {
			err = b.Notify(q.Notice())
		}
	}
	if err != nil && !errors.Is(err, board.ErrRefused) {
		r.control.warn("the agent's question could not be shown in the dashboard: " + err.Error())
	}
}
