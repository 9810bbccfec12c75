package action

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// The words of the commands that a [Sender] can give.
const (
	SayStatus = "status"
	SayList   = "list"
	SayAdd    = "add"
	SayRun    = "run"
	SayCancel = "cancel"
)

// ErrNoCommand comes with what a [Sender] could have said.
var ErrNoCommand = errors.New("that is no command")

const (
	mostListed = 15 // fits the shortest message of any chat
	titleWidth = 80
)

// A Sender is somebody who gives commands from elsewhere, such as a chat. Their
// actions are not argument lists, since a command line would count as the person
// at this machine: they go to the board under the sender's own name and rules.
type Sender struct {
	Store *store.Store
	Board board.Board // from [board.AsSender]
}

// A command is one entry of the list for senders.
type command struct {
	word, takes, does string
	obey              func(s Sender, text string) (reply string, err error)
}

func commands() []command {
	return []command{
		{SayStatus, "", "what runs, and what waits for a person", Sender.status},
		{SayList, "", "the tasks that are not done", Sender.list},
		{SayAdd, "TITLE", "adds a task; further lines describe it", Sender.add},
		{SayRun, "TASK", "queues a task, by its id or title", Sender.run},
		{SayCancel, "TASK", "stops a task, or takes it out of the queue", Sender.cancel},
	}
}

// Obey carries out a line such as "run 1f2e3d", and returns plain text for the sender.
func (s Sender) Obey(line string) (reply string, err error) {
	word, text := FirstWord(line)
	if word == "task" { // as on the command line
		word, text = FirstWord(text)
	}
	at := slices.IndexFunc(commands(), func(c command) bool { return c.word == word })
	switch {
	case word == "" || word == "help":
		return help(), nil
	case at < 0:
		return "", fmt.Errorf("%w; these are:\n%s", ErrNoCommand, help())
	}
	c := commands()[at]
	if (text == "") != (c.takes == "") {
		return "", fmt.Errorf("%w: write it as %q", ErrNoCommand, strings.TrimSpace(c.word+" "+c.takes))
	}
	return c.obey(s, text)
}

// FirstWord splits a command into its word, in lower case, and the text after it.
func FirstWord(line string) (word, text string) {
	word = strings.TrimSpace(line)
	if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
		word, text = word[:end], strings.TrimSpace(word[end:])
	}
	return strings.ToLower(word), text
}

func help() string {
	var lines []string
	for _, c := range commands() {
		lines = append(lines, strings.TrimSpace(c.word+" "+c.takes)+": "+c.does)
	}
	return strings.Join(append(lines, "Work is accepted, and calls are approved, only in playhead itself."), "\n")
}

func (s Sender) status(string) (string, error) {
	tasks, err := s.Board.Tasks()
	if err != nil {
		return "", err
	}
	var states, counts []string
	inState := map[string]int{}
	for _, t := range tasks {
		if inState[t.Words()]++; inState[t.Words()] == 1 {
			states = append(states, t.Words())
		}
	}
	for _, state := range states {
		counts = append(counts, fmt.Sprint(inState[state], " ", state))
	}
	if len(counts) == 0 {
		counts = []string{"none"}
	}
	waiting, err := approval.Waiting(s.Store)
	return fmt.Sprintf("Tasks: %s\nLive runs: %d\nWaiting for a person: %s",
		strings.Join(counts, ", "), len(s.Store.LiveIDs()), view.Count(len(waiting), "approval")), err
}

func (s Sender) list(string) (string, error) {
	tasks, err := s.Board.Tasks()
	tasks = slices.DeleteFunc(tasks, func(t board.Task) bool { return t.State == board.Done })
	if len(tasks) == 0 {
		return `No task is unfinished. "add TITLE" adds one.`, err
	}
	slices.Reverse(tasks)
	var lines []string
	for _, t := range tasks[:min(len(tasks), mostListed)] {
		lines = append(lines, fmt.Sprintf("%s (%s) %s", board.ShortID(t.ID), t.Words(), termtext.Shorten(t.Title, titleWidth)))
	}
	if older := len(tasks) - len(lines); older > 0 {
		lines = append(lines, "and "+view.Count(older, "older task"))
	}
	return strings.Join(lines, "\n"), err
}

func (s Sender) add(text string) (string, error) {
	first, rest, _ := strings.Cut(text, "\n")
	t, err := s.Add(board.Draft{Title: first, Description: strings.TrimSpace(rest)})
	return fmt.Sprintf("Added %s\n\"run %s\" starts it.", mention(t), board.ShortID(t.ID)), err
}

// Add adds a task. A title that is too long to be one moves into the description.
func (s Sender) Add(d board.Draft) (board.Task, error) {
	if short := termtext.Flatten(d.Title, naming.MaxTitle); short != strings.Join(strings.Fields(d.Title), " ") {
		d.Title, d.Description = short, strings.TrimSpace(d.Title+"\n\n"+d.Description)
	}
	return s.Board.AddTask(d)
}

func (s Sender) run(ref string) (string, error) {
	t, err := s.Board.Queue(ref, board.Recipe{})
	return "Queued " + mention(t), err
}

func (s Sender) cancel(ref string) (string, error) {
	t, err := s.Board.Cancel(ref)
	return "Cancelled " + mention(t), err
}

func mention(t board.Task) string { return "task " + board.ShortID(t.ID) + ": " + t.Title }
