package tape

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
)

// shootEnd keeps the files as tool call n has left them. The next call's
// snapshot would not do, since it has what the agent did afterwards too.
func (f *film) shootEnd(n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.takeEnd(n)
}

// takeEnd needs mu.
func (f *film) takeEnd(n int) {
	if f.take(f.covered + 1); f.Camera == nil {
		return
	}
	if err := f.writer.Snapshots().MarkEnd(f.covered+1, n); err != nil {
		f.giveUp(f.covered+1, err)
	}
}

// repeatChanges does to the files what a recorded tool did to them.
func (r *Recorder) repeatChanges(call, recorded trace.Call) {
	p := r.config.Playback
	changes, err := p.album.During(recorded.N)
	var left []snapshot.Change
	if len(changes) > 0 && err == nil {
		left, err = r.film.apply(p.album, call.N, changes, p.Offline() && (!p.forks() || !p.fork.AtDifference))
	}
	var names []string
	for _, change := range p.worthReporting(left) {
		if change.Matters() {
			names = append(names, strconv.Quote(change.Path))
		}
	}
	var finding string
	switch {
	case err != nil:
		finding = fmt.Sprintf("what %s changed in the files could not be repeated: %v", label(call), err)
	case len(names) > 0:
		finding = fmt.Sprintf("what %s changed was not repeated in %s", label(call), enumerate("file", names))
	default:
		return
	}
	if !p.Offline() {
		r.config.Warn(finding)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.report.drift(finding)
}

// apply makes the changes of tool call n, and returns those that it left. Unless
// the files are in step with the recording, it leaves any that has gone its own way.
func (f *film) apply(album *snapshot.Album, n int, changes []snapshot.Change, inStep bool) (left []snapshot.Change, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.take(f.covered + 1); f.Camera == nil || f.Untouchable {
		return changes, nil
	}
	var made []snapshot.Change
	for _, change := range slices.DeleteFunc(changes, snapshot.Change.IsLeftOut) {
		now, err := album.Find(f.latest.Files, change.Path)
		if err != nil {
			return nil, err
		}
		isNow := func(e snapshot.Entry) bool {
			return now.Kind == e.Kind && (e.Kind == snapshot.Folder || now.Sum == e.Sum)
		}
		// A parallel tool's end may have caught this one's work half done.
		halfway, wasApplied := f.applied[change.Path]
		switch {
		case isNow(change.After) && now.Mode == change.After.Mode:
		case f.Recorded && inStep, isNow(change.Before), wasApplied && isNow(halfway):
			made, f.applied[change.Path] = append(made, snapshot.Change{Path: change.Path, Before: now, After: change.After}), change.After
		case !isNow(change.After):
			left = append(left, change)
		}
	}
	skipped, err := album.Apply(f.Camera.Source().Dir, made)
	f.takeEnd(n)
	return append(left, skipped...), err
}
