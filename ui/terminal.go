package ui

import (
	"cmp"
	"slices"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/sealing"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/trace"
)

// A Terminal is a shell or an action that was started from the dashboard.
type Terminal struct {
	sealing.Terminal
	Made  *trace.Run // the latest run that began in it, if any
	About *trace.Run // the run that its action is about, if any
}

// name is the program, or the action.
func (t Terminal) name() string { return oneLine(cmp.Or(t.Program, t.Title)) }

// topic tells terminals of one name apart. It can be empty.
func (t Terminal) topic() string {
	switch {
	case t.About != nil:
		return runTitle(*t.About)
	case t.Made != nil && t.Kind == action.Record:
		return oneLine(t.Made.Title)
	}
	return ""
}

// actual believes the run over the plan: settings can turn the sandbox on, and
// a replay can go without one.
func (t Terminal) actual() terminal.Info {
	if t.Recorded && t.Made != nil {
		t.Sandboxed = t.Made.Sandboxed
	}
	return t.Info
}

func (t Terminal) tone() tone {
	switch {
	case t.State == terminal.Working:
		return live
	case t.State == terminal.Waiting:
		return warn
	case t.ExitCode != nil && *t.ExitCode != 0:
		return bad
	}
	return quiet
}

// terminalsInView returns the one with the id, or for "" all.
func terminalsInView(terminals []Terminal, id string) []Terminal {
	return slices.DeleteFunc(slices.Clone(terminals), func(t Terminal) bool { return id != "" && t.ID != id })
}

func terminalsTitle(inView []Terminal, id string) string {
	if id == "" || len(inView) == 0 {
		return "Terminals"
	}
	return "Terminal: " + inView[0].name()
}

func toneIf(safe bool) tone {
	if safe {
		return good
	}
	return warn
}
