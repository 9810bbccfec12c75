// Package board keeps threads and tasks, and is the one place that says who may
// do what with them.
//
// A [Board] is the board as one caller has it: [AsPerson], [AsAgent], [AsSender] or
// [AsWorker]. Each of its methods checks the rules and makes its change in one
// transaction, so no front end has a rule of its own, and no two callers can both
// win a race. Every change leaves an [Entry] in a log that others can follow.
package board

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/termtext"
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

// MaxTitle is the most characters in a title.
const MaxTitle = 200

const shortIDSize = 8

// A Board is one store's threads and tasks, as one caller may see and change them.
type Board struct {
	store  *store.Store
	root   string // of the project whose input checks apply to the caller's text
	caller Caller
}

// newID is random, and so unique across machines.
func newID() string {
	var id [16]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// ShortID is the start of an id, which commands take for it.
func ShortID(id string) string { return id[:min(len(id), shortIDSize)] }

// named is what people call by an id or a title.
type named interface{ names() (id, title string) }

// pick returns the one that has ref for its id, else for its title, else at the start of its id.
// A short id counts as an id, or anybody could take another's place by having that for a title.
func pick[T named](all []T, noun, ref string) (none T, err error) {
	for _, matches := range []func(id, title string) bool{
		func(id, _ string) bool { return len(ref) >= shortIDSize && strings.HasPrefix(id, ref) },
		func(_, title string) bool { return strings.EqualFold(title, ref) },
		func(id, _ string) bool { return ref != "" && strings.HasPrefix(id, ref) },
	} {
		found := slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !matches(one.names()) })
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return none, fmt.Errorf("%w: %q could be %d %ss; give more of its id", ErrNotFound, ref, len(found), noun)
		}
	}
	return none, fmt.Errorf("%w: there is no %s %q", ErrNotFound, noun, ref)
}

func cleanTitle(title string) (string, error) {
	title = strings.Join(strings.Fields(title), " ")
	switch {
	case title == "":
		return "", fmt.Errorf("%w: it needs a title", ErrInvalid)
	case utf8.RuneCountInString(title) > MaxTitle:
		return "", fmt.Errorf("%w: its title is longer than %d characters", ErrInvalid, MaxTitle)
	case !utf8.ValidString(title) || strings.ContainsFunc(title, termtext.Unsafe):
		return "", fmt.Errorf("%w: its title is not plain text", ErrInvalid)
	}
	return title, nil
}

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
