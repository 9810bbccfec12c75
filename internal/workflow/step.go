package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

const stepTimeout = 30 * time.Minute // unless it has its own

// A step is one table under [[before]] or [[after]].
type step struct {
	Name     string `toml:"name"`
	IfPassed string `toml:"if_passed"` // the name of an earlier check, as is IfFailed
	IfFailed string `toml:"if_failed"`

	Action   string `toml:"action"`
	Check    string `toml:"check"`
	Run      string `toml:"run"`
	Approval string `toml:"approval"`

	Args     []string `toml:"args"`
	Path     string   `toml:"path"`
	From     string   `toml:"from"`
	To       string   `toml:"to"`
	Content  string   `toml:"content"`
	Variable string   `toml:"variable"`
	Value    string   `toml:"value"`
	Timeout  string   `toml:"timeout"`

	OnFailure string `toml:"on_failure"`
	Hint      string `toml:"hint"`
	Retries   int    `toml:"retries"`
	Prompt    string `toml:"prompt"` // with which a retry goes back to the agent

	timeout time.Duration
}

// A form is the keys of one type of step, besides those that any step can have.
type form struct{ needs, takes string }

const (
	commonKeys = "name if_passed if_failed hint"
	checkKeys  = "check on_failure retries prompt"
)

func actionForms() map[string]form {
	const takes = "action on_failure"
	return map[string]form{
		makeDirectory: {"path", takes}, copyFile: {"from to", takes}, removeFile: {"path", takes},
		writeFile: {"path content", takes}, setEnv: {"variable value", "action"},
	}
}

func checkForms() map[string]form {
	return map[string]form{envExists: {"variable", checkKeys}, fileExists: {"path", checkKeys}, "command": {"run", checkKeys + " args timeout"}}
}

func (s *step) kind() trace.EventKind {
	switch {
	case s.Check != "":
		return trace.CheckEvent
	case s.Approval != "":
		return trace.ApprovalEvent
	}
	return trace.StepEvent
}

// form returns the step's form, or else the key that is at fault.
func (s *step) form() (_ form, key string, err error) {
	pick := func(key, name string, forms map[string]form) (form, string, error) {
		if f, known := forms[name]; known {
			return f, "", nil
		}
		return form{}, key, fmt.Errorf("there is no %s %q: choose from %s", key, name, strings.Join(slices.Sorted(maps.Keys(forms)), ", "))
	}
	switch {
	case s.Action != "":
		return pick("action", s.Action, actionForms())
	case s.Check != "":
		return pick("check", s.Check, checkForms())
	case s.Approval != "":
		return form{"approval", "timeout"}, "", nil
	case s.Run != "":
		return form{"run", "args timeout on_failure"}, "", nil
	}
	return form{}, "", errors.New("a step needs one of action, run, check and approval")
}
