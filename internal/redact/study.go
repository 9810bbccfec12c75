package redact

import (
	"fmt"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Study reads a run before any of it is masked. It takes on the rules that the
// run carries, keeps clear of the placeholders that it has, and learns the
// secrets that are known by their surroundings in one place and bare in another.
// Of the run's files it reads those that changed, and any others that go along.
func (r *Redactor) Study(st *store.Store, run trace.Run, others ...snapshot.Entry) error {
	if err := r.adopt(run.Redactions); err != nil {
		return fmt.Errorf("run %s: %w", run.ID, err)
	}
	student := &Redactor{elements: map[elementID]*element{}}
	for _, p := range r.patterns {
		if p.tells() {
			student.patterns = append(student.patterns, p)
		}
	}
	if len(student.patterns) == 0 && len(run.Redactions) == 0 {
		return nil
	}
	err := student.eachCall(st, run.ID, func(trace.Call, chunk.Request, chunk.Response) error { return nil })
	if err == nil {
		err = student.eachOutput(st, run.ID, (*store.Reader).InputAndOutput, func([]trace.Output) error { return nil })
	}
	if err == nil {
		err = student.readFiles(st, run.ID, others)
	}
	if err == nil {
		_, err = student.Events(st, run.ID)
	}
	student.Run(run)
	for _, v := range student.told.values {
		r.told.add(v.text, v.pattern)
	}
	for placeholder := range student.names.taken {
		r.names.reserve(placeholder)
	}
	clear(r.elements)
	return err
}

func (r *Redactor) readFiles(st *store.Store, runID string, others []snapshot.Entry) error {
	album, err := snapshot.Open(st, runID)
	if err != nil {
		return err
	}
	defer album.Close()
	changed, err := album.ChangedVersions()
	if err != nil {
		return err
	}
	read := map[chunk.Sum]bool{}
	for _, file := range append(changed, others...) {
		if file.Kind != snapshot.File || read[file.Sum] {
			continue
		}
		content, err := album.Content(file)
		if err != nil {
			return err
		}
		r.data(content, place{})
		read[file.Sum] = true
	}
	return nil
}
