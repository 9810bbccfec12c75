package tui

import (
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/trace"
)

// A question is an agent's, or its plan, of which a hook has told.
type question struct {
	run trace.Run
	trace.Event
}

// loadQuestions reads those whose agents have not gone on since. As with approvals, a failure is the screen's to report.
func (a *app) loadQuestions() {
	if a.questions = nil; a.store == nil {
		return
	}
	for _, id := range a.store.LiveIDs() {
		events, _ := a.store.Events(id)
		if events = slices.DeleteFunc(events, func(e trace.Event) bool { return !isQuestion(e.Kind) }); len(events) == 0 {
			continue
		}
		run, err := a.store.Find(id)
		calls, _ := a.store.Calls(id)
		last := question{run, events[len(events)-1]}
		if err == nil && !slices.ContainsFunc(calls, last.isAnsweredBy) {
			a.questions = append(a.questions, last)
		}
	}
	slices.SortFunc(a.questions, func(p, q question) int { return p.Time.Compare(q.Time) })
}

func isQuestion(kind trace.EventKind) bool {
	return kind == trace.QuestionEvent || kind == trace.PlanEvent
}

func (q question) isAnsweredBy(c trace.Call) bool {
	return c.Kind == trace.ModelCall && c.Role == trace.Main && q.run.Started.Add(c.Started).After(q.Time)
}

// questionRows go under the title of every screen.
func (a *app) questionRows() []line {
	if len(a.questions) == 0 {
		return nil
	}
	lead := fmt.Sprintf(" An agent has a %s (Q shows it): ", a.questions[0].Kind)
	if len(a.questions) > 1 {
		lead = fmt.Sprintf(" %d agents have questions (Q shows them): ", len(a.questions))
	}
	return []line{warning.of(lead + a.questions[0].Name)}
}

func (a *app) showQuestions() {
	asked, page := a.questions, newPager(a, "Answer in the agent's own terminal", nil)
	page.show(func(width int) (rows []line) {
		for _, q := range asked {
			rows = slices.Concat(rows, []line{nil, heading.of(" " + dotted("Run "+q.run.ID, q.run.AgentName(), q.run.Title))}, plain.wrap(q.Detail, gutter+1, width))
		}
		return rows
	})
	page.own = []key{{"Q", "", "", func() {}}}
	a.push(page)
}
