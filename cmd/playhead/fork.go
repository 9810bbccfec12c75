package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

func newForkCommand() *cobra.Command {
	var (
		options replayOptions
		fork    tape.Fork
	)
	cmd := &cobra.Command{
		Use:   "fork RUN --at N [flags] [-- CMD...]",
		Short: "Go back to a step, files included, change one thing, and go on live",
		Long: `Replay a run up to its main call N, offline and for nothing. Then make the files
those of that step, and send that request and all later ones to the provider.

Like a replay, a fork works on a scratch copy, and leaves your checkout alone.
Compare it with diff, and keep it with restore.

It exits as the agent did. If the agent goes another way before call N, the fork
stops with nothing spent, and exits 1.`,
		Example: `  playhead fork last --at 30 --say "Fix the parser, and leave the test as it is."
  playhead fork flaky-test --at 4 --model claude-opus-4-5 --max-cost 2`,
		Args: options.splitArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := options.spec(cmd)
			if err != nil {
				return err
			}
			if err := checkForkFlags(cmd, fork); err != nil {
				return usageError(cmd, err)
			}
			fork.Strict = options.strict
			fork.Unsigned = len(spec.Command) > 0 || os.Getenv("AWS_BEARER_TOKEN_BEDROCK") != ""
			spec.Fork = &fork
			id, err := findForkable(args[0], &fork)
			if err != nil {
				return err
			}
			result, err := replay(cmd, spec, id)
			if err != nil {
				return err
			}
			return exitError{code: summarizeFork(result, spec.InPlace)}
		},
	}
	cmd.Flags().IntVar(&fork.At, "at", 0, "go live at main call `N`, as show numbers them")
	cmd.Flags().StringVar(&fork.Model, "model", "", "use `MODEL` from that call on")
	cmd.Flags().StringVar(&fork.Say, "say", "", "add `TEXT` at that point, as your own words")
	maxCostFlag(cmd, &options.given.MaxCost, "the live calls have")
	addReplayFlags(cmd, &options)
	return cmd
}

func checkForkFlags(cmd *cobra.Command, fork tape.Fork) error {
	switch given := cmd.Flags().Changed; {
	case !given("at"):
		return errors.New("give the call to go live at, as --at N: `playhead show RUN` numbers them")
	case given("say") && strings.TrimSpace(fork.Say) == "":
		return errors.New("--say needs some words")
	case given("model") && (fork.Model == "" || strings.ContainsFunc(fork.Model, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })):
		return fmt.Errorf("--model needs a model's name, not %q", fork.Model)
	}
	return nil
}

// findForkable returns the id of the run that ref names, if it can be forked so.
func findForkable(ref string, fork *tape.Fork) (string, error) {
	st, err := openStore()
	if err != nil {
		return "", err
	}
	defer st.Close()
	run, err := findRun(st, ref)
	if err != nil {
		return "", err
	}
	if run.Kind == trace.Replay && run.Status != trace.Running && run.Verdict != trace.Identical {
		// Its calls may be numbered otherwise than its recording's, which is what would be replayed.
		return "", withHint(fmt.Errorf("run %s is a replay that was not identical, so it cannot be forked", run.ID),
			"fork its recording: playhead fork "+run.Parent+" --at N")
	}
	return run.ID, fork.Check(st, run)
}

// summarizeFork says how a fork ended, and returns playhead's exit code.
func summarizeFork(result runner.Result, inPlace bool) int {
	for _, finding := range result.Findings {
		say("%s", finding)
	}
	if result.Problem != "" {
		say("%s", result.Problem)
	}
	if result.LiveCalls == 0 {
		say("fork %s of %s never went live, and nothing was spent", result.ID, result.Parent)
	} else {
		next := fmt.Sprintf("`playhead diff %s %s`", result.Parent, result.ID)
		if !inPlace && result.Files.Root != "" && result.Files.Missing == "" {
			next += fmt.Sprintf(", and to keep it `playhead restore %s` (or with --merge, or --branch NAME)", result.ID)
		}
		say("forked %s from %s at call %d: %s (%s), %s. Next: %s", result.ID, result.Parent, result.ForkedAt,
			view.Count(result.Totals.Calls, "call"), liveCalls(result.Tally), forkCost(result.Totals), next)
	}
	switch {
	case result.Uneditable:
		return exitBadInput
	case result.LiveCalls == 0:
		return exitDifference
	}
	return *result.ExitCode
}

func liveCalls(tally tape.Tally) string {
	if tally.Failed > 0 {
		return fmt.Sprintf("%d live, %d failed", tally.LiveCalls, tally.Failed)
	}
	return fmt.Sprintf("%d live", tally.LiveCalls)
}

func forkCost(totals trace.Totals) string {
	if totals.Cost() == nil {
		return "cost " + view.TotalCost(totals)
	}
	return view.TotalCost(totals)
}
