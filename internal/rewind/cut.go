package rewind

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/session"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

func (j *Job) cut() error {
	history, err := session.Read(j.store, j.Run)
	if errors.Is(err, session.ErrNotKept) {
		cause := "the agent saved none, or made no call"
		if j.Run.External {
			cause = "a pack has it only with --session"
		}
		return fmt.Errorf("run %s does not have its agent's session (%s): `playhead fork %[1]s --at N` needs none", j.Run.ID, cause)
	} else if err != nil {
		return err
	}
	if j.At == End {
		j.session = history.End().Text
		return nil
	}
	call, err := mainCall(j.store, j.Run, j.At)
	if err != nil {
		return err
	}
	cut, err := history.At(j.At)
	if err == nil {
		err = j.checkWhole(cut, call)
	}
	if errors.Is(err, session.ErrNotKept) {
		return fmt.Errorf("%w as far as call %d of run %s: choose an earlier call, or use `playhead fork`", err, j.At, j.Run.ID)
	}
	j.session, j.Prompt = cut.Text, cut.Prompt
	return err
}

func mainCall(st *store.Store, run trace.Run, n int) (trace.Call, error) {
	call, err := st.Call(run.ID, n)
	switch {
	case errors.Is(err, store.ErrNoCall):
		return call, fmt.Errorf("run %s has no call %d: `playhead show %[1]s --turns` lists its prompts, and `playhead show %[1]s` all its calls", run.ID, n)
	case err == nil && (call.Role != trace.Main || call.Kind != trace.ModelCall):
		return call, fmt.Errorf("call %d of run %s is not in the agent's main conversation: choose a model call that `playhead show %[2]s` lists as main", n, run.ID)
	}
	return call, err
}

// checkWhole makes sure that a cut has the last tool results that its call sent.
// A run that was killed may lack them, and its files would not fit its conversation.
func (j *Job) checkWhole(cut session.Cut, call trace.Call) error {
	steps, err := view.Steps(j.store, j.Run, []trace.Call{call})
	if err != nil || cut.Prompt != "" {
		return err
	}
	for _, turn := range slices.Backward(steps[0].Turns) {
		if turn.Speaker == trace.System {
			continue
		}
		for _, block := range turn.Blocks {
			if block.Kind == trace.ToolResult && bytes.LastIndex(cut.Text, []byte(block.CallID)) < 0 {
				return session.ErrNotKept
			}
		}
		break
	}
	return nil
}

// dropLongPrompt leaves out a prompt that cannot be offered for editing.
func (j *Job) dropLongPrompt() {
	longest := 120 << 10 // Linux starts no program with an argument of 128 KiB
	if j.Headless {
		longest = 4000 // playhead's own line takes 4096 characters
	}
	if j.Say == "" && len(j.Prompt) > longest {
		j.Prompt = ""
		j.notef("the old prompt is too long to be filled in: `playhead show %s --turns --json` has it", j.Run.ID)
	}
}
