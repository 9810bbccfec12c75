package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/match"
)

// sessions is how an agent keeps its conversations, and goes on with one.
type sessions struct {
	// clue is what a request says of its session: the id, unless there is a locate.
	clue   func(http.Header, match.Request) string
	locate func(l *Launch, clue string, since time.Time) (id string)
	follow func(l *Launch, id string) Follower

	entry func(line string) Entry
	// without trims the text before a prompt of what belongs to that prompt. It may be nil.
	without func(before []byte, prompt string) []byte
	// insert returns a transcript with a prompt of the person's between its two halves.
	insert func(before, after []byte, words string) []byte

	// plant makes a session of a transcript, with a new id if none is given. It returns what write takes as its name.
	plant func(l *Launch, id string, text []byte) (string, error)
	read  func(args []string) invocation
	write func(i invocation, session string) []string
	// open returns the arguments that carry an opening, or nil if it has to be typed.
	open func(Opening) []string
	// composer is text that the screen has once the agent takes a prompt, and in none of its dialogs.
	composer string
	// loaded is text that it has once the session is resumed, if the composer comes sooner.
	loaded string
}

// An Entry is what one line of a transcript is to its conversation.
type Entry struct {
	Kind EntryKind
	Time time.Time // zero if the line does not say
	Text string    // of a prompt, as it was typed
}

// EntryKind says whose an entry is.
type EntryKind int

// The kinds of entry.
const (
	Note    EntryKind = iota // bookkeeping, and context that goes with the entry next to it
	Prompt                   // the person's
	Answer                   // the model's
	Result                   // a tool's
	Interim                  // the agent's own turn, such as a summary, which a model may answer
)

// A Follower reads a session as it grows. It is not safe for concurrent use.
type Follower interface {
	// More returns the lines that are new. With last, the agent has ended.
	More(last bool) ([]byte, error)
}

// HasSessions reports whether the agent's conversations can be kept and resumed.
// The methods in this file need that.
func (a Agent) HasSessions() bool { return a.sessions != nil }

// Clue returns what a main call says of its session, for [Agent.Locate].
func (a Agent) Clue(header http.Header, request match.Request) string {
	return a.sessions.clue(header, request)
}

// Locate returns the id of the session that a clue points to, or "". It has been written to since the given time.
func (a Agent) Locate(l *Launch, clue string, since time.Time) string {
	id := clue
	if a.sessions.locate != nil {
		id = a.sessions.locate(l, clue, since)
	}
	if !isSessionID(id) {
		return ""
	}
	return id
}

// isSessionID reports whether an id is fit for a file's name.
func isSessionID(id string) bool {
	const shortest, longest = 8, 80
	return shortest <= len(id) && len(id) <= longest && !strings.ContainsFunc(id, func(r rune) bool { return !isAlphanumeric(r) && r != '-' && r != '_' })
}

// Follow starts to read the session with an id from [Agent.Locate].
func (a Agent) Follow(l *Launch, id string) Follower { return a.sessions.follow(l, id) }

// Entry reads a line of a transcript.
func (a Agent) Entry(line []byte) Entry { return a.sessions.entry(string(line)) }

// Without returns the session as it was before a prompt, given the text before the prompt's line.
func (a Agent) Without(before, prompt []byte) []byte {
	if a.sessions.without == nil {
		return before
	}
	return a.sessions.without(before, string(prompt))
}

// Insert returns a transcript with a prompt at an offset, which is the start of a line.
func (a Agent) Insert(text []byte, offset int, words string) []byte {
	return a.sessions.insert(text[:offset], text[offset:], words)
}

var errNoSession = errors.New("its first line is not a session's")

// Resume gives the agent a new session that holds a transcript, and changes the
// launch to go on with that one. The transcript has no say in any path.
func (a Agent) Resume(l *Launch, text []byte) error {
	name, err := a.sessions.plant(l, "", text)
	if err == nil {
		l.Args = append(l.Args[:l.At+1:l.At+1], a.sessions.write(a.sessions.read(l.Args[l.At+1:]), name)...)
	}
	return err
}

// Revive puts a session back under its own id, for an agent that will look for it
// by itself. It is only for a state that has no sessions, and is thrown away.
func (a Agent) Revive(l *Launch, id string, text []byte) error {
	if !isSessionID(id) {
		return fmt.Errorf("%q is no session's id", id)
	}
	_, err := a.sessions.plant(l, id, text)
	return err
}

// Ready returns the texts that the screen shows before the agent can be given a prompt.
func (a Agent) Ready(resumed bool) []string {
	return append(given(resumed && a.sessions.loaded != "", a.sessions.loaded), a.sessions.composer)
}

// An object is a part of a line.
type object = map[string]any

func lineOf(o object) []byte {
	text, _ := json.Marshal(o) // it is made of strings and numbers
	return append(text, '\n')
}

// lastValue returns the value at a path in the last line that has one.
func lastValue(text []byte, path string) gjson.Result {
	for _, line := range Backward(text) {
		if value := gjson.GetBytes(line, path); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func parseTime(text string) time.Time {
	parsed, _ := time.Parse(time.RFC3339Nano, text) // zero if there is none
	return parsed
}
