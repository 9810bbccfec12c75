package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

func newRunsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List this project's runs, newest first",
		Example: `  playhead runs --agent claude --outcome failed --since 7d
  playhead runs --family last`,
		Args: wantArgs(0, 0, ""),
	}
	asJSON := jsonFlag(cmd)
	var filter store.Filter
	flags := cmd.Flags()
	limit := limitFlag(cmd, 0, "the newest `N` runs")
	flags.StringVar(&filter.Text, "text", "", "only runs with these `WORDS` in their id, name, title or command")
	flags.StringVar(&filter.Kind, "kind", "", "only runs of this `KIND`: "+strings.Join(store.FilterKinds(), ", "))
	flags.StringVar(&filter.Outcome, "outcome", "", "only runs with this `OUTCOME`: "+strings.Join(store.FilterOutcomes(), ", "))
	flags.StringVar(&filter.Agent, "agent", "", "only runs of the agent or program with this `NAME`")
	flags.StringVar(&filter.Family, "family", "", "only this `RUN`, and its replays and forks")
	ageFlag(cmd, &filter.Since, "since", "only runs that started in the last `AGE`")
	cmd.RunE = func(*cobra.Command, []string) error {
		runs, err := listRuns(filter, *limit)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(view.Summaries(runs))
		case len(runs) > 0:
			return printRuns(runs)
		case filter != store.Filter{}:
			say("no run fits these filters. `playhead search TEXT` looks inside the runs")
		default:
			say("no runs yet. Record one with `playhead record -- claude`, or try `playhead demo`")
		}
		return nil
	}
	return cmd
}

func listRuns(filter store.Filter, limit int) ([]trace.Run, error) {
	if err := filter.Check(); err != nil {
		return nil, err
	}
	st, err := openStore()
	if errors.Is(err, errNoStore) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer st.Close()
	if filter == (store.Filter{}) {
		return st.Runs(limit) // a catalog would read the older ones too
	}
	if filter.Family != "" {
		run, err := findRun(st, filter.Family)
		if err != nil {
			return nil, err
		}
		filter.Family = run.ID
	}
	page, err := st.Catalog().List(filter, limit)
	return page.Runs, err
}

func printRuns(runs []trace.Run) error {
	rows := [][]string{{"ID", "NAME", "KIND", "STARTED", "OUTCOME", "CALLS", "COST", "WHAT"}}
	for _, run := range runs {
		kind := string(run.Kind)
		if run.Parent != "" {
			kind = fmt.Sprintf("%s %s", view.Descent(run), naming.Short(run.Parent))
		}
		if run.Imported && run.Kind != trace.Import {
			kind += ", imported"
		}
		rows = append(rows, []string{
			run.ID, cmp.Or(run.Name, "-"), kind, run.Started.Format(time.DateOnly + " 15:04"), view.Outcome(run),
			strconv.Itoa(run.Totals.Calls), view.ListedCost(run.Totals), whatRan(run),
		})
	}
	return printTable(rows)
}

func whatRan(run trace.Run) string {
	what := view.Command(run.Command)
	if run.Title != "" && run.HasCommand() {
		what = cmp.Or(run.Agent.Name, run.Command[0]) + ": " + run.Title
	} else if run.Title != "" {
		what = run.Title
	}
	return termtext.Flatten(what, 80)
}
