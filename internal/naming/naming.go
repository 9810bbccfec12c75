// Package naming is how threads, tasks and notes are called: by an id that is
// unique across machines, or by a title. [Kind.Pick] finds the one that is meant.
package naming

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/termtext"
)

// MaxTitle is the most characters in a title.
const MaxTitle = 200

const shortSize = 8

// NewID returns 128 random bits.
func NewID() string {
	var id [16]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Short is the start of an id, which commands take for it.
func Short(id string) string { return id[:min(len(id), shortSize)] }

// CleanTitle returns a title as one line of plain text, or why it cannot be one.
func CleanTitle(title string) (string, error) {
	title = strings.Join(strings.Fields(title), " ")
	switch {
	case title == "":
		return "", errors.New("it needs a title")
	case utf8.RuneCountInString(title) > MaxTitle:
		return "", fmt.Errorf("its title is longer than %d characters", MaxTitle)
	case !utf8.ValidString(title) || strings.ContainsFunc(title, termtext.Unsafe):
		return "", errors.New("its title is not plain text")
	}
	return title, nil
}

// A Kind is one sort of named thing.
type Kind[T any] struct {
	Noun     string
	Names    func(T) (id, title string)
	NotFound error // what the errors of [Kind.Pick] are
}

// A missError needs no words of its kind's before its own.
type missError struct {
	words string
	kind  error
}

func (e missError) Error() string { return e.words }
func (e missError) Unwrap() error { return e.kind }

// Pick returns the one that has ref for its id, else for its title, else at the start of its id.
// A short id counts as an id, or anybody could take another's place by having that for a title.
func (k Kind[T]) Pick(all []T, ref string) (none T, err error) {
	for _, matches := range []func(id, title string) bool{
		func(id, _ string) bool { return len(ref) >= shortSize && strings.HasPrefix(id, ref) },
		func(_, title string) bool { return strings.EqualFold(title, ref) },
		func(id, _ string) bool { return ref != "" && strings.HasPrefix(id, ref) },
	} {
		found := slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !matches(k.Names(one)) })
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return none, missError{fmt.Sprintf("%q could be %d %ss; give more of its id", ref, len(found), k.Noun), k.NotFound}
		}
	}
	return none, missError{fmt.Sprintf("there is no %s %q", k.Noun, ref), k.NotFound}
}
