package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/rewind"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

type rewindOptions struct {
	rewind.Request
	ref, at, name string
	yes           bool
	maxCost       float64
}

func newRewindCommand() *cobra.Command {
	var o rewindOptions
	cmd := &cobra.Command{
		Use:   "rewind [RUN] [--at N] [flags] [-- CMD...]",
		Short: "Go back into your agent at an earlier prompt or step, files included",
		Long: `Put a step's files back into the checkout, and start the agent in a new session
that ends at that step. Nothing is run again, and the old session is unchanged.
It works for Claude Code, Codex, Gemini CLI and opencode; fork takes any program.

Without --at it lists your prompts to pick from, in the latest run unless one is
named. That prompt is then filled in for you to edit; --say sends TEXT instead.

It shows what it would overwrite and asks, saves it, and prints the command that
undoes the rewind. HEAD and your commits stay where they are.

The agent starts with the options that it had, or as CMD says, and is recorded
as a child of RUN. It exits as the agent did.`,
		Example: `  playhead rewind
  playhead rewind last --at 30 --say "Leave the parser as it is."
  playhead rewind my-fork --at end
  playhead rewind last --at 30 -- claude --model opus`,
		Args: func(cmd *cobra.Command, args []string) error {
			if args, o.Command = splitAtDash(cmd, args); len(args) > 0 {
				o.ref = args[0]
			}
			return wantArgs(0, 1, "")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.check(cmd); err != nil {
				return usageError(cmd, err)
			}
			st, err := openStore()
			if err != nil {
				return err
			}
			defer st.Close()
			if err := o.choosePoint(st); err != nil {
				return err
			}
			if !o.KeepFiles {
				if o.Run, err = withAllFiles(cmd.Context(), st, o.Run, "give --keep-files"); err != nil {
					return err
				}
			}
			job, err := rewind.Open(st, o.Request)
			if err != nil {
				return err
			}
			defer job.Close()
			return runRewind(cmd, st, job, o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.at, "at", "", "go back to main call `N`, as show numbers them, or go on from the end")
	flags.StringVar(&o.Say, "say", "", "send `TEXT` as your next prompt")
	flags.StringVar(&o.name, "name", "", "give the new run a `NAME`")
	yesFlag(cmd, &o.yes, "overwrite the files, and start an imported run's agent, without being asked")
	flags.BoolVar(&o.KeepFiles, "keep-files", false, "leave the files as they are, and rewind only the conversation")
	flags.BoolVar(&o.Sandbox, "sandbox", false, "use the sandbox, although the run did not")
	flags.BoolVar(&o.NoSandbox, "no-sandbox", false, "do without the sandbox, although the run had it")
	maxCostFlag(cmd, &o.maxCost, "the new run has")
	cmd.MarkFlagsMutuallyExclusive("sandbox", "no-sandbox")
	return cmd
}

// check reads the flags into the request.
func (o *rewindOptions) check(cmd *cobra.Command) (err error) {
	switch n, notNumber := strconv.ParseUint(o.at, 10, 30); {
	case cmd.Flags().Changed("say") && strings.TrimSpace(o.Say) == "":
		return errors.New("--say needs some words")
	case o.at == "end":
		o.At = rewind.End
	case notNumber == nil && n > 0:
		o.At = int(n)
	case cmd.Flags().Changed("at"):
		return fmt.Errorf("--at takes the number of a call, from 1, or end; not %q", o.at)
	}
	o.Env, o.Terminal = environ.Parse(os.Environ()), canAsk()
	o.Here, err = os.Getwd()
	return err
}

// choosePoint fills in the run, and the call if none was given.
func (o *rewindOptions) choosePoint(st *store.Store) (err error) {
	if o.ref != "" {
		o.Run, err = findRun(st, o.ref)
	} else if o.Run, err = rewind.Latest(st); err == nil {
		say("the latest run is %s", o.Run.ID)
	} else if errors.Is(err, store.ErrNoRun) {
		err = withHint(errNoStore, "start a run with `playhead record -- claude`")
	}
	if err != nil {
		return err
	}
	if err := rewind.Check(o.Run); err != nil || o.At != 0 {
		return err
	}
	turns, err := rewind.Chain(st, o.Run)
	if err != nil {
		return err
	}
	picked, err := pickTurn(o.Run, turns)
	if err == nil {
		o.At = picked.Call
		o.Run, err = st.Find(picked.Run)
	}
	return err
}

// runRewind has all its answers before it changes anything.
func runRewind(cmd *cobra.Command, st *store.Store, job *rewind.Job, o rewindOptions) error {
	if err := st.CheckName(o.name); err != nil {
		return explainRunError(err)
	}
	// Today's settings count, and not those that are about to be restored.
	settings, err := trustedSettings(o.Here, trust.Concern{Reach: job.Sandboxed, Prices: o.maxCost > 0})
	if err != nil {
		return err
	}
	if err := agreeToRewind(job, o.yes); err != nil {
		return err
	}
	if err := rewindFiles(job, o.yes); err != nil {
		return err
	}
	spec := job.Spec()
	spec.Name, spec.Config, spec.MaxCost = o.name, settings, o.maxCost
	result, err := runHere(cmd.Context(), spec)
	if err == nil {
		summarizeRewind(job, result)
	}
	if job.Files != nil {
		say("%s", rewindUndoHint(job)) // again, as the agent may have cleared the screen
	}
	if err != nil {
		return explainRunError(err)
	}
	return exitError{code: *result.ExitCode}
}

func summarizeRewind(job *rewind.Job, result runner.Result) {
	if result.Problem != "" {
		say("%s", result.Problem)
	}
	if result.Status != trace.Finished {
		say("run %s is incomplete; `playhead show %[1]s` has what was stored", result.ID)
		return
	}
	say("rewound run %s to %s, and recorded %s from there: %s", job.Run.ID, job.When(), result.ID, totals(result.Totals, result.Tally))
	if !job.Headless {
		sayWhereCommitsAre(job)
	}
}
