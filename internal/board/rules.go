package board

import (
	"fmt"
	"slices"
)

// A deed is something that not every kind of caller may do.
type deed struct {
	words string
	doers []CallerKind
}

func may(words string, doers ...CallerKind) deed { return deed{words, doers} }

// These, [visit.reaches] and [visit.mayVerify] are all of the board's rules.
var (
	reading    = may("read the board", Person, Agent, Sender, Worker)
	commenting = may("comment on a task", Person, Agent, Sender, Worker)
	adding     = may("add a task", Person, Agent, Sender)
	planning   = may("change a plan", Person, Agent)
	queueing   = may("start or cancel a task", Person, Sender)
	linking    = may("link a task to a pull request", Person, Sender, Worker)
	closing    = may("say that a pull request was merged", Sender)

	claiming  = may("claim a task", Agent)
	reporting = may("report on a task", Agent)
	verifying = may("verify a task", Agent)
	proposing = may("propose to delete a task", Agent)
	notifying = may("notify the person", Agent)
	listening = may("read an inbox", Agent)

	running = may("run a task", Worker)

	accepting  = may("accept a task, or send it back", Person)
	editing    = may("edit a task", Person)
	deleting   = may("delete a task", Person)
	organising = may("add, change or delete a thread", Person)
	appointing = may("make a reviewer", Person)
	sealing    = may("seal or unseal a terminal, or move it", Person)
)

func (d deed) check(by Caller) error {
	switch {
	case slices.Contains(d.doers, by.Kind):
		return nil
	case slices.Equal(d.doers, []CallerKind{Person}):
		return fmt.Errorf("%w: only a person can %s", ErrRefused, d.words)
	}
	return fmt.Errorf("%w: %s cannot %s", ErrRefused, by, d.words)
}

// reaches reports whether the caller may see what belongs to a thread. An agent has only its own.
func (v *visit) reaches(thread string) bool { return v.by.Kind != Agent || v.seat.Thread == thread }

// mayVerify keeps an agent from marking its own work, also by way of another run.
func (v *visit) mayVerify(t Task) error {
	for _, run := range t.involved() {
		switch {
		case run == v.seat.Run:
			return fmt.Errorf("%w: no agent verifies a task that it wrote, asked for or worked on", ErrRefused)
		case slices.Contains(v.seat.Origins, run):
			return fmt.Errorf("%w: this run goes back to run %s, which wrote, asked for or worked on the task", ErrRefused, ShortID(run))
		}
	}
	if !v.seat.Reviewer {
		return fmt.Errorf("%w: only a reviewer can verify a task, and only a person makes one", ErrRefused)
	}
	if v.seat.Task != "" && v.seat.Task != t.ID {
		return fmt.Errorf("%w: this run was started for another task", ErrRefused)
	}
	return nil
}
