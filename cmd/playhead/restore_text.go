package main

import (
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/restore"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

type restoreReport struct {
	Run       string          `json:"run"`
	At        *int            `json:"at"`
	Dir       string          `json:"dir"`
	DryRun    bool            `json:"dry_run"`
	Changes   []restoredPath  `json:"changes"`
	Skipped   []restore.Note  `json:"skipped"`
	Conflicts []restore.Note  `json:"conflicts"`
	Commit    *string         `json:"commit"` // the run's HEAD
	Branch    *restore.Branch `json:"branch"`
	Saved     *string         `json:"saved"`
	Undo      *string         `json:"undo"`
}

type restoredPath struct {
	Path   string `json:"path"` // a folder's ends with a slash
	Status string `json:"status"`
}

// restoredPaths leaves out the folders that come and go with their files.
func restoredPaths(changes []snapshot.Change) []restoredPath {
	paths := []restoredPath{}
	for i, c := range changes {
		switch status := diff.StatusOf(c); {
		case !c.IsFolder():
			paths = append(paths, restoredPath{c.Path, status})
		case status == diff.Mode || i+1 == len(changes) || !snapshot.Holds(c.Path, changes[i+1].Path):
			paths = append(paths, restoredPath{c.Path + "/", status})
		}
	}
	return paths
}

func undoHint(job *restore.Job) string { return "to undo: " + view.Command(job.Undo()) }

func printRestore(job *restore.Job, branch *restore.Branch, o restoreOptions) error {
	report := restoreReport{
		Run: o.Run.ID, Dir: job.Dir, DryRun: o.dryRun, Changes: restoredPaths(job.Changes), Branch: branch,
		Skipped: append([]restore.Note{}, job.Skipped...), Conflicts: append([]restore.Note{}, job.Conflicts...),
	}
	if o.At != snapshot.End {
		report.At = &o.At
	}
	if then, _ := job.Heads(); then != "" {
		report.Commit = &then
	}
	if job.Saved != "" {
		report.Saved, report.Undo = &job.Saved, new(view.Command(job.Undo()))
	}
	var err error
	if *o.asJSON {
		err = printJSON(report)
	} else {
		err = printRestoredPaths(report)
	}
	if o.At == snapshot.End && o.Run.Status != trace.Finished {
		say("run %s is %s, so its end is its latest snapshot", o.Run.ID, o.Run.Status)
	}
	if branch != nil {
		sayBranch(job, branch, o)
	}
	if o.changesFiles() {
		sayRestored(job, report, o)
	}
	return err
}

func printRestoredPaths(report restoreReport) error {
	p := newPatchPrinter(true)
	for _, c := range report.Changes {
		if !slices.ContainsFunc(report.Conflicts, func(n restore.Note) bool { return n.Path == c.Path }) {
			p.line(plainLine, "%-8s  %s", c.Status, c.Path)
		}
	}
	for _, note := range report.Skipped {
		p.line(asideLine, "skipped   %s  (%s)", note.Path, note.Why)
	}
	for _, note := range report.Conflicts {
		p.line(removedLine, "conflict  %s  (%s)", note.Path, note.Why)
	}
	return p.Flush()
}

func sayRestored(job *restore.Job, report restoreReport, o restoreOptions) {
	what := fmt.Sprintf("run %s %s", o.Run.ID, job.When())
	if o.Run.Kind == trace.Saved {
		what = "the files saved as " + o.Run.ID
	}
	counts := view.Count(len(report.Changes), "change")
	if len(report.Conflicts) > 0 {
		counts += ", " + view.Count(len(report.Conflicts), "conflict")
	}
	if len(report.Skipped) > 0 {
		counts += fmt.Sprintf(", %d skipped", len(report.Skipped))
	}
	switch {
	case len(report.Changes)+len(report.Conflicts) == 0:
		say("nothing to change in %s for %s", job.Dir, what)
	case o.dryRun:
		say("dry run: %s would make %s in %s; nothing was changed", what, counts, job.Dir)
	case o.Merge:
		say("merged %s into %s: %s", what, job.Dir, counts)
	default:
		say("restored %s into %s: %s", what, job.Dir, counts)
	}
	if then, now := job.Heads(); then != "" && now != "" && then != now && report.Branch == nil {
		say("HEAD was commit %.12s then, and stays at %.12s; --branch NAME makes a branch at the former", then, now)
	}
	if len(job.Leftovers) > 0 {
		say("warning: in %s, --merge counts the work of run %s, which was forked, as yours. To have only the fork's: %s",
			view.Count(len(job.Leftovers), "file"), o.Run.Parent, view.Command(job.Replace()))
	}
	if job.Saved != "" {
		say("%s", undoHint(job))
	}
}

func sayBranch(job *restore.Job, branch *restore.Branch, o restoreOptions) {
	verb := "made"
	if o.dryRun {
		verb = "dry run: would make"
	}
	say("%s branch %s at %.12s, with %s of run %s", verb, branch.Name, branch.Commit, view.Count(branch.Commits, "commit"), o.Run.ID)
	if len(branch.Uncommitted) > 0 && !o.Merge {
		say("the run also left uncommitted changes in %s; to get them: %s && %s", view.Count(len(branch.Uncommitted), "file"),
			view.Command([]string{"git", "switch", branch.Name}), view.Command(job.Rest(branch)))
	}
}
