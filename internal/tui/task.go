package tui

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/taskdiff"
)

// showTask stays with the attempt that is the newest now, so that no other can be accepted from it.
func (a *app) showTask(t board.Task) {
	attempt, reader := t.Latest(), taskdiff.In(a.store, project.Root(a.dir))
	page := newPager(a, dotted("Task "+board.ShortID(t.ID), t.Title), func() (_ document, err error) {
		var work taskdiff.Work
		if attempt.N > 0 {
			work, err = reader.Read(a.ctx, t, taskdiff.Span{Through: attempt.N})
		}
		return taskDocument(t, work), err
	})
	if t.CanBeAccepted() {
		page.own = append(page.own, a.offerOnTask("a", "accept", action.AcceptTask, t, action.Fields{Attempt: action.Scalar(strconv.Itoa(attempt.N))}))
	}
	if t.CanBeSentBack() {
		page.own = append(page.own, key{"b", "send back", "Send the task back, with what is to change", func() { a.askWhatToChange(t) }})
	}
	if run, err := a.store.Find(attempt.Run()); attempt.Run() != "" && err == nil {
		page.own = append(page.own, key{"s", "steps", "Show the steps of the attempt's run", func() { a.push(newStepList(a, run, 0)) }})
	}
	a.push(page)
}

func taskDocument(t board.Task, work taskdiff.Work) document {
	attempt := t.Latest()
	parts := [][2]string{{"Description", t.Description}, {"Problem", attempt.Problem}, {"The agent's report", attempt.Report}}
	if review := attempt.Review; review != nil {
		parts = append(parts, [2]string{"The reviewer: " + review.Verdict(), review.Text + "\n"})
	}
	return func(width int) []line {
		rows := []line{join(spaces(1), taskState(t), faint.of("  "+t.Branch))}
		for _, part := range parts {
			if part[1] != "" {
				rows = slices.Concat(rows, []line{nil, heading.of(" " + part[0])}, plain.wrap(part[1], gutter+1, width))
			}
		}
		if attempt.N == 0 {
			return rows
		}
		rows = append(rows, nil, heading.of(fmt.Sprint(" Changes, as attempt ", attempt.N, " left them")))
		return append(rows, filesDocument(work.Files, "No file has changed.")(width)...)
	}
}

func (a *app) askWhatToChange(t board.Task) {
	say := textField("Say", "what is to change", "")
	a.push(&form{name: "Send back: " + t.Title, about: action.TaskQuestion(action.SendBack, t), fields: []*field{say}, verb: "send back", submit: func() {
		a.doOnTask(action.SendBack, t, action.Fields{Say: say.value()})
	}})
}

// offerOnTask binds keys to an action on a task, which asks first.
func (a *app) offerOnTask(keys, label, name string, t board.Task, fields action.Fields) key {
	return key{keys, label, action.Title(name) + " the task", func() {
		question := newPager(a, action.Title(name)+": "+t.Title, nil)
		question.show(func(width int) []line { return message(action.TaskQuestion(name, t), width) })
		question.own = []key{{"y Y", "yes", "Go ahead", func() { a.doOnTask(name, t, fields) }}, {"n N", "no", "Do nothing", a.back}}
		a.push(question)
	}}
}

// doOnTask goes back to the list once the action has succeeded. After a failure a form stays, with what was typed.
func (a *app) doOnTask(name string, t board.Task, fields action.Fields) {
	fields.Task, fields.Confirm = t.ID, "yes"
	planned, err := action.Plan(a.store, name, fields)
	if a.fail(err) || a.fail(planned.Do(a.ctx, a.dir)) {
		return
	}
	for _, isList := a.top().(*taskList); !isList; _, isList = a.top().(*taskList) {
		a.back()
	}
	a.tell("Done: " + commandLine(planned))
}
