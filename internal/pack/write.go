package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// GoldensFolder is where a project keeps the packs that are its tests.
const GoldensFolder = "goldens"

// Options say what goes into a pack.
type Options struct {
	Scope    Scope
	Session  bool   // the agent's own session goes along
	Checkout string // a folder of the repository that has the run's first commit
	Rules    []config.Redaction
	// Revise may give a call another request. It can be nil.
	Revise func(call trace.Call, recorded chunk.Request) (chunk.Request, error)
}

// A Report says what a pack holds.
type Report struct {
	Run         string   `json:"run"`
	Path        string   `json:"path"`
	Calls       int      `json:"call_count"`
	Size        int64    `json:"bytes"` // as unpacked
	Scope       Scope    `json:"files"`
	Base        string   `json:"base_commit,omitempty"` // that a replay needs
	Files       int      `json:"file_count"`
	Uncommitted int      `json:"uncommitted_count"`
	Session     bool     `json:"session"`
	Unnameable  []string `json:"left_out,omitempty"` // files whose names a pack cannot hold

	Redaction redact.Report `json:"redaction"`
}

// A writer makes a pack in a folder of its own.
type writer struct {
	Options
	store    *store.Store
	run      trace.Run
	reader   *store.Reader
	album    *snapshot.Album
	dir      string
	redactor *redact.Redactor

	header runFile
	report Report
	err    error // the first failure to store a blob

	blobs, files map[string]bool
	listed       map[chunk.Sum]bool
	recent       []recentCall[chunk.Sum]
}

// Write exports a run to a folder, or to a zip if the path ends in .zip. The same
// run always gives the same bytes. It replaces an earlier pack and nothing else,
// and only with one that [Open] accepts.
func Write(ctx context.Context, st *store.Store, run trace.Run, path string, options Options) (report Report, err error) {
	switch {
	case run.Status == trace.Running:
		return report, fmt.Errorf("run %s is still being recorded: pack it once it has ended", run.ID)
	case run.Kind == trace.Saved:
		return report, fmt.Errorf("%s is what a restore saved, and no run", run.ID)
	case options.Scope == All && run.Files.ArePartial():
		if run, err = Rebuild(ctx, st, run, options.Checkout); err != nil {
			return report, err
		}
	}
	to, err := prepareDestination(path)
	if err != nil {
		return report, err
	}
	defer to.clear()
	w := &writer{
		Options: options, store: st, run: run, dir: to.draft(),
		blobs: map[string]bool{}, files: map[string]bool{}, listed: map[chunk.Sum]bool{},
	}
	if err := w.write(ctx); err != nil {
		return report, err
	}
	written, err := open(w.dir)
	if err != nil {
		return report, fmt.Errorf("run %s cannot be packed, since its pack would be refused: %w", run.ID, err)
	}
	report, report.Redaction = w.report, w.redactor.Report()
	report.Session = written.HasSession()
	report.Run, report.Path, report.Calls, report.Files = run.ID, path, w.header.CallCount, len(w.files)
	if report.Scope, report.Size = written.Scope(), written.files.total; report.Scope == Changed {
		report.Base = w.header.StartCommit
	}
	return report, errors.Join(written.Close(), to.install())
}

func (w *writer) write(ctx context.Context) (err error) {
	if err := os.MkdirAll(filepath.Join(w.dir, blobsName), 0o777); err != nil {
		return err
	}
	if w.redactor, err = redact.New(w.Rules); err != nil {
		return err
	}
	if w.album, err = snapshot.Open(w.store, w.run.ID); err != nil {
		return err
	}
	defer w.album.Close()
	files, err := w.chooseFiles(ctx)
	if err != nil {
		return err
	}
	if err := w.redactor.Study(w.store, w.run, files.atStart()...); err != nil {
		return err
	}
	if w.reader, err = w.store.Read(w.run.ID); err != nil {
		return err
	}
	defer w.reader.Close()
	if err := w.writeCalls(); err != nil {
		return err
	}
	if err := w.writeOutput(); err != nil {
		return err
	}
	w.writeFiles(files)
	if err := errors.Join(w.writeSessions(), w.writeEvents()); err != nil {
		return err
	}
	w.header.describe(w.redactor.Run(w.run))
	if err := w.header.check(); err != nil { // before JSON hides what is not UTF-8
		return fmt.Errorf("run %s cannot be packed: %w", w.run.ID, err)
	}
	text, err := encodeJSON(w.header, "  ")
	return cmp.Or(w.err, err, os.WriteFile(filepath.Join(w.dir, runName), text, 0o666))
}
