package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

func verifyStore(ctx context.Context, asJSON bool) error {
	dir, err := storeDir()
	if err != nil {
		return err
	}
	st, err := openStore()
	switch {
	case store.IsDamage(err):
		err = errors.New(err.Error()) // or it would be sent to the doctor again
		return exitError{exitDifference, withHint(err, "the store is too damaged for playhead to save any of it: move it aside to start a new one, and try `sqlite3 playhead.db .recover` on a copy")}
	case err != nil && store.Exists(dir):
		return exitError{exitDifference, err}
	case err != nil:
		return err
	}
	defer st.Close()
	progress := termout.StartProgress("checking runs")
	found, err := st.Verify(ctx, progress.Count)
	if progress.Stop(); err != nil {
		return err
	}
	if asJSON {
		err = printJSON(found)
	} else {
		printSoundness(found, dir)
	}
	if err == nil && len(found.Faults)+len(found.Damaged) > 0 {
		return exitError{code: exitDifference}
	}
	return err
}

func printSoundness(found store.Soundness, dir string) {
	printText("", fmt.Sprintf("Checked %s: %s whole, %d damaged.", view.Count(found.Chunks, "chunk"), view.Count(len(found.Whole), "run"), len(found.Damaged)))
	var damaged []string
	for _, damage := range found.Damaged {
		lost := damage.Parts
		for _, n := range damage.Calls {
			lost = append(lost, fmt.Sprint("call ", n))
		}
		printText("  ", fmt.Sprintf("run %s has lost: %s", damage.Run, pathList(lost)))
		damaged = append(damaged, damage.Run)
	}
	if len(damaged) > 0 {
		printText("", "The rest of those runs can be read, as with `playhead show RUN --call N` and `playhead restore RUN --to DIR`.")
	}
	switch {
	case len(found.Faults) > 0:
		printText("", "The database file is damaged:")
		printText("  ", strings.Join(found.Faults, "\n"))
		printText("", "Save each whole run that you want with `playhead pack RUN --files all -o RUN.zip`; --json lists them.\n"+
			"Then move "+dir+" aside, and `playhead unpack` them. Tasks and notes do not go along.")
	case len(damaged) > 0:
		printText("", "A new run with the same bytes would share the damage, so then delete them:\n  playhead rm "+strings.Join(damaged, " "))
	}
}
