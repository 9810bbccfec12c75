package board

import "slices"

// A Terminal is what the board knows of one of the dashboard's terminals.
type Terminal struct {
	ID     string   `json:"id"`
	Thread string   `json:"thread"`
	Sealed bool     `json:"sealed"` // its agent is cut off from board, notes, vault and notifications
	Notes  []string `json:"notes"`  // that were handed to it, and so stay within its reach
}

// Terminal returns what is known of one, which is nothing until it has been edited.
func (b Board) Terminal(id string) (Terminal, error) {
	return read(b, func(v *visit) (Terminal, error) { return v.terminal(id) })
}

// Terminals returns those within the caller's reach that have been edited, also if they have closed.
func (b Board) Terminals() ([]Terminal, error) {
	return read(b, func(v *visit) ([]Terminal, error) {
		every, err := all[Terminal](v, terminals)
		return slices.DeleteFunc(every, func(t Terminal) bool { return !v.reaches(t.Thread) }), err
	})
}

// EditTerminal stores what edit makes of a terminal. A seal holds from its agent's next call.
func (b Board) EditTerminal(id string, edit func(*Terminal)) (Terminal, error) {
	return write(b, sealing, func(v *visit) (Terminal, error) {
		t, err := v.terminal(id)
		if err != nil {
			return t, err
		}
		edit(&t)
		thread, err := v.threadOrNone(t.Thread)
		if err != nil {
			return t, err
		}
		t.ID, t.Thread = id, thread.ID
		return t, v.put(terminals, id, t)
	})
}

func (v *visit) terminal(id string) (Terminal, error) {
	t, _, err := get[Terminal](v, terminals, id)
	t.ID, t.Notes = id, append([]string{}, t.Notes...)
	return t, err
}
