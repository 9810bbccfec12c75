// Package sealing is a person's hold on what the dashboard's terminals can reach:
// the thread that one belongs to, its seal, what is handed to it, and the folders
// that its thread is locked to.
//
// The board keeps all of that, and each run's sidecar and the sandbox enforce it.
// [Controls] are what the command line and the dashboard share. docs/sealing.md is the user's view.
package sealing

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/vault"
)

// Controls act on one project's terminals.
type Controls struct {
	Board  board.Board // a person's
	Folder terminal.Folder
	Dir    string // where terminals start
}

// A Terminal is one that is open, with what the board knows of it. Its JSON is what scripts get.
type Terminal struct {
	terminal.Info
	Thread string   `json:"thread,omitempty"`
	Sealed bool     `json:"sealed"`
	Notes  []string `json:"notes,omitempty"` // that were handed to it
	// Loose says that its thread is locked, and that it started under another lock or none.
	Loose bool `json:"loose,omitempty"`
}

// Describe adds to what holders say of their terminals.
func Describe(b board.Board, infos []terminal.Info) ([]Terminal, error) {
	known, err := b.Terminals()
	if err != nil {
		return nil, err
	}
	tasks, err := b.Tasks()
	if err != nil {
		return nil, err
	}
	threads, err := b.Threads()
	all := []Terminal{}
	for _, info := range infos {
		t := Terminal{Info: info}
		if i := slices.IndexFunc(known, func(k board.Terminal) bool { return k.ID == info.ID }); i >= 0 {
			t.Thread, t.Sealed, t.Notes = known[i].Thread, known[i].Sealed, known[i].Notes
		}
		if i := slices.IndexFunc(tasks, func(task board.Task) bool { return info.Attends(task.ID) }); i >= 0 {
			t.Thread = tasks[i].Thread
		}
		t.Loose = t.takesALock() && slices.ContainsFunc(threads, func(thread board.Thread) bool {
			return thread.ID == t.Thread && len(thread.Folders) > 0 && !slices.Equal(thread.Folders, t.Folders)
		})
		all = append(all, t)
	}
	return all, err
}

// Find returns the open terminal whose id starts with ref.
func (c Controls) Find(ref string) (Terminal, error) {
	id, err := c.Folder.Find(ref)
	if err != nil {
		return Terminal{}, err
	}
	info, err := c.Folder.Describe(id)
	if err != nil {
		return Terminal{}, err
	}
	described, err := Describe(c.Board, []terminal.Info{info})
	if err != nil {
		return Terminal{}, err
	}
	return described[0], nil
}

// Open starts a terminal in a thread, or in none. It has its place, and so its seal, before its program runs.
func (c Controls) Open(spec terminal.Spec, place board.Terminal) (id string, err error) {
	if place.Thread != "" {
		thread, err := c.Board.Thread(place.Thread)
		if err != nil {
			return "", err
		}
		if (Terminal{Info: spec.Info}).takesALock() {
			spec.Folders = thread.Folders
		}
	}
	spec.ID = terminal.NewID()
	if place.Thread != "" || place.Sealed || len(place.Notes) > 0 {
		if _, err := c.Board.EditTerminal(spec.ID, func(t *board.Terminal) { *t = place }); err != nil {
			return "", err
		}
	}
	return c.Folder.Start(spec)
}

// Seal cuts a terminal's agent off, or lets it back, from its next call.
func (c Controls) Seal(ref string, sealed bool) (Terminal, error) {
	return c.edit(ref, func(t *board.Terminal) { t.Sealed = sealed })
}

// Move gives a terminal to a thread, or with "" to the whole project. A run that is going on stays where it began.
func (c Controls) Move(ref, thread string) (Terminal, error) {
	return c.edit(ref, func(t *board.Terminal) { t.Thread = thread })
}

// HandNote keeps a note within a terminal's reach, sealed or not, or takes it back.
func (c Controls) HandNote(ref, note string, handed bool) (Terminal, error) {
	n, err := c.Board.Note(note)
	if err != nil {
		return Terminal{}, err
	}
	return c.edit(ref, func(t *board.Terminal) {
		if t.Notes = slices.DeleteFunc(t.Notes, func(id string) bool { return id == n.ID }); handed {
			t.Notes = append(t.Notes, n.ID)
		}
	})
}

// HandSecret grants a secret to one terminal, which a seal leaves it, or takes it back.
func (c Controls) HandSecret(ref, name string, handed bool) (Terminal, error) {
	t, err := c.Find(ref)
	if err != nil {
		return t, err
	}
	scope := vault.Scope{Project: project.Root(c.Dir), Terminal: t.ID}
	if !handed {
		return t, userVault().RevokeOne(name, scope)
	} else if t.State == terminal.Exited {
		return t, fmt.Errorf("%w: terminal %s has exited", board.ErrState, t.ID)
	}
	s, err := userVault().Find(name)
	if err != nil {
		return t, err
	}
	// To hand a secret over must not silence a question that the person has asked for.
	asks := slices.ContainsFunc(s.GrantsIn(scope.Project), func(g vault.Grant) bool { return g.Ask })
	return t, userVault().Grant(name, vault.Grant{Scope: scope, Ask: asks})
}

func (c Controls) edit(ref string, change func(*board.Terminal)) (Terminal, error) {
	t, err := c.Find(ref)
	if err == nil {
		_, err = c.Board.EditTerminal(t.ID, change)
	}
	if err != nil {
		return t, err
	}
	return c.Find(t.ID)
}

func userVault() *vault.Vault { return vault.In(config.UserDir()) }

// passGrants gives a terminal those of the one that it replaces.
func passGrants(from, to string) error {
	secrets, err := userVault().List()
	for _, s := range secrets {
		for _, grant := range s.Grants {
			if grant.Terminal == from {
				grant.Terminal = to
				err = errors.Join(err, userVault().Grant(s.Name, grant))
			}
		}
	}
	return err
}
