package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/runpage"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/ui"
)

// A piece is something that static/js/run-source.js asks for: a component, or else JSON.
type piece func(*http.Request, runpage.Run) (any, error)

func (s *Server) runPageRoutes(r router) {
	runs := &openRuns{store: s.store}
	r.page("/runs/{run}", runs.serve(withAlbum(s.overview)))
	for path, read := range map[string]piece{
		"timeline":              timeline,
		"rows":                  rows,
		"output":                output,
		"candidates":            candidates,
		"download":              s.download,
		"changed":               withAlbum(changedSteps),
		"files":                 withAlbum(runFiles),
		"calls/{call}/files":    withAlbum(stepFiles),
		"calls/{call}/step":     step,
		"calls/{call}/request":  raw(runpage.Run.Request),
		"calls/{call}/response": raw(runpage.Run.Response),
	} {
		r.api.Handle("GET /api/fragments/runs/{run}/"+path, runs.serve(read))
	}
}

func (o *openRuns) serve(read piece) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		run, err := o.find(r.PathValue("run"))
		if err != nil {
			return err
		}
		value, err := read(r, run)
		if err != nil {
			return err
		}
		if component, ok := value.(templ.Component); ok {
			return writeHTML(w, r, component)
		}
		return writeJSON(w, value)
	}
}

func withAlbum(read func(*http.Request, runpage.Run, *snapshot.Album) (any, error)) piece {
	return func(r *http.Request, run runpage.Run) (any, error) {
		album, err := snapshot.Open(run.Store, run.ID)
		if err != nil {
			return nil, err
		}
		defer album.Close()
		return read(r, run, album)
	}
}

func (s *Server) overview(_ *http.Request, run runpage.Run, album *snapshot.Album) (any, error) {
	o, err := run.Overview(album)
	o.Terminal = s.terminalOf(run.ID)
	rules, _ := s.redactions() // a download says what is wrong with them
	o.Redacts = len(rules) > 0
	return ui.RunPage(o), err
}

func timeline(_ *http.Request, run runpage.Run) (any, error) { return view.NewTimeline(run.Calls), nil }

func candidates(_ *http.Request, run runpage.Run) (any, error) { return run.Candidates() }

// rows draws the rows of ?calls=1,2,3, and the headings of the sub-agents that start at ?groups=.
func rows(r *http.Request, run runpage.Run) (any, error) {
	calls, err := pickCalls(run, r.URL.Query().Get("calls"))
	if err != nil {
		return nil, err
	}
	firsts, err := pickCalls(run, r.URL.Query().Get("groups"))
	if err != nil {
		return nil, err
	}
	return run.Rows(calls, firsts)
}

func step(r *http.Request, run runpage.Run) (any, error) {
	call, err := pickCall(run, r.PathValue("call"))
	if err != nil {
		return nil, err
	}
	return run.Step(call.N)
}

func raw(draw func(runpage.Run, trace.Call, bool) (templ.Component, error)) piece {
	return func(r *http.Request, run runpage.Run) (any, error) {
		call, err := pickCall(run, r.PathValue("call"))
		if err != nil {
			return nil, err
		}
		return draw(run, call, r.URL.Query().Has("indent"))
	}
}

func changedSteps(_ *http.Request, run runpage.Run, album *snapshot.Album) (any, error) {
	return run.Changed(album)
}

func runFiles(_ *http.Request, run runpage.Run, album *snapshot.Album) (any, error) {
	return run.RunFiles(album)
}

func stepFiles(r *http.Request, run runpage.Run, album *snapshot.Album) (any, error) {
	call, err := pickCall(run, r.PathValue("call"))
	if err != nil {
		return nil, err
	}
	return run.StepFiles(album, call.N)
}

// output is what the agent printed after the place ?from=, as far as ?until= milliseconds.
func output(r *http.Request, run runpage.Run) (any, error) {
	const bits = 42 // a century of milliseconds, which still fits a Duration
	place, placeErr := strconv.ParseUint(cmp.Or(r.URL.Query().Get("from"), "0"), 10, bits)
	until, untilErr := strconv.ParseUint(cmp.Or(r.URL.Query().Get("until"), "0"), 10, bits)
	if placeErr != nil || untilErr != nil {
		return nil, fmt.Errorf("%w: from and until must be whole numbers", errBadRequest)
	}
	return view.ReadReel(run.Store, run.ID, int64(place), time.Duration(until)*time.Millisecond)
}
