package board

import (
	"fmt"
	"slices"
)

// An Arrival is what playhead knows of a run. None of it comes from the agent.
type Arrival struct {
	Run      string `json:"run"`
	Name     string `json:"name"` // the agent's
	Thread   string `json:"thread"`
	Terminal string `json:"terminal"`
	CausedBy string `json:"caused_by,omitempty"` // the live run that it was started from
}

// A Seat is a run's place at the board.
type Seat struct {
	Arrival
	Task     string `json:"task"`     // that the worker started it for
	Reviewer bool   `json:"reviewer"` // else it is a contributor
	// Origins are the runs that it is a fork, replay or continuation of, or that caused it to
	// start, however indirectly. They are kept here, since those runs can be deleted.
	Origins []string `json:"origins"`
	Heard   int64    `json:"heard"` // the last entry that its inbox has given it
}

// Seat returns the calling agent's.
func (b Board) Seat() (Seat, error) {
	return read(b, func(v *visit) (Seat, error) { return v.seat, nil })
}

// SeatOf returns a run's, or the zero Seat if it has none within the caller's reach.
func (b Board) SeatOf(run string) (Seat, error) {
	return read(b, func(v *visit) (Seat, error) {
		seat, _, err := get[Seat](v, seats, run)
		if !v.reaches(seat.Thread) {
			return Seat{}, err
		}
		return seat, err
	})
}

// Seats returns those within the caller's reach, the oldest first, also of runs that have ended.
func (b Board) Seats() ([]Seat, error) {
	return read(b, func(v *visit) ([]Seat, error) {
		every, err := all[Seat](v, seats)
		return slices.DeleteFunc(every, func(s Seat) bool { return !v.reaches(s.Thread) }), err
	})
}

// SetReviewer makes a run a reviewer, or a contributor again. No fork of it inherits that.
func (b Board) SetReviewer(run string, reviewer bool) (Seat, error) {
	return write(b, appointing, func(v *visit) (Seat, error) {
		seat, found, err := get[Seat](v, seats, run)
		if err != nil {
			return seat, err
		} else if !found {
			return seat, fmt.Errorf("%w: run %s has not come to the board", ErrNotFound, ShortID(run))
		}
		seat.Reviewer = reviewer
		return seat, v.put(seats, run, seat)
	})
}

func (b Board) enter(arrival Arrival) error {
	seated, err := peek(b, func(v *visit) (bool, error) { return v.seat.Run != "", nil })
	if err != nil || seated {
		return err
	}
	forebears := b.forebears(arrival)
	_, err = transact(b, true, func(v *visit) (struct{}, error) {
		if v.seat.Run != "" { // another call came first
			return struct{}{}, nil
		}
		return struct{}{}, v.sit(Seat{Arrival: arrival}, forebears)
	})
	return err
}

// forebears returns the run's cause, and the parents of both as far back as the store has them.
func (b Board) forebears(arrival Arrival) (ids []string) {
	for _, id := range []string{arrival.Run, arrival.CausedBy} {
		for id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
			run, _ := b.store.Find(id) // one that was deleted ends the line
			id = run.Parent
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == arrival.Run })
}

func (v *visit) sit(seat Seat, forebears []string) (err error) {
	seat.Origins = append([]string{}, forebears...)
	for _, id := range forebears {
		theirs, _, err := get[Seat](v, seats, id)
		if err != nil {
			return err
		}
		seat.Origins = append(seat.Origins, theirs.Origins...)
	}
	slices.Sort(seat.Origins)
	seat.Origins = slices.Compact(seat.Origins)
	if seat.Heard, err = v.lastSeq(); err != nil {
		return err
	}
	return v.put(seats, seat.Run, seat)
}
