package sealing

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/terminal"
)

// Lock confines to some folders each terminal that starts in a thread from now on.
// They may be relative to Dir. It returns the terminals that are running without the lock.
func (c Controls) Lock(ref string, folders []string) (thread board.Thread, loose []Terminal, err error) {
	if folders, err = c.resolve(folders); err != nil {
		return thread, nil, fmt.Errorf("%w: %w", board.ErrInvalid, err)
	}
	if thread, err = c.Board.EditThread(ref, func(t *board.Thread) { t.Folders = folders }); err != nil {
		return thread, nil, err
	}
	all, err := Describe(c.Board, c.Folder.List())
	return thread, slices.DeleteFunc(all, func(t Terminal) bool { return t.Thread != thread.ID || !t.Loose }), err
}

// Unlock lets a thread's terminals start free. Those that are confined stay so.
func (c Controls) Unlock(ref string) (board.Thread, error) {
	return c.Board.EditThread(ref, func(t *board.Thread) { t.Folders = nil })
}

func (c Controls) resolve(folders []string) ([]string, error) {
	env := environ.Parse(os.Environ())
	var absolute []string
	for _, folder := range folders {
		if rest, inHome := strings.CutPrefix(folder+"/", "~/"); inHome {
			folder = filepath.Join(env["HOME"], rest)
		} else if folder == "" { // as from a variable that is not set
			return nil, errors.New("a folder's name is empty")
		} else if !filepath.IsAbs(folder) {
			folder = filepath.Join(c.Dir, folder)
		}
		absolute = append(absolute, folder)
	}
	if len(absolute) == 0 {
		return nil, errors.New("a lock needs a folder")
	}
	return sandbox.ResolveFolders(absolute, env, []string{config.UserDir(), c.Folder.Store})
}

// takesALock leaves out replays and tasks, which have a workspace of their own.
func (t Terminal) takesALock() bool {
	return t.State != terminal.Exited && (t.Kind == terminal.Shell || t.Kind == action.Record)
}

// Restart ends a shell with all that runs in it, and returns a new one that has
// its thread, seal, notes and secrets, and the lock that the thread has now.
func (c Controls) Restart(ref string) (Terminal, error) {
	old, err := c.Find(ref)
	if err != nil {
		return old, err
	} else if old.Kind != terminal.Shell {
		return old, fmt.Errorf("%w: terminal %s is no shell, and its agent would lose the conversation; close it, and start a new run", board.ErrState, old.ID)
	}
	id, err := c.Open(terminal.LoginShell(c.Dir), board.Terminal{Thread: old.Thread, Sealed: old.Sealed, Notes: old.Notes})
	if err != nil {
		return old, err
	}
	if err := errors.Join(passGrants(old.ID, id), c.Folder.Close(old.ID)); err != nil {
		return old, err
	}
	return c.Find(id)
}
