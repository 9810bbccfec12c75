package board

import (
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/note"
)

// Notes returns those within the caller's reach. An agent has its thread's, the whole
// project's, and those handed to its terminal; when that is sealed, only the last.
func (b Board) Notes() ([]note.Note, error) {
	every, err := note.In(b.store).List()
	if err != nil {
		return nil, err
	}
	return peek(b, func(v *visit) ([]note.Note, error) {
		if err := reading.check(v.by); err != nil {
			return nil, err
		}
		terminal, err := v.terminal(v.seat.Terminal)
		if err != nil {
			return nil, err
		}
		if terminal.Sealed && len(terminal.Notes) == 0 {
			return nil, ErrSealed
		}
		return slices.DeleteFunc(every, func(n note.Note) bool {
			return !slices.Contains(terminal.Notes, n.ID) && (terminal.Sealed || n.Thread != "" && !v.reaches(n.Thread))
		}), nil
	})
}

// Note finds one of [Board.Notes].
func (b Board) Note(ref string) (note.Note, error) {
	within, err := b.Notes()
	if err != nil {
		return note.Note{}, err
	}
	return note.Pick(within, ref)
}

// AddNote writes a note in the calling agent's thread.
func (b Board) AddNote(title, text string) (note.Note, error) {
	seat, err := b.Seat()
	if err == nil {
		err = b.admit("a note", title+"\n"+text)
	}
	if err != nil {
		return note.Note{}, err
	}
	return note.In(b.store).Create(b.author(), seat.Thread, title, text)
}

// EditNote is [note.Shelf.Edit] for a note within the caller's reach.
func (b Board) EditNote(ref string, edit note.Edit) (note.Note, error) {
	n, err := b.Note(ref)
	if err == nil {
		err = b.admit("a note", edit.Title+"\n"+linesAdded(n.Text, edit.Text))
	}
	if err != nil {
		return n, err
	}
	return note.In(b.store).Edit(b.author(), n.ID, edit)
}

// AppendNote is [note.Shelf.Append] for a note within the caller's reach.
func (b Board) AppendNote(ref, text string) (note.Note, error) {
	n, err := b.Note(ref)
	if err == nil {
		err = b.admit("a note", text)
	}
	if err != nil {
		return n, err
	}
	return note.In(b.store).Append(b.author(), n.ID, text)
}

// linesAdded spares an agent the blame for what a person wrote in the note before.
func linesAdded(before, after string) string {
	old := map[string]bool{}
	for line := range strings.SplitSeq(before, "\n") {
		old[line] = true
	}
	return strings.Join(slices.DeleteFunc(strings.Split(after, "\n"), func(line string) bool { return old[line] }), "\n")
}

func (b Board) author() note.Author {
	return note.Author{Name: b.caller.Name, Agent: b.caller.Kind != Person, Run: b.caller.Run}
}
