// Package action is the fixed list of things that a front end may start.
//
// A front end sends a name and some [Fields], never a command line. [Plan]
// turns them into arguments for playhead's own binary, so a front end can do
// nothing that the command line cannot.
package action

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// The reasons for which [Plan] refuses, besides [store.ErrNoRun].
var (
	ErrUnknown     = errors.New("no such action")
	ErrUnconfirmed = errors.New(`this action needs "confirm": "yes"`)
	ErrField       = errors.New("bad field")
)

// Fields are all that a front end may say about an action.
type Fields struct {
	Run     string `json:"run"`     // an id, a prefix, a name or "last"
	Confirm string `json:"confirm"` // "yes" once a person has agreed
}

// An Action is ready to start.
type Action struct {
	Name string
	Run  trace.Run // the run that it acts on
	Args []string  // for playhead, without the program's name
}

// A recipe is one entry of the list.
type recipe struct {
	asks bool // it runs a recorded command, or destroys something
	args func(runID string) []string
}

func recipes() map[string]recipe {
	return map[string]recipe{
		"replay": {asks: true, args: func(runID string) []string { return []string{"replay", runID} }},
	}
}

// Exists reports whether an action is on the list.
func Exists(name string) bool {
	_, ok := recipes()[name]
	return ok
}

// Plan checks the fields and returns the action that they describe.
func Plan(st *store.Store, name string, fields Fields) (Action, error) {
	recipe, ok := recipes()[name]
	switch {
	case !ok:
		return Action{}, ErrUnknown
	case recipe.asks && fields.Confirm != "yes":
		return Action{}, ErrUnconfirmed
	case fields.Run == "":
		return Action{}, fmt.Errorf(`%w: "run" is missing`, ErrField)
	}
	// The field only picks a run. What reaches the arguments is the stored id,
	// and that is checked too, since a store can come from a clone.
	run, err := st.Find(fields.Run)
	if err != nil {
		return Action{}, err
	}
	if strings.HasPrefix(run.ID, "-") {
		return Action{}, fmt.Errorf("%w: the run's id %q would be read as a flag", ErrField, run.ID)
	}
	return Action{Name: name, Run: run, Args: recipe.args(run.ID)}, nil
}
