package main

import (
	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/diff"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff RUN RUN",
		Short: "Compare two runs, from where they part",
		Long: `Compare two runs: where they first diverge, and then their prompts, answers,
tool calls, files, tokens, cost and time.

Calls are aligned by their conversations, not by their numbers. Ids, timings,
side calls and retries are no divergence. Exits 0 if the runs did the same, and
1 if they differ; tokens, cost and time alone are no difference.`,
		Example: `  playhead diff first-try last
  playhead diff first-try last --json | jq .first_divergence`,
		Args: wantArgs(2, 2, "two runs: each an id, a name or last"),
	}
	asJSON := jsonFlag(cmd)
	full := cmd.Flags().Bool("full", false, "cut no text or list short")
	cmd.RunE = func(_ *cobra.Command, refs []string) error {
		st, err := openStore()
		if err != nil {
			return err
		}
		defer st.Close()
		a, err := findRun(st, refs[0])
		if err != nil {
			return err
		}
		b, err := findRun(st, refs[1])
		if err != nil {
			return err
		}
		comparison, err := diff.Runs(st, a, b)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(diff.Describe(comparison))
		} else {
			err = printComparison(comparison, *full)
		}
		if err == nil && comparison.Differ() {
			return exitError{code: exitDifference}
		}
		return err
	}
	return cmd
}
