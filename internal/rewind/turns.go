package rewind

import (
	"errors"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/session"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A Turn is one of the person's prompts, and what came of it.
type Turn struct {
	Run    string    `json:"run"`
	Call   int       `json:"call"` // the main call that first carried it
	Time   time.Time `json:"time"`
	Prompt string    `json:"prompt"`
	Files  []string  `json:"files"` // changed from then until the next prompt, or the end
}

// Turns returns a run's prompts, in order.
func Turns(st *store.Store, run trace.Run) ([]Turn, error) {
	prompts, err := promptsOf(st, run)
	if err != nil {
		return nil, err
	}
	album, err := snapshot.Open(st, run.ID)
	if err != nil {
		return nil, err
	}
	defer album.Close()
	turns := make([]Turn, len(prompts))
	for i, prompt := range prompts {
		next := snapshot.End
		if i+1 < len(prompts) {
			next = prompts[i+1].Call
		}
		changes, err := album.Between(prompt.Call, next)
		if err != nil {
			return nil, err
		}
		turns[i] = Turn{run.ID, prompt.Call, prompt.Time.Local(), prompt.Text, []string{}}
		for _, change := range changes {
			turns[i].Files = append(turns[i].Files, change.Path)
		}
	}
	return turns, nil
}

// promptsOf prefers the session, which has them as they were typed. A request
// cannot tell them from all that an agent says in the person's name.
func promptsOf(st *store.Store, run trace.Run) ([]session.Prompt, error) {
	calls, err := st.Calls(run.ID)
	if err != nil {
		return nil, err
	}
	calls = slices.DeleteFunc(calls, func(c trace.Call) bool { return c.Role != trace.Main || c.Kind != trace.ModelCall })
	history, err := session.Read(st, run)
	if errors.Is(err, session.ErrNotKept) {
		return promptsInRequests(st, run, calls)
	} else if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(history.Prompts(), func(p session.Prompt) bool {
		_, stored := view.IndexOf(calls, p.Call) // a run may be killed before the answer
		return !stored
	}), nil
}

func promptsInRequests(st *store.Store, run trace.Run, calls []trace.Call) (prompts []session.Prompt, err error) {
	steps, err := view.Steps(st, run, calls)
	for i, step := range steps {
		text := lastWords(step.Turns)
		isRetry := i > 0 && !steps[i-1].Call.Succeeded() && text == lastWords(steps[i-1].Turns)
		if text != "" && !isRetry {
			prompts = append(prompts, session.Prompt{Call: step.Call.N, Time: run.Started.Add(step.Call.Started), Text: text})
		}
	}
	return prompts, err
}

// lastWords returns what the person has said, if that is how the turns end.
func lastWords(turns []trace.Turn) string {
	for _, turn := range slices.Backward(turns) {
		for _, block := range slices.Backward(turn.Blocks) {
			switch {
			case turn.Speaker == trace.Assistant || block.Kind == trace.ToolResult:
				return ""
			case turn.Speaker == trace.User && block.Kind == trace.Text:
				return block.Text
			}
		}
	}
	return ""
}

// Chain returns the prompts that led to a run's end: those of the runs that it
// goes on from, as far as it took them over, and then its own.
func Chain(st *store.Store, run trace.Run) (chain []Turn, err error) {
	upTo, repeated := End, false
	for seen := map[string]bool{}; !seen[run.ID]; {
		seen[run.ID] = true
		if !repeated { // else the fork of it has made those calls again
			turns, err := Turns(st, run)
			if err != nil {
				return nil, err
			}
			chain = append(slices.DeleteFunc(turns, func(t Turn) bool { return t.Call >= upTo }), chain...)
		}
		if upTo, repeated = End, run.Kind == trace.Fork || run.Kind == trace.Replay; run.Kind == trace.Rewind && run.ForkedAt > 0 {
			upTo = run.ForkedAt
		}
		if run.Parent == "" {
			break
		}
		if run, err = st.Find(run.Parent); err != nil {
			return nil, err
		}
	}
	return chain, nil
}

// Latest returns the newest run that is not a replay.
func Latest(st *store.Store) (trace.Run, error) {
	for _, limit := range []int{16, 0} {
		runs, err := st.Runs(limit)
		if err != nil {
			return trace.Run{}, err
		}
		if i := slices.IndexFunc(runs, func(run trace.Run) bool { return run.Kind != trace.Replay }); i >= 0 {
			return runs[i], nil
		}
	}
	return trace.Run{}, store.ErrNoRun
}
