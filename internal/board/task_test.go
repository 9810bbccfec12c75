package board_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/board"
)

func TestReadingMakesNoTables(t *testing.T) {
	p := newProject(t)
	if len(must(p.person.Tasks()))+len(must(p.worker.Since(0)))+len(must(p.worker.Startable(1))) > 0 || p.store.HasTables("board") {
		t.Error("an unused board is not empty")
	}
	p.wantError(board.ErrNotFound, "find", fault(p.person.Task("x")))
}

func TestTheQueueKeepsToDependenciesAndLimits(t *testing.T) {
	p := newProject(t)
	must(p.person.AddThread(board.Thread{Title: "narrow", Limit: 1}))
	for _, d := range []board.Draft{{Title: "a", Thread: "narrow"}, {Title: "b", Thread: "narrow"}, {Title: "c", After: []string{"a"}}, {Title: "d"}, {Title: "e"}} {
		must(p.person.Queue(p.add(d), board.Recipe{}))
	}
	want := func(limit int, titles ...string) {
		t.Helper()
		if ready := must(p.worker.Startable(limit)); !slices.EqualFunc(ready, titles, func(t board.Task, title string) bool { return t.Title == title }) {
			t.Errorf("with a limit of %d, %v may start; want %v", limit, ready, titles)
		}
	}
	want(2, "a", "d")
	p.wantError(board.ErrState, "out of turn", fault(p.worker.Start("c", 9)))
	must(p.worker.Start("a", 2))
	want(2, "d")
	must(p.worker.Finish("a", 1, "", ""))
	want(9, "b", "d", "e")
	must(p.person.Accept("a", 1))
	want(9, "b", "c", "d", "e")
	p.wantError(board.ErrInvalid, "a circle", fault(p.person.EditTask("a", func(d *board.Draft) { d.After = []string{"c"} })))
}

func TestACommentReachesTheAgentThatClaimed(t *testing.T) {
	p := newProject(t)
	id, agent := p.add(board.Draft{Title: "task"}), p.agent(board.Arrival{})
	must(agent.Claim(id))
	must(agent.Report(id, "first"))
	must(p.person.SendBack(id, "add a test"))
	if inbox := must(agent.Inbox()); len(inbox) != 1 || inbox[0].Text != "add a test" || len(must(agent.Inbox())) != 0 {
		t.Errorf("its inbox was %v, and should have had the comment once", inbox)
	}
	must(agent.Report(id, "second"))
	p.wantError(board.ErrState, "accepting what was replaced", fault(p.person.Accept(id, 1)))
	must(p.person.Accept(id, 2))
}

func TestNoticesAreBounded(t *testing.T) {
	p := newProject(t)
	start, agent, sent := time.Now(), p.agent(board.Arrival{}), 0
	for sent < 1000 && agent.Notify("look") == nil {
		sent++
	}
	if got := len(must(p.person.Notices(start))); got != sent || sent == 0 || sent == 1000 {
		t.Errorf("%d notices were taken, and %d kept", sent, got)
	}
}

func TestNoOrderOfEventsMakesATaskDoneWithoutAPerson(t *testing.T) {
	p := newProject(t)
	thread := must(p.person.AddThread(board.Thread{Title: "checked", Reviewer: board.Recipe{Agent: "claude"}})).ID
	agent, reviewer := p.agent(board.Arrival{Thread: thread}), p.reviewer(board.Arrival{Thread: thread})
	rapid.Check(t, func(t *rapid.T) {
		id := p.add(board.Draft{Title: "task", Thread: thread})
		for range rapid.IntRange(1, 12).Draw(t, "steps") {
			before, n := must(p.person.Task(id)), rapid.IntRange(0, 3).Draw(t, "attempt")
			steps := []func() (board.Task, error){
				func() (board.Task, error) { return agent.Claim(id) },
				func() (board.Task, error) { return agent.Report(id, "done") },
				func() (board.Task, error) { return p.person.Queue(id, board.Recipe{}) },
				func() (board.Task, error) { return p.worker.Start(id, 100) },
				func() (board.Task, error) { return p.worker.Finish(id, n, "", "") },
				func() (board.Task, error) { return reviewer.Verify(id, true, "done") },
				func() (board.Task, error) { return p.person.SendBack(id, "again") },
				func() (board.Task, error) { return p.person.Cancel(id) },
				func() (board.Task, error) { return p.worker.Reopen(id, n, "lost") },
				func() (board.Task, error) { return p.worker.EndReview(id, n, "lost") },
			}
			_, err := steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")]()
			after := must(p.person.Task(id))
			switch {
			case err != nil && !errors.Is(err, board.ErrState) && !errors.Is(err, board.ErrRefused):
				t.Fatal(err)
			case err != nil && !after.Changed.Equal(before.Changed):
				t.Fatalf("%v, and yet the task changed", err)
			case after.State == board.Done, after.Queued && after.State != board.Open:
				t.Fatalf("the task became %+v", after)
			case after.State == board.Working && !after.Latest().Ended.IsZero():
				t.Fatalf("it is working on an attempt that has ended: %+v", after)
			}
		}
		_, _ = p.person.Cancel(id) // there may be nothing to cancel
		must(p.person.DeleteTask(id))
	})
}
