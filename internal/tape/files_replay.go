package tape

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
)

// keepInStep puts the files right for a call that the recording answers, and reports what differed.
func (r *Recorder) keepInStep(call trace.Call) {
	p := r.config.Playback
	if call.Role != trace.Main || call.Matched == 0 || p.forks() && (p.fork.AtDifference || !p.Offline()) {
		return
	}
	differed, err := r.film.putRight(p.album, call.N, call.Matched, func() bool { return p.inStep(call.Matched) })
	p.noteFiles(call.N, differed, err)
}

func (p *Playback) noteFiles(n int, changes []snapshot.Change, err error) {
	var differed []string
	for _, change := range p.worthReporting(changes) {
		if change.Matters() {
			differed = append(differed, strconv.Quote(change.Path))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(differed) > 0 {
		p.report.drift(fmt.Sprintf("at call %d the files differed from the recording's, and were put right: %s", n, enumerate("file", differed)))
	}
	if err != nil {
		p.report.drift(fmt.Sprintf("at call %d the files could not be made those of the recording: %v", n, err))
	}
}

func (p *Playback) worthReporting(changes []snapshot.Change) []snapshot.Change {
	return slices.DeleteFunc(p.beyondRedaction(changes), func(c snapshot.Change) bool { return p.Overlooks != nil && p.Overlooks(c.Path) })
}

// putRight makes the files at call n those that the recording had at its own
// call, if they differ and may agrees. It returns what it changed.
func (f *film) putRight(album *snapshot.Album, n, recorded int, may func() bool) ([]snapshot.Change, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	wanted, known := album.At(recorded)
	if !f.Recorded || f.Camera == nil || !known {
		return nil, nil
	}
	changes, err := album.Compare(f.latest.Files, wanted.Files)
	changes = slices.DeleteFunc(changes, snapshot.Change.IsLeftOut)
	source := f.Camera.Source()
	gitDiffers := source.OwnObjects && wanted.Git != nil && f.latest.Git != nil &&
		(f.gitPair[0].Sum != f.latest.Git.Sum || f.gitPair[1].Sum != wanted.Git.Sum)
	if err != nil || len(changes) == 0 && !gitDiffers || !may() {
		return nil, err
	}
	if _, err = album.Apply(source.Dir, changes); err == nil && gitDiffers {
		// A commit that is made again has another time, and so another id than later answers name.
		if err = album.WriteGit(wanted, source); errors.Is(err, snapshot.ErrCommitGone) {
			err = nil // the replay's own stands in for it
		}
	}
	if f.take(n); gitDiffers && f.latest.Git != nil {
		f.gitPair = [2]snapshot.Entry{*f.latest.Git, *wanted.Git}
	}
	return changes, err
}

// inStep reports whether the agent has had just the answers that it had when it
// made a recorded call. Among parallel calls the files may be in any state, and
// to put them right could undo what another answer has led to.
func (p *Playback) inStep(n int) bool {
	const lingering = 50 * time.Millisecond // a stream may stay open after its last event
	p.mu.Lock()
	defer p.mu.Unlock()
	arrival := p.calls[slices.IndexFunc(p.calls, func(c trace.Call) bool { return c.N == n })].Started
	return !slices.ContainsFunc(p.calls, func(c trace.Call) bool {
		served := p.replayedAs[c.N] != 0
		inFlight := c.Started+max(c.FirstByte, c.Duration-lingering) > arrival
		return c.Role != trace.Side && (c.N > n && served || c.N < n && (!served && !p.ranInside(c) || inFlight))
	})
}

// compareFiles reports the files that a replay has changed otherwise than its recording did.
func (p *Playback) compareFiles(start, end snapshot.Snapshot) {
	if _, known := p.album.At(snapshot.End); !known || p.recording.Status != trace.Finished {
		return
	}
	paths, err := p.otherChanges(start, end)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.report.add(fmt.Sprintf("the files could not be compared: %v", err), true)
	} else if len(paths) > 0 {
		p.report.add("the replay did not change the files as the recording did: "+enumerate("file", paths), true)
	}
}

func (p *Playback) otherChanges(start, end snapshot.Snapshot) (paths []string, err error) {
	recordedStart, _ := p.album.At(snapshot.Start)
	recordedEnd, _ := p.album.At(snapshot.End)
	differences, err := p.album.Compare(recordedEnd.Files, end.Files)
	if err != nil {
		return nil, err
	}
	for _, d := range slices.DeleteFunc(p.worthReporting(differences), func(d snapshot.Change) bool { return !d.Matters() }) {
		then, thenErr := p.editOf(recordedStart, d.Path, d.Before)
		now, nowErr := p.editOf(start, d.Path, d.After)
		if err := errors.Join(thenErr, nowErr); err != nil {
			return nil, err
		}
		// On today's files a run may end otherwise and still have done the same.
		if then.from.Sum == now.from.Sum && then.from.Kind == now.from.Kind && (then.made || now.made) ||
			then.made != now.made || !maps.Equal(then.lines, now.lines) {
			paths = append(paths, strconv.Quote(d.Path))
		}
	}
	return paths, nil
}

// A fileEdit is what a run did to one file.
type fileEdit struct {
	from  snapshot.Entry
	made  bool           // it did something
	lines map[string]int // how many more of each there are
}

func (p *Playback) editOf(start snapshot.Snapshot, path string, after snapshot.Entry) (edit fileEdit, err error) {
	if edit.from, err = p.album.Find(start.Files, path); err != nil {
		return edit, err
	}
	if edit.made = (snapshot.Change{Before: edit.from, After: after}).Matters(); !edit.made {
		return edit, nil
	}
	edit.lines = map[string]int{}
	for sign, side := range map[int]snapshot.Entry{-1: edit.from, 1: after} {
		if side.Kind != snapshot.File && side.Kind != snapshot.Link {
			continue
		}
		content, err := p.album.Content(side)
		if err != nil {
			return edit, err
		}
		for line := range bytes.Lines(redact.NewBlind(p.recording.Redactions).Content(content)) {
			edit.lines[string(line)] += sign
		}
	}
	maps.DeleteFunc(edit.lines, func(_ string, more int) bool { return more == 0 })
	return edit, nil
}
