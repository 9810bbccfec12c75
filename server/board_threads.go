package server

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/ui"
)

const maxNotices = 8

func (s *Server) threadRoutes(r router) {
	r.page("/board/threads/{thread}", s.boardPage(s.threadPage))
	s.personForm(r, "/threads", addThread)
	s.personForm(r, "/threads/{thread}", editThread)
	s.personForm(r, "/threads/{thread}/plan", editPlan)
	s.personForm(r, "/seats/{run}", func(b board.Board, r *http.Request) (string, error) {
		_, err := b.SetReviewer(r.PathValue("run"), r.PostFormValue("reviewer") == "yes")
		return "", err
	})
}

func (s *Server) threadPage(r *http.Request, side ui.BoardSide) (_ templ.Component, err error) {
	page := ui.Thread{EditingPlan: r.URL.Query().Has("plan"), EveryDone: r.URL.Query().Has("done")}
	if page.Thread, err = s.board().Thread(r.PathValue("thread")); err != nil {
		return nil, err
	}
	if page.Company, err = s.company(page.ID); err != nil {
		return nil, err
	}
	if page.Holdings, err = s.project().Holdings(page.ID, s.terminals.List()); err != nil {
		return nil, err
	}
	return ui.ThreadPage(side, page), nil
}

// company is that of a thread, or for "" of the whole board.
func (s *Server) company(thread string) (c ui.Company, err error) {
	if c.Seats, err = s.board().Seats(); err != nil {
		return c, err
	}
	live, elsewhere := s.store.LiveIDs(), func(other string) bool { return thread != "" && other != thread }
	c.Seats = slices.DeleteFunc(c.Seats, func(seat board.Seat) bool { return elsewhere(seat.Thread) || !slices.Contains(live, seat.Run) })
	c.Notices, err = s.board().Notices(time.Now().Add(-board.NoticeLife))
	c.Notices = slices.DeleteFunc(c.Notices, func(e board.Entry) bool { return elsewhere(e.Thread) })
	slices.Reverse(c.Notices)
	c.Notices = c.Notices[:min(len(c.Notices), maxNotices)]
	return c, err
}

func addThread(b board.Board, r *http.Request) (string, error) {
	fill, err := threadFields(r)
	if err != nil {
		return "", err
	}
	var thread board.Thread
	fill(&thread)
	thread, err = b.AddThread(thread)
	return "/board/threads/" + thread.ID, err
}

func editThread(b board.Board, r *http.Request) (string, error) {
	fill, err := threadFields(r)
	if err == nil {
		_, err = b.EditThread(r.PathValue("thread"), fill)
	}
	return "", err
}

func threadFields(r *http.Request) (fill func(*board.Thread), err error) {
	var limit int
	if text := r.PostFormValue("limit"); text != "" {
		limit, err = wholeNumber("limit", text, 1)
	}
	return func(t *board.Thread) {
		t.Title, t.Objective, t.Agent, t.Limit = r.PostFormValue("title"), typedText(r, "objective"), r.PostFormValue("agent"), limit
		t.Reviewer = chosenRecipe(r.PostFormValue("reviewer"), t.Reviewer.Workflow, t.Reviewer)
	}, err
}

// chosenRecipe is an agent's name, unless the form has left the old recipe's command chosen.
func chosenRecipe(choice, workflow string, old board.Recipe) board.Recipe {
	if len(old.Command) > 0 && choice == ui.RecipeChoice(old) {
		return old
	}
	return board.Recipe{Agent: choice, Workflow: workflow}
}

// editPlan keeps what an agent has changed since the editor was opened.
func editPlan(b board.Board, r *http.Request) (string, error) {
	thread, err := b.Thread(r.PathValue("thread"))
	if err != nil {
		return "", err
	}
	yours, theirs := diff.Version{Label: "yours", Text: typedText(r, "plan")}, diff.Version{Label: "meanwhile", Text: thread.Plan}
	merged, _ := diff.Merge(typedText(r, "base"), yours, theirs) // a conflict is marked in the text
	_, err = b.SetPlan(thread.ID, merged)
	return "/board/threads/" + thread.ID, err
}

// typedText undoes what a browser may do to the ends of lines.
func typedText(r *http.Request, field string) string {
	return strings.ReplaceAll(r.PostFormValue(field), "\r\n", "\n")
}
