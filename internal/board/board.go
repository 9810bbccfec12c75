// Package board keeps threads and tasks, and is the one place that says who may
// do what with them.
//
// A [Board] is the board as one caller has it: [AsPerson], [AsAgent], [AsSender] or
// [AsWorker]. Each of its methods checks the rules and makes its change in one
// transaction, so no front end has a rule of its own, and no two callers can both
// win a race. Every change leaves an [Entry] in a log that others can follow.
package board

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/store"
)

var (
	// ErrRefused means that a rule keeps this caller from doing that.
	ErrRefused = errors.New("refused")
	// ErrSealed means that a person has cut the caller's terminal off. It is also an [ErrRefused].
	ErrSealed = fmt.Errorf("%w: a person has sealed this terminal off from the board", ErrRefused)
	// ErrNotFound means that no one thing within the caller's reach answers to a name.
	ErrNotFound = errors.New("not on the board")
	// ErrInvalid means that what was given cannot be kept.
	ErrInvalid = errors.New("not saved")
	// ErrState means that a task is not in a state for that, perhaps since another caller came first.
	ErrState = errors.New("not now")
)

// MaxText is the most bytes in a description, a plan, a comment or a report.
const MaxText = 64 << 10

// A Board is one store's threads and tasks, as one caller may see and change them.
type Board struct {
	store  *store.Store
	root   string // of the project whose input checks apply to the caller's text
	caller Caller
}

// ShortID is the start of an id, which commands take for it.
func ShortID(id string) string { return naming.Short(id) }

var (
	taskNames   = naming.Kind[Task]{Noun: "task", Names: func(t Task) (_, _ string) { return t.ID, t.Title }, NotFound: ErrNotFound}
	threadNames = naming.Kind[Thread]{Noun: "thread", Names: func(t Thread) (_, _ string) { return t.ID, t.Title }, NotFound: ErrNotFound}
)

func checkText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return fmt.Errorf("%w: it is not UTF-8 text", ErrInvalid)
		}
		if len(text) > MaxText {
			return fmt.Errorf("%w: it is longer than %d KB; put the rest in a note or a file", ErrInvalid, MaxText>>10)
		}
	}
	return nil
}

// needText is [checkText] for one that cannot be left out.
func needText(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%w: %s needs some text", ErrInvalid, what)
	}
	return checkText(text)
}
