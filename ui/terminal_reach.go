package ui

import (
	"slices"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/vault"
)

// Reach is what a person can put within a terminal's reach.
type Reach struct {
	Project string
	Threads []board.Thread
	Notes   []note.Note
	Secrets []vault.Secret
}

// A handout is a note or a secret.
type handout struct{ kind, key, name string }

func (h handout) value() string { return h.kind + " " + h.key }

// handouts returns those that a terminal has been handed, or those that it has not.
func (r Reach) handouts(t Terminal, handed bool) (all []handout) {
	for _, n := range r.Notes {
		if slices.Contains(t.Notes, n.ID) == handed {
			all = append(all, handout{"note", n.ID, oneLine(n.Title)})
		}
	}
	for _, s := range r.Secrets {
		if slices.ContainsFunc(s.GrantsIn(r.Project), func(g vault.Grant) bool { return g.Terminal == t.ID }) == handed {
			all = append(all, handout{"secret", s.Name, s.Name})
		}
	}
	return all
}

func (r Reach) threadTitle(id string) string {
	if i := slices.IndexFunc(r.Threads, func(t board.Thread) bool { return t.ID == id }); i >= 0 {
		return oneLine(r.Threads[i].Title)
	}
	return ""
}

func runningShellsIn(terminals []Terminal, thread string) (n int) {
	for _, t := range terminals {
		if t.Thread == thread && t.Kind == terminal.Shell && t.State != terminal.Exited {
			n++
		}
	}
	return n
}

func terminalForm(id, change string) string { return "/api/board/terminals/" + id + "/" + change }

func lockForm(thread, change string) string { return "/api/board/threads/" + thread + "/" + change }
