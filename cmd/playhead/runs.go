package main

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

func newRunsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List this project's runs, newest first",
		Args:  wantArgs(0, 0, ""),
	}
	asJSON := jsonFlag(cmd)
	limit := cmd.Flags().UintP("limit", "n", 0, "list only the newest `N`")
	cmd.RunE = func(*cobra.Command, []string) error {
		runs, err := listRuns(int(min(*limit, 1<<30)))
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(view.Summaries(runs))
		case len(runs) == 0:
			say("no runs yet. Record one with `playhead record -- claude`, or try `playhead demo`")
			return nil
		}
		return printRuns(runs)
	}
	return cmd
}

func listRuns(limit int) ([]trace.Run, error) {
	st, err := openStore()
	if errors.Is(err, errNoStore) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer st.Close()
	return st.Runs(limit)
}

func printRuns(runs []trace.Run) error {
	rows := [][]string{{"ID", "NAME", "KIND", "STARTED", "OUTCOME", "CALLS", "COST", "WHAT"}}
	for _, run := range runs {
		what := view.Command(run.Command)
		if run.Title != "" && len(run.Command) > 0 {
			what = cmp.Or(run.Agent.Name, run.Command[0]) + ": " + run.Title
		}
		rows = append(rows, []string{
			run.ID, cmp.Or(run.Name, "-"), string(run.Kind), run.Started.Format(time.DateOnly + " 15:04"), view.Outcome(run),
			strconv.Itoa(run.Totals.Calls), view.TotalCost(run.Totals), termtext.Flatten(what, 80),
		})
	}
	return printTable(rows)
}
