package task

import (
	"errors"
	"os"
	"slices"
	"strconv"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/terminal"
)

// Command is the hidden command that calls [Project.Attend], in the project's root.
// Its arguments are the store's folder, a task's id and an attempt's number.
const Command = "attend"

// openTerminal starts the process for a task's newest attempt, in place of the terminals of earlier ones.
func (p Project) openTerminal(t board.Task) (id string, err error) {
	self, err := os.Executable()
	folder, noFolder := terminal.FolderOf(p.Store.Dir())
	if err = errors.Join(err, noFolder); err != nil {
		return "", err
	}
	for _, old := range terminalsOf(folder, t) {
		if old.State == terminal.Exited {
			_ = folder.Close(old.ID) // else it lapses by itself
		}
	}
	return folder.Start(terminal.Spec{Path: self, Dir: p.Root, Info: terminal.Info{
		Kind: terminal.Task, Title: t.Title, Recorded: true, Sandboxed: true,
		Command: []string{"playhead", Command, p.Store.Dir(), t.ID, strconv.Itoa(t.Latest().N)},
	}})
}

// Terminal returns the terminal in which a task can be watched, or was last.
func (p Project) Terminal(t board.Task) (id string, found bool) {
	folder, err := terminal.FolderOf(p.Store.Dir())
	if err != nil {
		return "", false
	}
	if own := terminalsOf(folder, t); len(own) > 0 && (t.IsActive() || !t.Latest().Claimed) {
		return own[len(own)-1].ID, true
	}
	id = t.Latest().Terminal
	return id, slices.Contains(folder.IDs(), id)
}

func (p Project) closeTerminals(t board.Task) {
	if folder, err := terminal.FolderOf(p.Store.Dir()); err == nil {
		for _, info := range terminalsOf(folder, t) {
			_ = folder.Close(info.ID) // else it lapses by itself
		}
	}
}

func terminalsOf(folder terminal.Folder, t board.Task) []terminal.Info {
	return slices.DeleteFunc(folder.List(), func(info terminal.Info) bool { return !info.Attends(t.ID) })
}
