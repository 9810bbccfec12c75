package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/termout"
)

func newRmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rm RUN...",
		Short: "Delete runs",
		Long: `Delete runs, and all that only they used. Their replays stay, without a parent.
If one of them cannot be deleted, none is.`,
		Example: `  playhead rm last
  playhead rm 3f9c flaky-test`,
		Args: wantArgs(1, -1, "a run: an id, a name or last"),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, refs []string) error {
		st, err := openStore()
		if err != nil {
			return err
		}
		defer st.Close()
		var ids []string
		for _, ref := range refs {
			run, err := findRun(st, ref)
			if err != nil {
				return err
			}
			if !slices.Contains(ids, run.ID) {
				ids = append(ids, run.ID)
			}
		}
		progress := termout.StartProgress("deleting")
		err = st.Remove(ids...)
		if progress.Stop(); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(map[string]any{"removed": ids})
		}
		for _, id := range ids {
			say("deleted run %s", id)
		}
		return nil
	}
	return cmd
}
