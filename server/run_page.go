package server

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/ui"
)

func (s *Server) runPageRoutes(r router) {
	r.page("/runs/{run}", s.runPage)
	r.api.Handle("GET /api/fragments/runs/{run}/steps/{section}", s.section(ui.Section.Steps))
	r.api.Handle("GET /api/fragments/runs/{run}/conversation/{section}", s.section(ui.Section.Conversation))
}

func (s *Server) runPage(w http.ResponseWriter, r *http.Request) error {
	run, calls, err := s.runAndCalls(r)
	if err != nil {
		return err
	}
	// The question before a replay names the folder that the replay itself will choose.
	var replayDir string
	if spec, err := runner.ForReplay(runner.Spec{}, run, s.dir); err == nil {
		replayDir = spec.Dir
	}
	return writeHTML(w, r, ui.RunPage(run, calls, nil, replayDir))
}

// section serves one section of a run's calls, as draw shows them.
func (s *Server) section(draw func(ui.Section, trace.Run, []view.Step) templ.Component) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		index, err := wholeNumber("section", r.PathValue("section"), 0)
		if err != nil {
			return err
		}
		run, calls, err := s.runAndCalls(r)
		if err != nil {
			return err
		}
		section := ui.Section(index)
		steps, err := view.Steps(s.store, run, section.Calls(calls))
		if err != nil {
			return err
		}
		return writeHTML(w, r, draw(section, run, steps))
	}
}

func (s *Server) runAndCalls(r *http.Request) (trace.Run, []trace.Call, error) {
	run, err := s.store.Find(r.PathValue("run"))
	if err != nil {
		return trace.Run{}, nil, err
	}
	calls, err := s.store.Calls(run.ID)
	return run, calls, err
}
