package server

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/schedule"
	"github.com/playhead/playhead/ui"
)

func (s *Server) noteRoutes(r router) {
	r.page("/board/notes", s.boardPage(s.noteList))
	r.page("/board/notes/{note}", s.boardPage(s.notePage))
	s.form(r, "/notes", s.addNote)
	s.form(r, "/notes/{note}", s.editNote)
	s.form(r, "/notes/{note}/restore", s.restoreNote)
	s.form(r, "/notes/{note}/delete", func(r *http.Request) (string, error) {
		return "/board/notes", schedule.DeleteNote(s.store, r.PathValue("note"))
	})
	s.form(r, "/notes/{note}/schedule", s.scheduleNote)
	s.form(r, "/schedules/{schedule}/delete", func(r *http.Request) (string, error) {
		return "", schedule.Remove(s.store, r.PathValue("schedule"))
	})
}

func (s *Server) noteList(_ *http.Request, side ui.BoardSide) (templ.Component, error) {
	notes, err := note.In(s.store).List()
	return ui.NoteList(side, notes), err
}

func (s *Server) notePage(r *http.Request, side ui.BoardSide) (_ templ.Component, err error) {
	shelf, page := note.In(s.store), ui.Notebook{Editing: r.URL.Query().Has("edit")}
	if page.Note, err = shelf.Find(r.PathValue("note")); err != nil {
		return nil, err
	}
	if page.Viewed, err = optionalNumber(r, "version"); err != nil {
		return nil, err
	}
	if _, err := shelf.Get(page.ID, page.Viewed); err != nil {
		return nil, err
	}
	history, err := shelf.History(page.ID)
	if err != nil {
		return nil, err
	}
	page.Changes, page.Recipients = note.Changes(history), schedule.Recipients(s.store, s.terminals.List())
	page.Schedules, err = schedule.List(s.store)
	page.Schedules = slices.DeleteFunc(page.Schedules, func(s schedule.Schedule) bool { return s.Note != page.ID })
	return ui.NotePage(side, page), err
}

func (s *Server) addNote(r *http.Request) (_ string, err error) {
	var thread board.Thread
	if ref := r.PostFormValue("thread"); ref != "" {
		if thread, err = s.board().Thread(ref); err != nil {
			return "", err
		}
	}
	created, err := note.In(s.store).Create(note.Person(), thread.ID, r.PostFormValue("title"), r.PostFormValue("text"))
	return "/board/notes/" + created.ID, err
}

func (s *Server) editNote(r *http.Request) (string, error) {
	base, err := wholeNumber("base", r.PostFormValue("base"), 1)
	if err != nil {
		return "", err
	}
	edit := note.Edit{Base: base, Title: r.PostFormValue("title"), Text: r.PostFormValue("text")}
	edited, err := note.In(s.store).Edit(note.Person(), r.PathValue("note"), edit)
	return "/board/notes/" + edited.ID, err
}

func (s *Server) restoreNote(r *http.Request) (string, error) {
	version, err := wholeNumber("version", r.PostFormValue("version"), 1)
	if err != nil {
		return "", err
	}
	restored, err := note.In(s.store).Restore(note.Person(), r.PathValue("note"), version)
	return "/board/notes/" + restored.ID, err
}

// scheduleNote takes the version that the page showed for the one that the person has read.
func (s *Server) scheduleNote(r *http.Request) (string, error) {
	version, err := wholeNumber("version", r.PostFormValue("version"), 1)
	if err != nil {
		return "", err
	}
	n, err := note.In(s.store).Get(r.PathValue("note"), version)
	if err == nil {
		_, err = schedule.Add(s.store, n, schedule.Wish{Terminal: r.PostFormValue("terminal"), At: r.PostFormValue("at"), Every: r.PostFormValue("every")})
	}
	return "", err
}
