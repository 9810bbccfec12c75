package tui

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// runKeys act on a whole run.
func (a *app) runKeys(run trace.Run) []key {
	return []key{
		a.offer("r", action.Replay, " the run, offline", run, nil),
		{"c", "compare", action.Title(action.Compare) + " the run with another", func() {
			a.push(&runList{app: a, against: &run, wanted: run.Parent})
		}},
		{"D", "run's diff", "Show the files that the whole run changed", func() { a.showRunFiles(run) }},
		{"i", "info", "Show the run's command, folder, totals, findings and events", func() {
			a.push(newPager(a, "Run "+run.ID, func() (document, error) {
				events, err := view.Events(a.store, run, nil)
				return runFacts(run, events), err
			}))
		}},
		a.offer("x delete", action.Delete, " the run", run, nil),
	}
}

// callKeys act on a run at one of its calls.
func (a *app) callKeys(run trace.Run, call trace.Call) []key {
	keys := []key{
		a.offer("f", action.Fork, ": replay up to this call, and go live", run, &call),
		a.offer("R", action.Restore, " as they were when this call was made", run, &call),
	}
	if action.CanRewind(run) {
		keys = append(keys, a.offer("w", action.Rewind, ": restore this step's files, and resume the agent from it", run, &call))
	}
	return keys
}

// offer binds keys to an action of the list, at a call unless that is nil. It
// shows a form for the typed fields that the action takes, and then its question.
func (a *app) offer(keys, name, help string, run trace.Run, call *trace.Call) key {
	return key{keys, name, action.Title(name) + help, func() {
		var at trace.Call
		if call != nil {
			at = *call
		}
		if action.Takes(name, "say") && (at.Role != trace.Main || at.Kind != trace.ModelCall) {
			a.tell(fmt.Sprintf("A %s starts at a model call of the main agent, and this is none.", name))
			return
		}
		say, model := textField("Say", "words to add at this point, if any", ""), textField("Model", at.Model, "")
		command := textField("Command", "this run has none; no shell reads what you type", "")
		ask := &form{name: dotted(action.Title(name), "run "+run.ID), verb: "go on", submit: func() {
			a.confirm(name, run, at.N, action.Fields{Say: say.value(), Model: model.value(), Command: command.value()})
		}}
		if action.Takes(name, "say") {
			ask.fields, ask.name = append(ask.fields, say), dotted(ask.name, fmt.Sprintf("call %d", at.N))
		}
		if action.Takes(name, "model") {
			ask.fields, ask.about = append(ask.fields, model), "Leave Say and Model empty to ask the same model the same again."
		}
		if action.Takes(name, "command") && action.NeedsCommand(run) {
			ask.fields = append(ask.fields, command)
		}
		if len(ask.fields) == 0 {
			ask.submit()
		} else {
			a.push(ask)
		}
	}}
}

// confirm plans an action, and asks before it starts it. A form that has a
// mistake stays, with what was typed.
func (a *app) confirm(name string, run trace.Run, at int, fields action.Fields) {
	if fields.Run, fields.Confirm = run.ID, "yes"; at > 0 {
		fields.At = action.Scalar(strconv.Itoa(at))
	}
	planned, err := action.Plan(a.store, name, fields)
	if a.fail(err) {
		return
	}
	question := newPager(a, dotted(action.Title(name), run.Name, view.Subject(run)), nil)
	question.show(func(width int) []line {
		rows := append(message(action.Question(name, planned.Run, at), width), nil)
		return append(rows, accent.wrap(commandLine(planned), gutter, width)...)
	})
	question.own = []key{
		{"y Y", "yes", "Go ahead", func() {
			if run.Imported && !question.atEnd() { // a long command can hide its worst part
				a.tell("This run is imported: scroll to the end of this question first.")
				return
			}
			if slices.Contains(planned.Args, "--yes") && run.Imported {
				a.wantYes(planned)
			} else {
				a.leaveQuestion(planned)
			}
		}},
		{"n N", "no", "Do nothing", a.back},
	}
	a.push(question)
}

// wantYes has the word typed out, of which the key that led here was the first letter.
func (a *app) wantYes(planned action.Action) {
	answer := textField("Answer", "yes", "y")
	a.push(&form{
		name: "Type yes to start the imported command", about: action.Question(planned.Name, planned.Run, 0),
		fields: []*field{answer}, verb: "answer", submit: func() {
			if a.screens = a.screens[:len(a.screens)-1]; answer.value() == "yes" {
				a.leaveQuestion(planned)
			} else {
				a.tell("Nothing was started: only yes does that.")
			}
		},
	})
}

// leaveQuestion starts an action that has been agreed to.
func (a *app) leaveQuestion(planned action.Action) {
	a.screens = a.screens[:len(a.screens)-1]
	if _, isForm := a.top().(*form); isForm {
		a.back()
	}
	a.start(planned)
}

func commandLine(planned action.Action) string { return "$ playhead " + view.Command(planned.Args) }
