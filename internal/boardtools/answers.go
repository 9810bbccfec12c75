package boardtools

import (
	"slices"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/note"
)

// A model pays for every word of these, so they have short ids and leave out what is empty.

type overview struct {
	Role      string    `json:"your_role"`
	Task      string    `json:"you_were_started_for,omitempty"`
	Thread    string    `json:"thread,omitempty"`
	Objective string    `json:"objective,omitempty"`
	Plan      string    `json:"plan,omitempty"`
	Tasks     []summary `json:"tasks"`
}

func overviewOf(b board.Board) (overview, error) {
	seat, err := b.Seat()
	if err != nil {
		return overview{}, err
	}
	o := overview{Role: "contributor", Task: board.ShortID(seat.Task)}
	if seat.Reviewer {
		o.Role = "reviewer"
	}
	threads, err := b.Threads()
	if err != nil {
		return o, err
	}
	if i := slices.IndexFunc(threads, func(t board.Thread) bool { return t.ID == seat.Thread }); i >= 0 {
		o.Thread, o.Objective, o.Plan = threads[i].Title, threads[i].Objective, threads[i].Plan
	}
	tasks, err := b.Tasks()
	o.Tasks = each(tasks, summaryOf)
	return o, err
}

type summary struct {
	ID       string      `json:"id"`
	Title    string      `json:"title"`
	State    board.State `json:"state"`
	Queued   bool        `json:"queued,omitempty"`
	After    []string    `json:"after,omitempty"`
	Proposed bool        `json:"deletion_proposed,omitempty"`
}

func summaryOf(t board.Task) summary {
	return summary{board.ShortID(t.ID), t.Title, t.State, t.Queued, each(t.After, board.ShortID), t.Proposal != nil}
}

func summed(t board.Task, err error) (any, error) { return summaryOf(t), err }

type detail struct {
	summary
	Description string  `json:"description,omitempty"`
	Branch      string  `json:"branch,omitempty"`
	Base        string  `json:"base_commit,omitempty"`
	Report      string  `json:"report,omitempty"`
	History     []event `json:"history"`
}

func detailOf(b board.Board, ref string) (detail, error) {
	t, err := b.Task(ref)
	if err != nil {
		return detail{}, err
	}
	history, err := b.History(t.ID)
	return detail{summaryOf(t), t.Description, t.Branch, t.Base, t.Latest().Report, eventsOf(history)}, err
}

type event struct {
	Task string          `json:"task"`
	Kind board.EntryKind `json:"what"`
	By   string          `json:"by"`
	Text string          `json:"text,omitempty"`
}

func eventsOf(entries []board.Entry) []event {
	return each(entries, func(e board.Entry) event { return event{board.ShortID(e.Task), e.Kind, e.By.String(), e.Text} })
}

type page struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Version  int    `json:"version"`
	By       string `json:"by"`
	Conflict bool   `json:"has_conflict_markers,omitempty"`
	Text     string `json:"text,omitempty"`
}

func headOf(n note.Note) page {
	return page{ID: n.ShortID(), Title: n.Title, Version: n.N, By: n.Author.String(), Conflict: n.Conflict}
}

func wholeOf(n note.Note) page {
	p := headOf(n)
	p.Text = n.Text
	return p
}

// saved gives the text back only if it is not what the agent wrote.
func saved(n note.Note, err error) (any, error) {
	if n.Merged() {
		return wholeOf(n), err
	}
	return headOf(n), err
}

func each[T, U any](all []T, convert func(T) U) []U {
	converted := []U{}
	for _, one := range all {
		converted = append(converted, convert(one))
	}
	return converted
}
