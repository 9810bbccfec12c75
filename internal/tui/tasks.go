package tui

import (
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
)

// taskOrder puts first what needs the person.
var taskOrder = []board.State{board.AwaitingAcceptance, board.Failed, board.InReview, board.Working, board.Open}

// loadTasks reads those that are not done. As with approvals, a failure is the screen's to report.
func (a *app) loadTasks() {
	if a.store == nil {
		return
	}
	every, _ := board.AsWorker(a.store).Tasks()
	a.tasks = slices.DeleteFunc(every, func(t board.Task) bool { return t.State == board.Done })
	slices.SortStableFunc(a.tasks, func(t, u board.Task) int { return slices.Index(taskOrder, t.State) - slices.Index(taskOrder, u.State) })
}

// taskRows go under the title of every screen but those of the tasks themselves.
func (a *app) taskRows() []line {
	waiting := slices.DeleteFunc(slices.Clone(a.tasks), func(t board.Task) bool { return t.State != board.AwaitingAcceptance })
	switch {
	case len(waiting) == 0 || a.showsTasks():
		return nil
	case len(waiting) == 1:
		return []line{warning.of(" A task awaits acceptance (T shows it): " + waiting[0].Title)}
	}
	return []line{warning.of(fmt.Sprintf(" %d tasks await acceptance (T shows them): %s", len(waiting), waiting[0].Title))}
}

func (a *app) showsTasks() bool {
	return slices.ContainsFunc(a.screens, func(s screen) bool { _, is := s.(*taskList); return is })
}

// A taskList is the tasks that are not done.
type taskList struct {
	app    *app
	tasks  []board.Task
	cursor cursor
}

// reload keeps the cursor on its task, wherever that has moved.
func (l *taskList) reload() {
	at := -1
	if len(l.tasks) > 0 {
		at = slices.IndexFunc(l.app.tasks, func(t board.Task) bool { return t.ID == l.tasks[l.cursor.at].ID })
	}
	l.tasks = l.app.tasks
	if l.cursor.resize(len(l.tasks)); at >= 0 {
		l.cursor.moveTo(at)
	}
}

func (l *taskList) title() (string, line) { return "Tasks", plain.of(l.cursor.place()) }

func (l *taskList) draw(width, height int) []line {
	if len(l.tasks) == 0 {
		return message("No task is unfinished. `playhead task add TITLE` adds one.", width)
	}
	return l.cursor.draw(width, height, func(i, _ int) line {
		t := l.tasks[i]
		return join(faint.of(board.ShortID(t.ID)+"  "), taskState(t).fit(21), plain.of(t.Title))
	})
}

func taskState(t board.Task) line {
	tones := map[board.State]style{board.AwaitingAcceptance: warning, board.Failed: bad, board.InReview: accent, board.Working: accent}
	return tones[t.State].of(t.Words())
}

func (l *taskList) keys() []key {
	if len(l.tasks) == 0 {
		return nil
	}
	t := l.tasks[l.cursor.at]
	keys := []key{{"enter right l", "open", "Read the task, and its work", func() { l.app.showTask(t) }}}
	switch {
	case t.IsPending():
		keys = append(keys, l.app.offerOnTask("x", "stop", action.CancelTask, t, action.Fields{}))
	case t.CanRun():
		keys = append(keys, l.app.offerOnTask("r", "run", action.RunTask, t, action.Fields{}))
	}
	return append(keys, l.cursor.keys()...)
}
