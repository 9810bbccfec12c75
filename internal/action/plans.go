package action

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// NeedsCommand reports whether a run has no command, so that a person must type
// one to replay or fork it.
func NeedsCommand(run trace.Run) bool {
	return !run.HasCommand()
}

// standsForParent reports whether the command line starts the run's recording in its place.
func standsForParent(run trace.Run) bool {
	return run.Kind == trace.Replay && run.Parent != "" && run.Verdict != trace.Identical
}

func planReplay(a *Action, _ *store.Store, fields Fields) error {
	a.Args = []string{"replay", a.Run.ID}
	return a.addCommand(fields.Command)
}

func planFork(a *Action, _ *store.Store, fields Fields) error {
	at, err := fields.atFlag()
	if err != nil {
		return err
	}
	a.Args = []string{"fork", a.Run.ID, at}
	if model := strings.TrimSpace(fields.Model); model != "" {
		if model[0] == '-' || strings.ContainsFunc(model, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
			return badField(`"model" is %q, which is no model's name`, model)
		}
		a.Args = append(a.Args, "--model="+model)
	}
	if strings.TrimSpace(fields.Say) != "" {
		a.Args = append(a.Args, "--say="+fields.Say)
	}
	return a.addCommand(fields.Command)
}

// addCommand ends the arguments of a replay or a fork.
func (a *Action) addCommand(typed string) error {
	a.Sandboxed = true
	switch isTyped := strings.TrimSpace(typed) != ""; {
	case isTyped && !NeedsCommand(a.Run):
		return badField(`run %s has a command of its own, so it takes no "command": use the command line to give another`, a.Run.ID)
	case isTyped:
		words, err := config.SplitCommand(typed)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrField, err)
		}
		a.Args = append(append(a.Args, "--"), words...)
	case NeedsCommand(a.Run):
		return badField(`run %s has no command: give one as "command"`, a.Run.ID)
	case a.Run.Imported && !standsForParent(a.Run):
		// --yes answers all of the command's questions, so it is given only where
		// nothing would start without it, and the person has read this command.
		a.Args = append(a.Args, "--yes")
	}
	return nil
}

// CanRewind reports whether a run is of an agent whose session can be cut.
func CanRewind(run trace.Run) bool {
	return run.Agent.Name != "" && run.Kind != trace.Replay && run.Status != trace.Running
}

// planRewind leaves out --yes: the command shows which files it would overwrite,
// and asks in its terminal.
func planRewind(a *Action, _ *store.Store, fields Fields) error {
	at, err := fields.atFlag()
	a.Args, a.Sandboxed = []string{"rewind", a.Run.ID, at}, a.Run.Sandboxed
	if strings.TrimSpace(fields.Say) != "" {
		a.Args = append(a.Args, "--say="+fields.Say)
	}
	return err
}

func planRestore(a *Action, _ *store.Store, fields Fields) error {
	a.Args = []string{"restore", a.Run.ID}
	if fields.At == "" {
		return nil
	}
	at, err := fields.atFlag()
	a.Args = append(a.Args, at)
	return err
}

func planCompare(a *Action, st *store.Store, fields Fields) error {
	other, err := findRun(st, "other", fields.Other)
	a.Args = []string{"diff", a.Run.ID, other.ID}
	return err
}

func planDelete(a *Action, _ *store.Store, _ Fields) error {
	a.Args = []string{"rm", a.Run.ID}
	return nil
}

func planRecord(a *Action, _ *store.Store, fields Fields) (err error) {
	if a.Sandboxed, err = fields.wantsSandbox(); err != nil {
		return err
	}
	chosen, err := findAgent(fields.Agent)
	if err != nil {
		return err
	}
	a.Args = []string{"record"}
	if a.Sandboxed {
		a.Args = append(a.Args, "--sandbox")
	}
	a.Args = append(append(a.Args, "--"), chosen.Command...)
	return nil
}
