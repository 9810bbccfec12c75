package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

func newRecordCommand() *cobra.Command {
	var spec runner.Spec
	cmd := &cobra.Command{
		Use:   "record [flags] -- CMD...",
		Short: "Run an agent, and record its calls and its terminal",
		Long: `Run an agent as usual, and record its calls and its terminal.

Claude Code, Codex, Gemini CLI, opencode and programs that use the providers'
SDKs need no settings. Keys go to the provider, and are never stored.

With --sandbox the agent can write the project and its own state, and read the
system and the toolchains on PATH. The rest of home is absent. [sandbox] in
playhead.toml adds to that. If no sandbox can be had, nothing runs: exit 2.

It exits as the agent did: 128 + the signal if it was killed, 127 if it was not
found, and 125 if playhead itself failed.`,
		Example: `  playhead record -- claude
  playhead record --sandbox -- claude --dangerously-skip-permissions
  playhead record --name flaky-test --max-cost 2 -- codex exec "fix the flaky test"`,
		Args: wantArgs(1, -1, "a command to run"),
		RunE: func(cmd *cobra.Command, args []string) error {
			spec.Command = args
			result, err := record(cmd, spec)
			if err != nil {
				return err
			}
			summarizeRecording(result)
			return exitError{code: *result.ExitCode}
		},
	}
	cmd.Flags().SetInterspersed(false) // the agent's flags are its own, with or without --
	cmd.Flags().StringVar(&spec.Name, "name", "", "give the run a `NAME`, which also keeps it from gc")
	cmd.Flags().BoolVar(&spec.Sandbox, "sandbox", false, "keep the agent to this project's files, with playhead as its only road out")
	maxCostFlag(cmd, &spec.MaxCost, "the run has")
	return cmd
}

func record(cmd *cobra.Command, spec runner.Spec) (result runner.Result, err error) {
	if spec.Dir, err = os.Getwd(); err != nil {
		return result, exitError{runner.ExitFailure, err}
	}
	if spec.Config, err = trustedSettings(spec.Dir, trust.Concern{Reach: spec.Sandbox, Prices: spec.MaxCost > 0}); err != nil {
		return result, err
	}
	if spec.Store, err = trust.OpenStore(project.StoreDir(spec.Dir)); errors.Is(err, store.ErrRefused) {
		return result, err
	} else if err != nil {
		return result, exitError{runner.ExitFailure, err}
	}
	defer spec.Store.Close()
	result, err = runHere(cmd.Context(), spec)
	if failure, ok := errors.AsType[*runner.StartError](err); ok && result.Sandboxed {
		return result, withHint(exitError{failure.ExitCode(), err}, "if it needs files that the sandbox leaves out, list them under [sandbox] read")
	}
	return result, explainRunError(err)
}

// explainRunError gives an error of the runner its exit code.
func explainRunError(err error) error {
	if failure, ok := errors.AsType[*runner.StartError](err); ok {
		hint := "check that it is installed, can be executed, and is on PATH"
		if strings.ContainsAny(failure.Program, " =") {
			hint = "no shell reads the command: leave its words apart, and use `sh -c` or `env NAME=value` where you need one"
		}
		return withHint(exitError{failure.ExitCode(), err}, hint)
	}
	if interrupt, ok := errors.AsType[*runner.InterruptError](err); ok {
		return exitError{interrupt.ExitCode(), err}
	}
	if refusal, ok := errors.AsType[*sandbox.RefusalError](err); ok {
		return withHint(err, refusal.Cure)
	}
	if _, bad := errors.AsType[runner.SetupError](err); err == nil || bad {
		return err
	}
	if errors.Is(err, store.ErrBadName) {
		return withHint(err, "choose another with --name")
	}
	return exitError{runner.ExitFailure, err}
}

func summarizeRecording(result runner.Result) {
	if result.Problem != "" {
		say("%s", result.Problem)
	}
	switch {
	case result.Status != trace.Finished:
		say("run %s is incomplete; `playhead show %[1]s` has what was stored", result.ID)
	case result.ModelCalls == 0:
		warnOfNoModelCall(result.Run, result.Withheld)
	default:
		say("recorded %s: %s. Next: `playhead replay %[1]s` or `playhead dashboard`", result.ID, totals(result.Totals, result.Tally))
	}
}

func warnOfNoModelCall(run trace.Run, withheld []string) {
	causes := `
  - the agent ended before it asked a model anything, for want of a login or a prompt;
  - its own settings or a .env file name an address, which it prefers to playhead's;
  - it calls a gateway or a local model: declare that host under [[provider]] in playhead.toml.`
	if len(withheld) > 0 {
		causes = "\n  - " + strings.Join(withheld, ";\n  - ") + ";" + causes
	}
	if len(run.Hosts) > 0 {
		causes += "\n  It did connect to " + hostList(run.Hosts) + "."
	}
	if run.Totals.Calls > 0 {
		causes += "\n  It did make " + view.Count(run.Totals.Calls, "call") + " of another kind, which `playhead show " + run.ID + "` lists."
	}
	say("warning: no model call was seen in run %s. The likely causes:%s", run.ID, causes)
}

func totals(t trace.Totals, tally tape.Tally) string {
	calls, used, cost := view.Count(t.Calls, "call"), "tokens unknown", view.TotalCost(t)
	if tally.Failed > 0 {
		calls += fmt.Sprintf(" (%d failed)", tally.Failed)
	}
	if t.InputTokens > 0 {
		used = fmt.Sprintf("%s tokens in, %s out", view.Tokens(t.InputTokens), view.TotalTokens(t.OutputTokens))
	}
	if t.Cost() == nil {
		cost = "cost " + cost
	}
	if len(tally.Unpriced) > 0 {
		cost += " (price unknown: " + termtext.Line(strings.Join(tally.Unpriced, ", "), 80) + ")"
	}
	return calls + ", " + used + ", " + cost
}
