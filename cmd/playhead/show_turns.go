package main

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/rewind"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

func showTurns(st *store.Store, run trace.Run, asJSON bool) error {
	turns, err := rewind.Turns(st, run)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(turns)
	case len(turns) == 0:
		say("run %s has no prompts", run.ID)
	}
	if err := printTurns(turns); err != nil {
		return err
	}
	if run.Parent != "" && (run.Kind == trace.Record || run.Kind == trace.Rewind) {
		say("it goes on from run %s, which has the earlier prompts", run.Parent)
	}
	return nil
}

// printTurns names the runs only if there are several.
func printTurns(turns []rewind.Turn) error {
	if len(turns) == 0 {
		return nil
	}
	rows := [][]string{{"#", "RUN", "CALL", "TIME", "PROMPT", "CHANGED"}}
	for i, turn := range turns {
		rows = append(rows, []string{
			strconv.Itoa(i + 1), turn.Run, strconv.Itoa(turn.Call), turn.Time.Format(time.DateTime),
			termtext.Flatten(turn.Prompt, 64), cmp.Or(pathList(turn.Files), "-"),
		})
	}
	if turns[0].Run == turns[len(turns)-1].Run {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 1, 2)
		}
	}
	return printTable(rows)
}
