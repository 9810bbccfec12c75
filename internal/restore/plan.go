package restore

import (
	"path"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/snapshot"
)

// A Plan is what a restore changes, and what it cannot.
type Plan struct {
	Changes   []snapshot.Change // from the folder as it is, parents first
	Skipped   []Note
	Conflicts []Note   // of a merge
	Leftovers []string // of a fork's merge: the files that are still its parent's work

	merged map[string]*string // the texts that no snapshot has, by path
}

// A Note says why a path is not simply as the run had it.
type Note struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

type planner struct {
	Plan
	*Job
	now     *snapshot.Entry
	folders map[string]bool // those that the plan makes
}

func (j *Job) plan(now *snapshot.Entry) error {
	p := &planner{Plan: Plan{merged: map[string]*string{}}, Job: j, now: now, folders: map[string]bool{}}
	gather := p.overwrite
	if j.request.Merge {
		gather = p.merge
	}
	if err := gather(); err != nil {
		return err
	}
	if err := p.spareFolders(); err != nil {
		return err
	}
	for _, notes := range []*[]Note{&p.Skipped, &p.Conflicts} {
		slices.SortStableFunc(*notes, func(a, b Note) int { return strings.Compare(a.Path, b.Path) })
		*notes = slices.Compact(*notes)
	}
	j.Plan = p.Plan
	return nil
}

// overwrite plans to make the folder what the snapshot has.
func (p *planner) overwrite() error {
	changes, err := p.album.Compare(p.now, p.wanted.Files)
	if err != nil {
		return err
	}
	spared, err := p.otherRepositories()
	if err != nil {
		return err
	}
	for _, c := range changes {
		if p.scope.has(c.Path) && !slices.ContainsFunc(spared, func(folder string) bool { return snapshot.Holds(folder, c.Path) }) {
			if err := p.add(c); err != nil {
				return err
			}
		}
	}
	// Compare passes over what is ignored. It matters where the run had the
	// content, and where the person has asked for it by name.
	for _, name := range p.scope {
		where, then, err := reach(p.album, p.wanted.Files, name)
		if err != nil {
			return err
		}
		if isUnknown(then) {
			p.skip(name, where, then, "the run did not keep it")
		} else if where, now, err := reach(p.album, p.now, name); err != nil {
			return err
		} else if isUnknown(now) {
			p.skip(name, where, now, "it cannot be saved here")
		}
	}
	return p.album.Walk(p.now, func(name string, e snapshot.Entry) error {
		if e.Kind != snapshot.Ignored || !p.scope.has(name) {
			return nil
		}
		then, err := p.album.Find(p.wanted.Files, name)
		if then.Kind != snapshot.Absent && !isUnknown(then) {
			p.skip(name, name, e, "it cannot be saved here")
		}
		return err
	})
}

// skip notes that a path is left alone because of e, which is at it or above it.
func (p *planner) skip(name, where string, e snapshot.Entry, consequence string) {
	why := "ignored"
	if e.Kind == snapshot.LeftOut {
		why = e.Reason.String()
	}
	if where != name {
		why = where + " is " + why
	}
	p.Skipped = append(p.Skipped, Note{name, why + ", so " + consequence})
}

// add plans a change, and the folders above it.
func (p *planner) add(c snapshot.Change) error {
	switch {
	case isUnknown(c.After):
		p.skip(c.Path, c.Path, c.After, "the run did not keep it")
		return nil
	case isUnknown(c.Before):
		p.skip(c.Path, c.Path, c.Before, "it cannot be saved here")
		return nil
	}
	for _, parent := range parents(c.Path) {
		if c.After.Kind == snapshot.Absent || p.folders[parent] {
			continue
		}
		now, err := p.album.Find(p.now, parent)
		if err != nil {
			return err
		}
		if now.Kind == snapshot.Folder {
			continue
		}
		if now.Kind != snapshot.Absent && p.request.Merge {
			p.Conflicts = append(p.Conflicts, Note{c.Path, parent + " is no folder here, and is kept"})
			return nil
		}
		then, err := p.album.Find(p.wanted.Files, parent)
		if err != nil {
			return err
		}
		p.Changes, p.folders[parent] = append(p.Changes, snapshot.Change{Path: parent, Before: now, After: then}), true
	}
	p.Changes, p.folders[c.Path] = append(p.Changes, c), c.After.Kind == snapshot.Folder
	return nil
}

// spareFolders drops the changes that would remove a folder in which something stays.
func (p *planner) spareFolders() error {
	going, occupied := map[string]bool{}, map[string]bool{}
	for _, c := range p.Changes {
		going[c.Path] = c.After.Kind == snapshot.Absent
	}
	err := p.album.Walk(p.now, func(name string, _ snapshot.Entry) error {
		for folder := path.Dir(name); !going[name] && !occupied[folder]; folder = path.Dir(folder) {
			occupied[folder] = true
		}
		return nil
	})
	p.Changes = slices.DeleteFunc(p.Changes, func(c snapshot.Change) bool {
		spared := occupied[c.Path] && c.After.Kind != snapshot.Folder
		switch {
		case !spared || c.After.Kind == snapshot.Absent:
		case p.request.Merge:
			p.Conflicts = append(p.Conflicts, Note{c.Path, "the run made it a file; the folder has other files here, and is kept"})
		default:
			p.Skipped = append(p.Skipped, Note{c.Path, "it is a folder here, with files that are ignored or cannot be saved"})
		}
		return spared
	})
	return err
}
