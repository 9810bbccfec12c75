package main

import (
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/rewind"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/view"
)

// showOverwritten lists what a rewind does to the files, and reports whether that is anything.
func showOverwritten(job *rewind.Job) bool {
	if job.Files == nil {
		return false
	}
	const most = 30
	var list strings.Builder
	paths := restoredPaths(job.Files.Changes)
	for _, p := range paths[:min(len(paths), most)] {
		fmt.Fprintf(&list, "\n  %-8s  %s", p.Status, termtext.Line(p.Path, 400))
	}
	if len(paths) > most {
		at := fmt.Sprintf(" --at %d", job.At)
		if job.At == rewind.End {
			at = ""
		}
		fmt.Fprintf(&list, "\n  and %d more, which `playhead restore %s%s --dry-run` lists", len(paths)-most, job.Run.ID, at)
	}
	for _, note := range job.Files.Skipped[:min(len(job.Files.Skipped), most)] {
		fmt.Fprintf(&list, "\n  skipped   %s  (%s)", termtext.Line(note.Path, 400), note.Why)
	}
	if len(paths) == 0 {
		say("no file needs to change for run %s at %s%s", job.Run.ID, job.When(), &list)
	} else {
		say("going back to run %s at %s makes %s in %s:%s", job.Run.ID, job.When(), view.Count(len(paths), "change"), job.Files.Dir, &list)
	}
	sayWhereCommitsAre(job)
	return len(paths) > 0
}

func sayWhereCommitsAre(job *rewind.Job) {
	if job.Files == nil {
		return
	}
	then, now := job.Files.Heads()
	if now != "" && then != now {
		since := fmt.Sprintf("%.12s", now)
		if then != "" {
			since = fmt.Sprintf("%.12s..%s", then, since)
		}
		say("commits are not rewound: HEAD stays at %.12s, and `git log %s` lists those made since that step", now, since)
	}
	if last := job.Run.EndCommit; last != "" && last != now && (last != then || last != job.Run.StartCommit) {
		say("the run ended at commit %.12s: `playhead restore %s --branch NAME` makes a branch of its commits", last, job.Run.ID)
	}
}

// rewindFiles saves the checkout even if nothing is to change: the agent will change it next.
func rewindFiles(job *rewind.Job, yes bool) error {
	if job.Files == nil {
		return nil
	}
	unlisted, err := job.SaveFiles()
	if err != nil {
		return err
	}
	if len(unlisted) > 0 && !yes {
		return withHint(fmt.Errorf("%w, since more files have changed in the meantime: %s", errNotRewound, pathList(unlisted)), "run it again to see the new list")
	}
	known := len(job.Files.Skipped)
	say("%s", rewindUndoHint(job)) // now, in case there is no later
	if err := job.Files.Apply(); err != nil {
		return withHint(err, "some files may have changed; "+rewindUndoHint(job))
	}
	for _, note := range job.Files.Skipped[known:] {
		say("skipped %s (%s)", termtext.Line(note.Path, 400), note.Why)
	}
	return nil
}

// rewindUndoHint names no paths, so that it also undoes what the agent goes on to do.
func rewindUndoHint(job *rewind.Job) string {
	return "to undo: " + view.Command([]string{"playhead", "restore", job.Files.Saved, "--to", job.Files.Dir})
}
