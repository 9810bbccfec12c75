package redact

import (
	"errors"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Copied is a temporary store that holds nothing but masked runs, under their
// own ids. Whatever reads only this cannot let a masked value out.
type Copied struct {
	Store  *store.Store
	Runs   []trace.Run // in the order that they were given
	Report Report
	// Mask masks a text from elsewhere with the same placeholders.
	Mask func(string) string

	folder *scratch.Folder
}

// Copy masks runs into a temporary store: their calls, their output without
// what was typed or piped in, and of their snapshots the files that changed.
// A run's parent is kept only if it comes earlier among runs. Close the result.
func Copy(st *store.Store, rules []config.Redaction, runs ...trace.Run) (_ *Copied, err error) {
	r, err := New(rules)
	for i := 0; i < len(runs) && err == nil; i++ {
		err = r.Study(st, runs[i])
	}
	c := &Copied{Mask: r.Text}
	if err == nil {
		c.folder, err = scratch.New("export")
	}
	if err != nil {
		return nil, err
	}
	if c.Store, err = store.Open(c.folder.Path); err != nil {
		return nil, errors.Join(err, c.folder.Close())
	}
	for _, run := range runs {
		if err := c.add(r, st, run); err != nil {
			return nil, errors.Join(fmt.Errorf("run %s: %w", run.ID, err), c.Close())
		}
	}
	c.Report = r.Report()
	c.Report.Spelled = []string{}
	return c, nil
}

// Close deletes the store.
func (c *Copied) Close() error { return errors.Join(c.Store.Close(), c.folder.Close()) }

func (c *Copied) add(r *Redactor, st *store.Store, run trace.Run) error {
	begun := trace.Run{ID: run.ID, Name: r.Text(run.Name), Kind: run.Kind, Started: run.Started}
	if slices.ContainsFunc(c.Runs, func(earlier trace.Run) bool { return earlier.ID == run.Parent }) {
		begun.Parent = run.Parent
	}
	w, err := c.Store.BeginCopy(begun)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := r.eachCall(st, run.ID, w.AddCall); err != nil {
		return err
	}
	if err := r.copyFiles(st, run.ID, w); err != nil {
		return err
	}
	if err := r.eachOutput(st, run.ID, (*store.Reader).Output, func(events []trace.Output) error { return addShown(w, events) }); err != nil {
		return err
	}
	events, err := r.Events(st, run.ID)
	if err == nil {
		err = c.Store.AddEvent(run.ID, events...)
	}
	if err != nil {
		return err
	}
	masked := r.Run(run)
	masked.Redactions = nil // a rule may spell out what it hides, and an export is not replayed
	if err := w.Update(masked); err != nil {
		return err
	}
	stored, err := c.Store.Find(run.ID)
	stored.Parent, stored.Imported = run.Parent, run.Imported
	c.Runs = append(c.Runs, stored)
	return err
}

// addShown stores output in batches of the size that a recording has.
func addShown(w *store.Writer, events []trace.Output) error {
	const batchSize = 128 << 10
	for len(events) > 0 {
		count := 0
		for size := 0; count < len(events) && size < batchSize; count++ {
			size += len(events[count].Data)
		}
		if err := w.AddOutput(events[:count]); err != nil {
			return err
		}
		events = events[count:]
	}
	return nil
}

func (r *Redactor) eachCall(st *store.Store, runID string, visit func(trace.Call, chunk.Request, chunk.Response) error) error {
	calls, err := st.Calls(runID)
	if err != nil {
		return err
	}
	reader, err := st.Read(runID)
	if err != nil {
		return err
	}
	defer reader.Close()
	for _, call := range calls {
		request, requestErr := reader.Request(call.N)
		response, responseErr := reader.Response(call.N)
		if err := errors.Join(requestErr, responseErr); err != nil {
			return fmt.Errorf("read call %d: %w", call.N, err)
		}
		if err := visit(r.Call(call, request, response)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Redactor) eachOutput(st *store.Store, runID string, read func(*store.Reader, func(trace.Output) error) error, emit func([]trace.Output) error) error {
	reader, err := st.Read(runID)
	if err != nil {
		return err
	}
	defer reader.Close()
	return r.Output(func(visit func(trace.Output) error) error { return read(reader, visit) }, emit)
}

func (r *Redactor) copyFiles(st *store.Store, runID string, w *store.Writer) error {
	album, err := snapshot.Open(st, runID)
	if err != nil {
		return err
	}
	defer album.Close()
	return album.CopyChanged(w, r.Path, func(path string, content []byte) []byte {
		_, masked := r.File(path, content)
		return masked
	})
}
