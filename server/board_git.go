package server

import (
	"context"
	"encoding/hex"
	"fmt"
	"net/http"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/gitpanel"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/ui"
)

func (s *Server) gitRoutes(r router) {
	r.page("/board/git", s.boardPage(func(r *http.Request, side ui.BoardSide) (templ.Component, error) {
		return ui.ProjectGit(side, s.checkout(r)), nil
	}))
	for _, under := range []string{"/git", "/tasks/{task}/git"} {
		s.form(r, under+"/stage", s.gitForm(withPath((*gitpanel.Panel).Stage)))
		s.form(r, under+"/unstage", s.gitForm(withPath((*gitpanel.Panel).Unstage)))
		s.form(r, under+"/commit", s.gitForm(func(panel *gitpanel.Panel, r *http.Request) error {
			return panel.Commit(r.Context(), r.PostFormValue("tree"), r.PostFormValue("message"))
		}))
		s.form(r, under+"/push", s.gitForm(func(panel *gitpanel.Panel, r *http.Request) error {
			return panel.Push(r.Context(), r.PostFormValue("ticket"))
		}))
	}
}

// checkout is the status of the checkout that a request is about.
func (s *Server) checkout(r *http.Request) (c ui.Checkout) {
	c.Problem = s.withPanel(r, func(panel *gitpanel.Panel, r *http.Request) (err error) {
		c.Folder = panel.Folder()
		c.Status, err = panel.Status(r.Context())
		return err
	})
	return c
}

type gitUse func(*gitpanel.Panel, *http.Request) error

// openPanel opens that of the task which a request names, or else the project's.
func (s *Server) openPanel(r *http.Request) (*gitpanel.Panel, error) {
	if r.PathValue("task") == "" {
		return gitpanel.Open(r.Context(), project.Root(s.dir))
	}
	task, err := s.board().Task(r.PathValue("task"))
	if err != nil {
		return nil, err
	}
	return s.work.Panel(r.Context(), task)
}

func (s *Server) withPanel(r *http.Request, use gitUse) error {
	panel, err := s.openPanel(r)
	if err != nil {
		return err
	}
	defer panel.Close()
	return use(panel, r)
}

func (s *Server) gitForm(use gitUse) formHandler {
	return func(r *http.Request) (string, error) { return "", s.withPanel(r, use) }
}

func withPath(use func(*gitpanel.Panel, context.Context, string) error) gitUse {
	return func(panel *gitpanel.Panel, r *http.Request) error {
		path, err := hex.DecodeString(r.PostFormValue("path"))
		if err != nil {
			return fmt.Errorf("%w: path must be in hexadecimal", errBadRequest)
		}
		return use(panel, r.Context(), string(path))
	}
}
