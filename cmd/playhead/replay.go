package main

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/view"
)

func newReplayCommand() *cobra.Command {
	var options replayOptions
	cmd := &cobra.Command{
		Use:   "replay RUN [flags] [-- CMD...]",
		Short: "Run a recording again, with no key, network or cost",
		Long: `Run a recording's command again, or CMD in its place, and answer each call from
the recording. The provider is never called.

The agent really runs its tools again, but in the sandbox, offline, on a scratch
copy of the recorded files. Your checkout, its branches and your home stay as
they are, unless you give --in-place.

It exits 0 if the replay is identical or has drifted, and 1 if it has diverged.`,
		Example: `  playhead replay last
  playhead replay flaky-test --strict -- python agent.py`,
		Args: options.splitArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := options.spec(cmd)
			if err != nil {
				return err
			}
			result, err := replay(cmd, spec, args[0])
			if err != nil {
				return err
			}
			summarizeReplay(result.Run, options.strict)
			if result.Verdict == trace.Diverged || result.Verdict == trace.Drifted && options.strict {
				return exitError{code: exitDifference}
			}
			return nil
		},
	}
	addReplayFlags(cmd, &options)
	return cmd
}

// replay runs a replay of the run that ref names, or with spec.Fork a fork of it.
func replay(cmd *cobra.Command, spec runner.Spec, ref string) (result runner.Result, err error) {
	if spec.Store, err = openStore(); err != nil {
		return result, err
	}
	defer spec.Store.Close()
	recording, err := findRun(spec.Store, ref)
	if err != nil {
		return result, err
	}
	// A replay that went another way holds that way, and would agree with itself.
	for recording.Kind == trace.Replay && recording.Parent != "" && recording.Verdict != trace.Identical {
		say("run %s is a replay that was not identical, so its recording %s is replayed", recording.ID, recording.Parent)
		if recording, err = findRun(spec.Store, recording.Parent); err != nil {
			return result, err
		}
	}
	warnOfGaps(recording, len(spec.Command) == 0)
	here, err := os.Getwd()
	if err != nil {
		return result, err
	}
	if !spec.CurrentFiles {
		if recording, err = withAllFiles(cmd.Context(), spec.Store, recording, "give --files current"); err != nil {
			return result, err
		}
	}
	if spec, err = runner.ForReplay(spec, recording, here); err != nil {
		return result, err
	}
	if spec.InPlace && spec.Dir != here {
		say("running in %s, as the recording did", spec.Dir)
	}
	if spec.Config, err = replaySettings(spec); err != nil {
		return result, err
	}
	spec.Borrow = askToBorrow
	result, err = runHere(cmd.Context(), spec)
	if _, unstartable := errors.AsType[*runner.StartError](err); unstartable {
		return result, withHint(err, "install it, or give another command after --. One that is new in the project needs --files current")
	}
	if refusal, refused := errors.AsType[*sandbox.RefusalError](err); refused && !recording.Imported {
		refusal.Cure += "\n--no-sandbox does without one: the agent works on a scratch copy, but nothing holds it there or keeps it offline"
	}
	return result, explainRunError(err)
}

// replaySettings asks no consent to a sandbox that the project does not shape,
// for a run of the person's own that had none.
func replaySettings(spec runner.Spec) (config.Config, error) {
	settings, err := trustedSettings(spec.Dir, trust.Concern{})
	if err != nil || !spec.Sandbox || !spec.Recording.WasConfined() && !spec.Recording.Imported && reflect.ValueOf(settings.Project.Sandbox).IsZero() {
		return settings, err
	}
	return trustedSettings(spec.Dir, trust.Concern{Reach: true})
}

func askToBorrow(reason string) bool {
	if !canAsk() {
		return false
	}
	say("%s", reason)
	return saysYes("Go ahead?")
}

func warnOfGaps(recording trace.Run, runsItsCommand bool) {
	if recording.Totals.Calls == 0 {
		say("warning: run %s has no calls. If the agent found a way round playhead then, it will now too", recording.ID)
	}
	if runsItsCommand && strings.Contains(strings.Join(recording.Command, " "), secret.CredentialMarker) {
		say("warning: the command has %s in place of a value; if that matters, give the command after --", secret.CredentialMarker)
	}
}

func summarizeReplay(run trace.Run, strict bool) {
	for _, finding := range run.Findings {
		say("%s", finding)
	}
	for _, blocked := range []bool{true, false} {
		hosts := slices.DeleteFunc(slices.Clone(run.Hosts), func(h trace.Host) bool { return h.Blocked != blocked })
		switch {
		case len(hosts) == 0:
		case blocked:
			say("the recording has nothing for %s", hostList(hosts))
			if run.Verdict != trace.Identical {
				say("if the agent needs them, declare them under [[http]] and record again, or give --guard warn")
			}
		default:
			say("warning: reached with no recording: %s", hostList(hosts))
		}
	}
	if run.Problem != "" {
		say("%s", run.Problem)
	}
	verdict := string(run.Verdict)
	if run.Verdict == trace.Drifted && strict {
		verdict += ", which --strict does not allow"
	}
	say("replay %s of %s: %s (%s)", run.ID, run.Parent, verdict, view.Count(run.Totals.Calls, "call"))
}

func hostList(hosts []trace.Host) string {
	addresses := make([]string, len(hosts))
	for i, host := range hosts {
		if addresses[i] = host.Address; host.Blocked {
			addresses[i] += " (blocked)"
		}
	}
	return strings.Join(addresses, ", ")
}
