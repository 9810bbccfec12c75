package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/jsonedit"
)

// BinaryVariable names playhead's program to the processes of a run. An entry
// has no path of its own, so it starts nothing outside a run, and outlives upgrades.
const BinaryVariable = "PLAYHEAD_BINARY"

const (
	commandStart = `test -z "$` + BinaryVariable + `" || "$` + BinaryVariable + `" hooks fire `
	// mark is a shell comment, since not every agent lets an entry have a field of ours.
	mark = " # added by playhead"
	// entryTimeout is the agent's limit for a hook, which [Fire] stays well within.
	entryTimeout = 30 * time.Second
)

// A holder is something around an entry, from the inside out. An entry's mark
// names the outermost one that was made for it, so that removing it leaves an
// empty list that was the person's, and none that was ours.
type holder int

const (
	noHolder holder = iota
	eventList
	hooksObject
	topObject
	wholeFile
)

func (h holder) words() string {
	return [...]string{"", ", with its list", ", with the hooks section", ", with the outer braces", ", with this file"}[h]
}

// A document is the text of a settings file.
type document struct {
	text   string
	absent bool
}

// An entry is one of ours in a document, with all that is around it.
type entry struct {
	top, hooks, list, group, handler jsonedit.Value
	made                             holder
}

func events(h agent.Hooks) []string { return []string{h.BeforeTool, h.TurnEnd} }

// parse refuses what an entry cannot be added to without taking something away.
func (d document) parse(h agent.Hooks) (jsonedit.Value, error) {
	top, err := jsonedit.Parse(d.text)
	switch hooks := top.Get("hooks"); {
	case err != nil:
		return top, fmt.Errorf("it is not JSON: %w", err)
	case top.Exists() && !top.IsObject():
		return top, errors.New("it is not a JSON object")
	case hooks.Exists() && !hooks.IsObject():
		return top, errors.New(`its "hooks" is not an object`)
	}
	for _, event := range events(h) {
		if list := top.Get("hooks").Get(event); list.Exists() && !list.IsList() {
			return top, fmt.Errorf(`its "hooks".%q is not a list`, event)
		}
	}
	return top, nil
}

// ours returns the entries for an event that bear the mark.
func ours(top jsonedit.Value, event string) (found []entry) {
	hooks := top.Get("hooks")
	list := hooks.Get(event)
	for _, group := range list.Items() {
		for _, handler := range group.Get("hooks").Items() {
			command, words, marked := strings.Cut(handler.Get("command").String(), mark)
			if !marked || !strings.HasPrefix(command, commandStart) {
				continue
			}
			e := entry{top: top, hooks: hooks, list: list, group: group, handler: handler}
			for made := range wholeFile + 1 {
				if words == made.words() {
					e.made = made
				}
			}
			found = append(found, e)
		}
	}
	return found
}

// count returns for how many of its events the document has an entry of ours.
func (d document) count(h agent.Hooks) (n int, err error) {
	top, err := d.parse(h)
	for _, event := range events(h) {
		n += min(len(ours(top, event)), 1)
	}
	return n, err
}

// with adds the entries that are missing. They go last, since Codex knows the
// hooks that a person has trusted by their places.
func (d document) with(h agent.Hooks) (document, error) {
	for _, event := range events(h) {
		top, err := d.parse(h)
		if err != nil {
			return d, err
		} else if len(ours(top, event)) > 0 {
			continue
		}
		made := hooksObject
		if !top.Exists() {
			if made = topObject; d.absent {
				made, d = wholeFile, document{text: "\n"}
			}
			top, _ = jsonedit.Parse("{}" + d.text) // the rest is space and comments
		}
		switch hooks := top.Get("hooks"); {
		case hooks.Get(event).Exists():
			d.text = hooks.Get(event).Append("", newGroup(h, event, noHolder))
		case hooks.Exists():
			d.text = hooks.Append(event, fmt.Appendf(nil, "[%s]", newGroup(h, event, eventList)))
		default:
			d.text = top.Append("hooks", fmt.Appendf(nil, "{%q:[%s]}", event, newGroup(h, event, made)))
		}
	}
	return d, nil
}

func newGroup(h agent.Hooks, event string, made holder) []byte {
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int64  `json:"timeout"`
	}
	group := struct {
		Matcher string    `json:"matcher,omitempty"`
		Hooks   []handler `json:"hooks"`
	}{Hooks: []handler{{"command", commandStart + h.Agent + mark + made.words(), int64(entryTimeout / h.TimeUnit)}}}
	if event == h.BeforeTool {
		group.Matcher = h.QuestionTools
	}
	text, _ := json.Marshal(group) // strings and a number
	return text
}

// without undoes [document.with], last step first.
func (d document) without(h agent.Hooks) (document, error) {
	for _, event := range slices.Backward(events(h)) {
		for {
			top, err := d.parse(h)
			if err != nil {
				return d, err
			}
			found := ours(top, event)
			if len(found) == 0 {
				break
			}
			d = found[0].remove()
		}
	}
	return d, nil
}

// remove takes along each holder that was made for the entry and has got nothing else since.
func (e entry) remove() document {
	stays := func(h holder, v jsonedit.Value) bool { return e.made < h || len(v.Items()) > 1 }
	switch handlers := e.group.Get("hooks"); {
	case len(handlers.Items()) > 1:
		return document{text: handlers.Without(e.handler)}
	case stays(eventList, e.list):
		return document{text: e.list.Without(e.group)}
	case stays(hooksObject, e.hooks):
		return document{text: e.hooks.Without(e.list)}
	case stays(topObject, e.top):
		return document{text: e.top.Without(e.hooks)}
	}
	if rest := e.top.Cut(); e.made < wholeFile || strings.TrimSpace(rest) != "" {
		return document{text: rest}
	}
	return document{absent: true}
}
