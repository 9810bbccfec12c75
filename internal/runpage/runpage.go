// Package runpage reads what a run's page shows, and draws it with package ui.
//
// The page is a [Run.Overview] and many small pieces, which its script asks for as
// the playhead moves. The dashboard serves them one at a time, and [WriteFile]
// puts them all into one file.
package runpage

import (
	"errors"
	"slices"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
	"github.com/playhead/playhead/ui"
)

// A Run is a run with its calls, in order, and the store that has the rest.
type Run struct {
	trace.Run
	Calls []trace.Call
	Store *store.Store
}

// Overview reads what the page shows before any step, which is little however long the run.
func (r Run) Overview(album *snapshot.Album) (o ui.RunOverview, err error) {
	o = ui.RunOverview{Run: r.Run, Changed: -1}
	if o.Length, err = view.Length(r.Store, r.Run, r.Calls); err != nil {
		return o, err
	}
	if o.Last, err = r.lastAnswer(); err != nil {
		return o, err
	}
	changes, stored, err := wholeChange(album)
	if err != nil {
		return o, err
	}
	if stored {
		o.Changed = len(changes)
	}
	if o.Events, err = view.Events(r.Store, r.Run, r.Calls); err != nil {
		return o, err
	}
	if o.Parent, err = r.parent(); err != nil {
		return o, err
	}
	o.Children, err = r.Store.Children(r.ID)
	return o, err
}

func (r Run) lastAnswer() (*view.Exchange, error) {
	for i, call := range slices.Backward(r.Calls) {
		if call.Role == trace.Main && call.Kind == trace.ModelCall {
			answers, err := view.Answers(r.Store, r.Run, r.Calls[i:i+1])
			if err != nil {
				return nil, err
			}
			return &answers[0], nil
		}
	}
	return nil, nil
}

func (r Run) parent() (*trace.Run, error) {
	if r.Parent == "" {
		return nil, nil
	}
	parent, err := r.Store.Find(r.Parent)
	if errors.Is(err, store.ErrNoRun) {
		return nil, nil // deleted
	}
	return &parent, err
}

// Rows draws the calls' rows in the list of steps, and a heading for each
// sub-agent whose first call is among firsts.
func (r Run) Rows(calls, firsts []trace.Call) (templ.Component, error) {
	answers, err := view.Answers(r.Store, r.Run, calls)
	if err != nil {
		return nil, err
	}
	subagents, err := view.Steps(r.Store, r.Run, firsts)
	return ui.StepRows(r.Run, answers, subagents), err
}

// Step draws what is new in call n.
func (r Run) Step(n int) (templ.Component, error) {
	exchange, err := view.ReadExchange(r.Store, r.Run, r.Calls, n)
	return ui.Step(r.Run, exchange), err
}

// Request draws a call's request as it passed.
func (r Run) Request(call trace.Call, indent bool) (templ.Component, error) {
	reader, err := r.Store.Read(r.ID)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	request, err := reader.Request(call.N)
	if err != nil {
		return nil, err
	}
	return ui.RawMessage(r.Run, call, "request", request.Header, request.Body.Bytes(), indent), nil
}

// Response draws a call's answer as it passed.
func (r Run) Response(call trace.Call, indent bool) (templ.Component, error) {
	reader, err := r.Store.Read(r.ID)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	response, err := reader.Response(call.N)
	return ui.RawMessage(r.Run, call, "response", response.Header, response.Body, indent), err
}

// Candidates draws the runs to compare with: the parent, children and siblings, then the newest.
func (r Run) Candidates() (templ.Component, error) {
	const mostRecent = 20
	relatives, err := r.Store.Children(r.ID)
	if err != nil {
		return nil, err
	}
	parent, err := r.parent()
	if err != nil {
		return nil, err
	}
	if parent != nil {
		siblings, err := r.Store.Children(parent.ID)
		if err != nil {
			return nil, err
		}
		relatives = slices.Concat([]trace.Run{*parent}, relatives, siblings)
	}
	recent, err := r.Store.Runs(mostRecent)
	seen := map[string]bool{r.ID: true}
	repeated := func(other trace.Run) bool {
		was := seen[other.ID]
		seen[other.ID] = true
		return was
	}
	relatives = slices.DeleteFunc(relatives, repeated)
	return ui.CompareCandidates(r.Run, relatives, slices.DeleteFunc(recent, repeated)), err
}
