package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/ui"
)

func shell(w http.ResponseWriter, r *http.Request) error {
	return writeHTML(w, r, ui.Shell())
}

func (s *Server) runListPage(w http.ResponseWriter, r *http.Request) error {
	limit, err := wholeNumber("limit", cmp.Or(r.URL.Query().Get("limit"), "100"), 1)
	if err != nil {
		return err
	}
	runs, err := s.store.Runs(limit + 1) // one more tells whether there are older ones
	if err != nil {
		return err
	}
	return writeHTML(w, r, ui.RunList(runs, limit))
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
	return writeHTML(w, r, ui.RunPage(run, calls, s.terminals.actingOn(run.ID), replayDir))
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

func (s *Server) terminalPage(w http.ResponseWriter, r *http.Request) error {
	terminal, err := s.terminals.find(r.PathValue("terminal"))
	if err != nil {
		return err
	}
	// The state comes first: an action that has ended has stored all of its run.
	state := terminal.state()
	made, err := terminal.madeRun(s.store)
	if err != nil {
		return err
	}
	return writeHTML(w, r, ui.TerminalPage(state, made))
}

func (s *Server) runAndCalls(r *http.Request) (trace.Run, []trace.Call, error) {
	run, err := s.store.Find(r.PathValue("run"))
	if err != nil {
		return trace.Run{}, nil, err
	}
	calls, err := s.store.Calls(run.ID)
	return run, calls, err
}

func wholeNumber(name, text string, least int) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(n) < least {
		return 0, fmt.Errorf("%w: %s must be a whole number from %d", errBadRequest, name, least)
	}
	return int(n), nil
}
