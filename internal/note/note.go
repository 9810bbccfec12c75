// Package note keeps Markdown notebooks that people and agents read and write.
//
// [In] gives a store's [Shelf]. Every change is a new [Version] with its author,
// and an edit of an older version is merged with what came since, so that two
// edits at once lose neither. Who may reach which note is for internal/board to say.
package note

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/naming"
)

// MaxText is the most bytes that one edit may bring.
const MaxText = 256 << 10

var (
	// ErrNotFound means that no one note answers to a name, or that it has no such version.
	ErrNotFound = errors.New("no such note")
	// ErrInvalid means that a title or a text cannot be kept.
	ErrInvalid = errors.New("the note was not saved")
)

// An Author is who made a version.
type Author struct {
	Name  string `json:"name"`
	Agent bool   `json:"agent"`
	Run   string `json:"run,omitempty"` // an agent's
}

// Person is the user of this machine.
func Person() Author { return Author{Name: cmp.Or(os.Getenv("USER"), "a person")} }

// Agent is the agent of a run.
func Agent(name, run string) Author { return Author{Name: name, Agent: true, Run: run} }

// String tells an agent from a person of the same name.
func (a Author) String() string {
	switch {
	case !a.Agent:
		return a.Name
	case a.Name == "":
		return "an agent"
	}
	return a.Name + " (agent)"
}

// A Note is a notebook, at one of its versions. Its JSON is what scripts and agents get.
type Note struct {
	ID      string    `json:"id"`     // random, and so unique across machines
	Thread  string    `json:"thread"` // empty for a note of the whole project
	Created time.Time `json:"created"`
	Version
}

// ShortID is the start of the id, which commands take for it.
func (n Note) ShortID() string { return naming.Short(n.ID) }

// A Version is a note as one change left it.
type Version struct {
	N       int       `json:"version"` // from 1
	Base    int       `json:"base"`    // the version that its author had read
	Author  Author    `json:"author"`
	Changed time.Time `json:"changed"`
	Title   string    `json:"title"`
	Text    string    `json:"text"`
	// Written is what the author sent, where it was merged with others' changes.
	Written *string `json:"written,omitempty"`
	// Conflict says that the text has both sides of an overlap, between markers.
	Conflict bool `json:"conflict"`
}

// Merged reports whether others changed the note while the author was writing.
func (v Version) Merged() bool { return v.Written != nil }

func hasConflict(text string) bool {
	_, rest, opens := strings.Cut("\n"+text, "\n<<<<<<< ")
	return opens && strings.Contains(rest, "\n>>>>>>> ")
}

// cleanText ends every line with a bare newline, so that edits from a browser,
// an editor and an agent differ only where their words do.
func cleanText(text string) (string, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%w: it is not UTF-8 text", ErrInvalid)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if len(text) > MaxText {
		return "", fmt.Errorf("%w: it is longer than %d KB; split it in two", ErrInvalid, MaxText>>10)
	}
	return text, nil
}
