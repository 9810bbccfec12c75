package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/stage"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/typist"
)

// planInput decides who gives a replay its input, and on which terminal. A
// recording notes which of its opening questions the agent will ask.
func (r *run) planInput() error {
	if r.OwnInput {
		return nil
	}
	onTerminal, keyboard, size := supervisor.FindTerminal(r.streams)
	if r.Recording == nil {
		if onTerminal[0] || onTerminal[1] {
			r.record.Wiring.Settled = r.agent.Settled(&r.launch)
		}
		return nil
	}
	r.record.Wiring.Settled = r.Recording.Wiring.Settled
	script, err := typist.Read(r.Store, *r.Recording)
	if errors.Is(err, typist.ErrCut) {
		return SetupError{fmt.Errorf("run %s: %w: give it again, with --input current", r.Recording.ID, err)}
	} else if err != nil {
		return fmt.Errorf("run %s: %w", r.Recording.ID, err)
	}
	config := typist.Config{Script: script, Warn: r.control.warn}
	if had := script.Terminal; script.Typed {
		config.Attended = keyboard && (onTerminal[0] || !had[0]) && (onTerminal[1] || !had[1])
		config.StandIn = !config.Attended
	} else {
		config.StandIn = had != nil && *had != [3]bool{} && onTerminal == [3]bool{}
	}
	if config.StandIn {
		r.launch.Env["TERM"] = "xterm-256color" // what the stand-in is
	}
	if script.Typed {
		for _, name := range []string{"CI", "CONTINUOUS_INTEGRATION", "GITHUB_ACTIONS"} {
			delete(r.launch.Env, name) // with one, agents take it that nobody will type
		}
	}
	if config.Attended {
		r.announceTyping(script, int(size.Col), int(size.Row))
	}
	if script.Typed || script.Piped || config.StandIn {
		r.typing = &config
	}
	return nil
}

func (r *run) announceTyping(script *typist.Script, cols, rows int) {
	message := "typing the recording's keys; Ctrl-C stops"
	if r.Fork != nil {
		message += ", and the keyboard is yours once the fork is live"
	}
	sayNow(message)
	if wide, high := script.Size(); cols > 0 && (cols < wide || rows < high) {
		sayNow(fmt.Sprintf("warning: the agent draws for the recording's %dx%d terminal, and yours is %dx%d", wide, high, cols, rows))
	}
}

// runWithInput runs the agent, records what it is given, and in a replay gives it that.
func (r *run) runWithInput(spec supervisor.Spec, recorder *tape.Recorder, hands *typist.Typist) (int, error) {
	spec.Listen = typist.Transcribe(recorder.Input)
	if hands != nil {
		defer hands.Close()
		if err := hands.Equip(&spec); err != nil {
			return ExitFailure, err
		}
		r.control.started = hands.Start
	}
	return r.runInSession(spec)
}

// newTypist returns nil for a run whose input is the person's. It comes before the first call.
func (r *run) newTypist(recorder *tape.Recorder) *typist.Typist {
	if r.typing == nil {
		return nil
	}
	r.typing.Abort = recorder.Abort
	hands := typist.New(*r.typing)
	recorder.Pacer = hands
	return hands
}

// settled has the agent ask the opening questions that the recording's did, and
// no others, so that no dialog takes keys which were meant for a prompt.
func (r *run) settled(state stage.State) stage.State {
	owner, answers := r.stateOwner(), r.Recording.Wiring.Settled
	if answers == nil || r.OwnInput {
		return state
	}
	dirs := []string{r.Dir}
	if r.stage.Root != "" {
		dirs = []string{r.stage.Root, filepath.Join(r.stage.Root, r.wayIn())}
	}
	keys := []string{tape.Placeholder}
	if r.Fork != nil || r.KeepKeys {
		keys = append(keys, r.launch.Own["ANTHROPIC_API_KEY"])
	}
	files, edit := owner.SettledIn(&r.launch), state.Edit
	for _, file := range files {
		if file != state.Login && !slices.Contains(state.Copies, file) {
			state.Copies = append(state.Copies, file)
		}
	}
	state.Edit = func(path, text string) string {
		if text = edit(path, text); slices.Contains(files, path) {
			return owner.Settle(path, text, answers, dirs, keys)
		}
		return text
	}
	return state
}
