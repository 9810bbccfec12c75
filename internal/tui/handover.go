package tui

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
)

// start gives the terminal to an action, and comes back to the run that it made.
func (a *app) start(planned action.Action) {
	began := time.Now()
	a.do(tea.Exec(handover{planned}, func(err error) tea.Msg {
		return event(func() {
			a.reload()
			run, made := a.runMadeBy(planned, began)
			switch {
			case made:
				list := a.screens[0].(*runList)
				a.screens, list.wanted = a.screens[:1], run.ID
				a.push(newStepList(a, run, run.ForkedAt))
			case err != nil:
				a.fail(fmt.Errorf("playhead %s failed (%w): its words are on the screen behind this one", planned.Args[0], err))
			case planned.Name == action.Delete:
				a.tell("Run " + planned.Run.ID + " has been deleted.")
			}
		})
	}))
}

// runMadeBy tells the action's run from those that other terminals began meanwhile.
func (a *app) runMadeBy(planned action.Action, began time.Time) (trace.Run, bool) {
	if a.store == nil {
		return trace.Run{}, false
	}
	runs, err := a.store.Runs(runsAtOnce)
	a.fail(err)
	for _, run := range slices.Backward(runs) {
		if string(run.Kind) == planned.Name && !run.Started.Before(began) && run.Status != trace.Running {
			return run, true
		}
	}
	return trace.Run{}, false
}

// A handover runs this same binary on the whole terminal.
type handover struct{ action.Action }

func (handover) SetStdin(io.Reader)  {}
func (handover) SetStdout(io.Writer) {}
func (handover) SetStderr(io.Writer) {}

func (h handover) Run() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	fmt.Println(termtext.Escape(commandLine(h.Action)))
	cmd := exec.Command(self, h.Args...) //nolint:noctx // it is the person's to end, not ours
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = cmd.Run()
	if err == nil && h.Name == action.Delete {
		return nil
	}
	// What it printed last is a verdict, or the way to undo it.
	return errors.Join(err, awaitEnter())
}

// awaitEnter reads in raw mode, where ctrl+c is a key too.
func awaitEnter() error {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return err
	}
	fmt.Print("\r\nPress enter to go back to playhead.")
	const ctrlC, ctrlD = 3, 4
	for typed := []byte{0}; err == nil && !slices.Contains([]byte{'\r', '\n', ctrlC, ctrlD}, typed[0]); {
		_, err = os.Stdin.Read(typed)
	}
	fmt.Print("\r\x1b[K")
	return errors.Join(err, term.Restore(fd, before))
}
