package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/internal/workflow"
)

// BoardSide is the column beside every page of the board, and what its forms choose from.
type BoardSide struct {
	Threads []board.Thread
	Tasks   []board.Task
	Notes   int

	Agents    []action.Agent
	Workflows []workflow.Entry
}

// thread is the zero Thread for what belongs to the whole project.
func (side BoardSide) thread(id string) board.Thread {
	if i := slices.IndexFunc(side.Threads, func(t board.Thread) bool { return t.ID == id }); i >= 0 {
		return side.Threads[i]
	}
	return board.Thread{}
}

func (side BoardSide) threadTitle(id string) string {
	return oneLine(cmp.Or(side.thread(id).Title, "Tasks"))
}

func (side BoardSide) tasksWhere(keep func(board.Task) bool) []board.Task {
	return slices.DeleteFunc(slices.Clone(side.Tasks), func(t board.Task) bool { return !keep(t) })
}

func (side BoardSide) tasksOf(thread string) []board.Task {
	return side.tasksWhere(func(t board.Task) bool { return t.Thread == thread })
}

// A taskGroup is the tasks under one heading of the board.
type taskGroup struct {
	id, title string
	tone      tone
	tasks     []board.Task
}

// taskGroups puts first what needs the person, and leaves out the groups that are empty.
func taskGroups(tasks []board.Task) []taskGroup {
	groups := []taskGroup{
		{id: string(board.AwaitingAcceptance), title: "Awaiting acceptance", tone: warn},
		{id: string(board.Failed), title: "Failed", tone: bad},
		{id: string(board.InReview), title: "In review", tone: live},
		{id: string(board.Working), title: "Working", tone: live},
		{id: "queued", title: "Queued", tone: quiet},
		{id: string(board.Open), title: "Open", tone: quiet},
		{id: string(board.Done), title: "Done", tone: good},
	}
	for i, group := range groups {
		for _, t := range tasks {
			if groupOf(t) == group.id {
				groups[i].tasks = append(groups[i].tasks, t)
			}
		}
	}
	slices.SortStableFunc(groups[len(groups)-1].tasks, func(a, b board.Task) int { return b.Changed.Compare(a.Changed) })
	return slices.DeleteFunc(groups, func(g taskGroup) bool { return len(g.tasks) == 0 })
}

func groupOf(t board.Task) string {
	if t.Queued {
		return "queued"
	}
	return string(t.State)
}

func countIn(tasks []board.Task, states ...board.State) (n int) {
	for _, t := range tasks {
		if slices.Contains(states, t.State) {
			n++
		}
	}
	return n
}

// RecipeChoice is how a form names a recipe's agent, or its command.
func RecipeChoice(r board.Recipe) string { return cmp.Or(view.Command(r.Command), r.Agent) }

func recipeWords(r board.Recipe) string {
	return oneLine(strings.Trim(RecipeChoice(r)+" · "+r.Workflow, " ·"))
}

// doer says what runs a task, if that has been chosen.
func (side BoardSide) doer(t board.Task) string {
	if t.Latest().Claimed && t.State != board.Open {
		return "claimed"
	}
	t.Recipe.Agent = cmp.Or(t.Recipe.Agent, side.thread(t.Thread).Agent)
	return recipeWords(t.Recipe)
}

// verdict has no words if the attempt has no reviewer.
func verdict(a board.Attempt) (tone, string) {
	switch {
	case a.Review == nil:
		return quiet, ""
	case a.Review.Passed == nil:
		return quiet, a.Review.Verdict()
	case *a.Review.Passed:
		return good, a.Review.Verdict()
	}
	return bad, a.Review.Verdict()
}

// deed completes a sentence that starts with who made the entry.
func deed(e board.Entry) string {
	return cmp.Or(map[board.EntryKind]string{
		board.Commented: "commented", board.Reported: "reported", board.Finished: "handed it in", board.Stopped: "saw it fail",
		board.Faulted: "found faults", board.Unreviewed: "got no verdict", board.SentBack: "sent it back", board.Linked: "linked a pull request",
		board.Proposed: "proposed to delete it",
	}[e.Kind], string(e.Kind)+" it")
}

// usualDoer names the choice of leaving a task's agent as it is.
func (side BoardSide) usualDoer(t board.Task) string {
	t.Attempts = nil
	if doer := side.doer(t); doer != "" {
		return "As set: " + doer
	}
	return "The default"
}
