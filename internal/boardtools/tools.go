package boardtools

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/note"
)

// tools lists all that an agent can ask of the board. A change to their words makes old recordings drift.
func tools() []tool { return slices.Concat(taskTools(), threadTools(), noteTools()) }

func taskTools() []tool {
	task := words("task", "the task's id, or its title")
	return []tool{{
		name: "read_board", about: "Read your role, your thread's objective and plan, and the list of its tasks.", reads: true,
		do: func(b board.Board, _ arguments) (any, error) { return overviewOf(b) },
	}, {
		name: "read_task", about: "Read a task in full, with its comments and reports.", takes: []parameter{task}, reads: true,
		do: func(b board.Board, a arguments) (any, error) { return detailOf(b, a.Task) },
	}, {
		name: "create_task", about: "Add an open task. Nothing starts it until a person queues it or an agent claims it.",
		takes: []parameter{
			words("title", "one line"),
			{"description", "string", "what is to be done, in Markdown", true},
			{"after", "array", "the ids of the tasks that must be done first", true},
		},
		do: func(b board.Board, a arguments) (any, error) {
			return summed(b.AddTask(board.Draft{Title: a.Title, Description: a.Description, After: a.After}))
		},
	}, {
		name: "claim_task", about: "Take an open task for yourself. Of several agents that try, one gets it.", takes: []parameter{task},
		do: func(b board.Board, a arguments) (any, error) { return summed(b.Claim(a.Task)) },
	}, {
		name: "comment", about: "Add a comment to a task.", takes: []parameter{task, words("text", "in Markdown")},
		do: func(b board.Board, a arguments) (any, error) { return summed(b.Comment(a.Task, a.Text)) },
	}, {
		name: "report", about: "Say that you have finished your task. It is done only when a person accepts it.",
		takes: []parameter{task, words("text", "what you did, how you checked it, and what is left")},
		do:    func(b board.Board, a arguments) (any, error) { return summed(b.Report(a.Task, a.Text)) },
	}, {
		name: "verify_task", about: "Give your verdict on another agent's work. Only for a run that a person has made a reviewer.",
		takes: []parameter{task, {"passed", "boolean", "whether the work does what the task asks", false}, words("text", "what you checked and found")},
		do:    func(b board.Board, a arguments) (any, error) { return summed(b.Verify(a.Task, a.Passed, a.Text)) },
	}, {
		name: "propose_deletion", about: "Ask the person to delete a task.", takes: []parameter{task, words("reason", "why it should go")},
		do: func(b board.Board, a arguments) (any, error) { return summed(b.ProposeDeletion(a.Task, a.Reason)) },
	}}
}

func threadTools() []tool {
	return []tool{{
		name: "set_plan", about: "Replace your thread's plan.", takes: []parameter{words("text", "the whole plan, in Markdown")},
		do: func(b board.Board, a arguments) (any, error) {
			seat, err := b.Seat()
			if err != nil {
				return nil, err
			} else if seat.Thread == "" {
				return nil, errors.New("this run is in no thread, so it has no plan; write a note")
			}
			_, err = b.SetPlan(seat.Thread, a.Text)
			return "The plan is saved.", err
		},
	}, {
		name: "check_inbox", about: "Take what others have said about your tasks since you last asked. Each message is given once.",
		do: func(b board.Board, _ arguments) (any, error) {
			entries, err := b.Inbox()
			return eventsOf(entries), err
		},
	}, {
		name: "notify", about: "Tell the person something that should not wait. You get no reply.", takes: []parameter{words("text", "a sentence or two")},
		do: func(b board.Board, a arguments) (any, error) { return "The notice is sent.", b.Notify(a.Text) },
	}}
}

func noteTools() []tool {
	which := words("note", "the note's id, or its title")
	return []tool{{
		name: "list_notes", about: "List the notes that you can read and write.", reads: true,
		do: func(b board.Board, _ arguments) (any, error) {
			notes, err := b.Notes()
			return each(notes, headOf), err
		},
	}, {
		name: "read_note", about: "Read a note, and its version.", takes: []parameter{which}, reads: true,
		do: func(b board.Board, a arguments) (any, error) {
			n, err := b.Note(a.Note)
			return wholeOf(n), err
		},
	}, {
		name: "create_note", about: "Add a note to your thread.", takes: []parameter{words("title", "one line"), words("text", "in Markdown")},
		do: func(b board.Board, a arguments) (any, error) { return saved(b.AddNote(a.Title, a.Text)) },
	}, {
		name: "edit_note", about: "Replace a note's text. What others have changed since you read it is kept too.",
		takes: []parameter{which, {"version", "integer", "the version that you read", false}, words("text", "the whole new text")},
		do: func(b board.Board, a arguments) (any, error) {
			if a.Version < 1 { // which would overwrite what it has not seen
				return nil, fmt.Errorf("there is no version %d: give the one that read_note gave", a.Version)
			}
			return saved(b.EditNote(a.Note, note.Edit{Base: a.Version, Text: a.Text}))
		},
	}, {
		name: "append_note", about: "Add lines at the end of a note.", takes: []parameter{which, words("text", "in Markdown")},
		do: func(b board.Board, a arguments) (any, error) { return saved(b.AppendNote(a.Note, a.Text)) },
	}}
}
