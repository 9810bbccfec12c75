package server

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/task"
	"github.com/playhead/playhead/internal/taskdiff"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/ui"
)

// taskRoutes only write on the board. What runs or removes something is an action.
func (s *Server) taskRoutes(r router) {
	r.page("/board", s.boardPage(func(r *http.Request, side ui.BoardSide) (templ.Component, error) {
		company, err := s.company("")
		return ui.TaskBoard(side, company, r.URL.Query().Has("done")), err
	}))
	r.page("/board/tasks/{task}", s.boardPage(s.taskPage(s.showWork)))
	r.page("/board/tasks/{task}/git", s.boardPage(s.taskPage(func(r *http.Request, page *ui.Task) error {
		page.Git = new(s.checkout(r))
		return nil
	})))
	r.api.Handle("GET /api/board/waiting", handler(s.listWaiting))
	s.personForm(r, "/tasks", s.addTask)
	s.personForm(r, "/tasks/{task}", func(b board.Board, r *http.Request) (string, error) {
		_, err := b.EditTask(r.PathValue("task"), func(d *board.Draft) { fillTask(d, r) })
		return "", err
	})
	s.personForm(r, "/tasks/{task}/comment", func(b board.Board, r *http.Request) (string, error) {
		_, err := b.Comment(r.PathValue("task"), typedText(r, "text"))
		return "", err
	})
	s.personForm(r, "/tasks/{task}/keep", func(b board.Board, r *http.Request) (string, error) {
		_, err := b.Keep(r.PathValue("task"))
		return "", err
	})
}

// taskPage draws a task, once show has filled in the view that was asked for.
func (s *Server) taskPage(show func(*http.Request, *ui.Task) error) boardDrawer {
	return func(r *http.Request, side ui.BoardSide) (_ templ.Component, err error) {
		page := ui.Task{Recordings: map[string]trace.Run{}}
		if page.Task, err = s.board().Task(r.PathValue("task")); err != nil {
			return nil, err
		}
		if page.History, err = s.board().History(page.ID); err != nil {
			return nil, err
		}
		for _, id := range page.Runs() {
			if run := s.runIfAny(id); run != nil {
				page.Recordings[id] = *run
			}
		}
		if page.IsUnderWay() {
			if id, found := s.project().Terminal(page.Task); found {
				page.Terminal = id
			}
		}
		if err := show(r, &page); err != nil {
			return nil, err
		}
		return ui.TaskPage(side, page), nil
	}
}

func (s *Server) project() task.Project {
	return task.Project{Store: s.store, Root: project.Root(s.dir)}
}

func (s *Server) showWork(r *http.Request, page *ui.Task) (err error) {
	var span taskdiff.Span
	if span.After, err = optionalNumber(r, "since"); err != nil {
		return err
	}
	if span.Through, err = optionalNumber(r, "attempt"); err != nil {
		return err
	}
	if span.Through > len(page.Attempts) {
		return fmt.Errorf("%w: this task has no attempt %d", board.ErrNotFound, span.Through)
	}
	if span.Through = cmp.Or(span.Through, len(page.Attempts)); span.Through > 0 {
		page.Span = span
		page.Work, page.WorkProblem = s.work.Read(r.Context(), page.Task, span)
	}
	return nil
}

func (s *Server) addTask(b board.Board, r *http.Request) (string, error) {
	var draft board.Draft
	fillTask(&draft, r)
	added, err := b.AddTask(draft)
	if err != nil || r.PostFormValue("run") != "yes" {
		return "", err
	}
	planned, err := action.Plan(s.store, action.RunTask, action.Fields{Task: added.ID, Confirm: "yes"})
	if err == nil {
		err = planned.Do(r.Context(), s.dir)
	}
	if err != nil {
		return "", fmt.Errorf("%w, but not started: %w", errAdded, err)
	}
	return "", nil
}

func fillTask(d *board.Draft, r *http.Request) {
	d.Title, d.Description, d.Thread, d.After = r.PostFormValue("title"), typedText(r, "description"), r.PostFormValue("thread"), r.PostForm["after"]
	d.Recipe = chosenRecipe(r.PostFormValue("agent"), r.PostFormValue("workflow"), d.Recipe)
}

// listWaiting gives the top bar of every page the tasks that await acceptance, and agents' notices.
func (s *Server) listWaiting(w http.ResponseWriter, _ *http.Request) error {
	type waiter struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}
	tasks, err := s.board().Tasks()
	if err != nil {
		return err
	}
	slices.SortStableFunc(tasks, func(a, b board.Task) int { return a.Latest().Ended.Compare(b.Latest().Ended) })
	waiting := []waiter{}
	for _, t := range tasks {
		if t.State == board.AwaitingAcceptance {
			waiting = append(waiting, waiter{t.ID, t.Title})
		}
	}
	company, err := s.company("")
	if err != nil {
		return err
	}
	return writeJSON(w, map[string]any{"tasks": waiting, "notices": append([]board.Entry{}, company.Notices...)})
}
