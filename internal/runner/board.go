package runner

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/boardtools"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/tape"
)

// findPlace works out the run's thread: the one that it was given, else that of
// the run which started it, of its terminal, or of the run that it goes on from.
func (r *run) findPlace() error {
	if above, err := active.Enclosing(); err == nil {
		r.causedBy, r.Thread, r.Terminal = above.ID, cmp.Or(r.Thread, above.Thread), cmp.Or(r.Terminal, above.Terminal)
	}
	b := board.AsWorker(r.Store)
	var terminal board.Terminal
	var err error
	if r.Terminal != "" {
		terminal, err = b.Terminal(r.Terminal)
	}
	switch earlier := r.goesOnFrom(); {
	case err != nil, r.Thread != "":
	case terminal.Thread != "":
		var thread board.Thread
		thread, err = b.Thread(terminal.Thread)
		if r.Thread = thread.ID; r.Recording == nil {
			r.lockTo(thread.Folders)
		}
	case earlier != "":
		var seat board.Seat
		seat, err = b.SeatOf(earlier)
		r.Thread, r.ForTask = seat.Thread, r.ForTask || seat.Task != ""
	}
	if err != nil {
		return fmt.Errorf("read the board: %w", err)
	}
	r.record.Wiring.Board = r.Thread != "" || r.ForTask || len(terminal.Notes) > 0
	if r.Recording != nil { // or its tools would drift
		r.record.Wiring.Board = r.Recording.Wiring.Board
	}
	return nil
}

func (r *run) goesOnFrom() string {
	switch {
	case r.Rewind != nil:
		return r.Rewind.Run
	case r.Recording != nil && !r.Recording.Imported:
		return r.Recording.ID
	}
	return ""
}

// takeSeat does not wait for the run's first call to the board, where others will need the
// seat: a person, to make it a reviewer; a fork or a run that it starts, to know its origins.
func (r *run) takeSeat() {
	if r.Recording == nil && (r.Thread != "" || r.causedBy != "") {
		if _, err := r.asAgent(); err != nil {
			sayNow("warning: the run has no seat at the board yet: " + err.Error())
		}
	}
}

// asAgent is the one place that says who the run is to the board.
func (r *run) asAgent() (board.Board, error) {
	if r.Recording != nil && r.Recording.Imported {
		return board.Board{}, fmt.Errorf("%w: a run that was imported has only the answers of its recording", board.ErrRefused)
	}
	arrival := board.Arrival{Run: r.record.ID, Name: r.agent.Name, Thread: r.Thread, Terminal: r.Terminal, CausedBy: r.causedBy}
	return board.AsAgent(r.Store, project.Root(r.Dir), arrival)
}

func (r *run) boardService(recorder *tape.Recorder) http.Handler {
	return boardtools.Service{Tape: recorder, Board: r.asAgent}
}

// isSealed asks anew each time. A board that cannot be read counts as a seal.
func (r *run) isSealed() bool {
	if r.Terminal == "" {
		return false
	}
	terminal, err := board.AsWorker(r.Store).Terminal(r.Terminal)
	return terminal.Sealed || err != nil
}
