package runner

import (
	"os"

	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/trace"
)

// chooseFiles says what the run's snapshots are of, in r.files and in its record.
func (r *run) chooseFiles() {
	if s := r.stage; s != nil {
		r.record.Files, r.files, r.recordedFiles = trace.Files{Root: s.Root, Missing: s.NoFiles}, s.Files, s.Recorded
		return
	}
	source, err := snapshot.SourceAt(r.workDir, r.launch.Own)
	if err != nil {
		r.record.Files.Missing = err.Error()
		return
	}
	r.record.Files.Root, r.files = source.Dir, &source
}

func (r *run) camera(secrets *secret.Set) tape.Files {
	if r.files == nil {
		return tape.Files{}
	}
	source := *r.files
	source.HoldsSecret, source.Outputs = secrets.In, []*os.File{os.Stdout, os.Stderr, r.streams[1]}
	// A tool's changes are made from outside the sandbox, which would guard some of the person's files.
	untouchable := r.Recording != nil && r.Recording.Imported && (r.InPlace || r.borrowed)
	return tape.Files{Camera: snapshot.NewCamera(r.Store, source), Recorded: r.recordedFiles, Untouchable: untouchable}
}

// takeFirstSnapshot keeps the person informed, as nothing else is on the screen yet.
func takeFirstSnapshot(recorder *tape.Recorder) {
	progress := termout.StartProgress("reading the project's files; later runs read only the changes")
	missing := recorder.Start()
	progress.Stop()
	if missing != "" {
		sayNow("recording without files, since " + missing)
	}
}
