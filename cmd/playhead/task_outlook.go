package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/termtext"
)

// An outlook is what it takes to say how a task stands.
type outlook struct {
	tasks     []board.Task
	threads   []board.Thread
	approvals []approval.Approval
}

// outlook says less of what it cannot read.
func (d desk) outlook() (o outlook) {
	o.tasks, _ = d.Tasks()
	o.threads, _ = d.Threads()
	o.approvals, _ = approval.Waiting(d.project.Store)
	return o
}

// threadTitle is empty for the whole project.
func (o outlook) threadTitle(id string) string {
	if i := slices.IndexFunc(o.threads, func(t board.Thread) bool { return t.ID == id }); i >= 0 {
		return termtext.Shorten(o.threads[i].Title, 24)
	}
	return board.ShortID(id)
}

func (o outlook) approvalsOf(t board.Task) []approval.Approval {
	return slices.DeleteFunc(slices.Clone(o.approvals), func(a approval.Approval) bool { return !slices.Contains(t.Runs(), a.Run) })
}

// state says how far a task has come, and what it waits for.
func (o outlook) state(t board.Task) string {
	switch first, attempt := t.WaitsFor(o.tasks), t.Latest(); {
	case t.State == board.Open && len(first) > 0:
		return t.Words() + ", until " + board.ShortID(first[0].ID) + " is done"
	case t.IsUnderWay() && len(o.approvalsOf(t)) > 0:
		return t.Words() + ", held for your approval"
	case t.State == board.Working && attempt.N > 1:
		return fmt.Sprintf("%s, attempt %d", t.Words(), attempt.N)
	case t.State == board.AwaitingAcceptance && attempt.Review != nil:
		return t.Words() + ", " + attempt.Review.Verdict()
	}
	return t.Words()
}

// news is a task's state as a sentence, with what the person can do next.
func (o outlook) news(t board.Task) string {
	id := board.ShortID(t.ID)
	lead := fmt.Sprintf("task %s (%s)", id, termtext.Shorten(t.Title, 40))
	switch t.State {
	case board.Failed:
		return fmt.Sprintf("%s has failed; `playhead task run %s` tries again, with the files as they are:\n%s", lead, id, t.Latest().Problem)
	case board.AwaitingAcceptance:
		return fmt.Sprintf("%s is %s. Next: `playhead task diff %s`, then `task accept` or `task send-back`", lead, o.state(t), id)
	case board.Working:
		return fmt.Sprintf("%s is %s; `playhead task watch %s` shows it", lead, o.state(t), id)
	}
	return lead + " is " + o.state(t)
}

// A narrator tells a person who waits for tasks of each change, question and notice, once.
type narrator struct {
	desk
	began time.Time
	told  map[string]string // by task, approval or notice
}

func (d desk) narrator() narrator { return narrator{d, time.Now(), map[string]string{}} }

func (n narrator) tell(tasks []board.Task) {
	o := n.outlook()
	notices, _ := n.Notices(n.began) // the board keeps them
	for _, a := range o.approvals {
		if a.Kind == "step" && a.Run == "" { // before a workflow's agent, no run tells whose it is
			n.sayOnce(a.ID, a.Notice())
		}
	}
	for _, t := range tasks {
		id := board.ShortID(t.ID)
		n.sayOnce(t.ID, outlook{tasks: o.tasks}.news(t)) // each approval gets a line of its own
		for _, a := range o.approvalsOf(t) {
			n.sayOnce(a.ID, fmt.Sprintf("task %s waits for `playhead approve %s`, or `deny`: %s", id, a.ID, termtext.Flatten(a.Text+" "+a.Detail, 200)))
		}
		for _, e := range notices {
			if slices.Contains(t.Runs(), e.By.Run) {
				n.sayOnce(fmt.Sprint("notice ", e.Seq), fmt.Sprintf("the agent of task %s says: %s", id, termtext.Flatten(e.Text, 200)))
			}
		}
	}
}

func (n narrator) sayOnce(subject, words string) {
	if n.told[subject] != words {
		n.told[subject] = words
		say("%s", words)
	}
}

func (d desk) printTaskTable(tasks []board.Task) error {
	o := d.outlook()
	rows := [][]string{{"TASK", "STATE", "THREAD", "CHANGED", "TITLE"}}
	for _, t := range tasks {
		if t.Proposal != nil {
			t.Title += " (an agent proposes to delete it)"
		}
		rows = append(rows, []string{board.ShortID(t.ID), o.state(t), cmp.Or(o.threadTitle(t.Thread), "-"), t.Changed.Format(time.DateTime), t.Title})
	}
	if i := slices.IndexFunc(tasks, func(t board.Task) bool { return t.Queued && len(t.WaitsFor(o.tasks)) == 0 }); i >= 0 {
		defer d.sayIfNobodyStarts(tasks[i])
	}
	return printTable(rows)
}
