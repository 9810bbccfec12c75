package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/golden"
	"github.com/playhead/playhead/internal/pack"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/trace"
)

type testOptions struct {
	golden.Options
	shard, junit string
	asJSON       *bool
}

func newTestCommand() *cobra.Command {
	var o testOptions
	cmd := &cobra.Command{
		Use:   "test [PACK...] [flags] [-- CMD...]",
		Short: "Replay packs against the current code, as tests that cost nothing",
		Long: `Replay each pack, or all under goldens/, against the code in this checkout:
offline, in the sandbox, and on a scratch copy. A pack fails if its replay has
drifted or diverged.

Like any test runner, it starts the checkout's commands without asking. For a
pack from someone else, use unpack and replay, which do ask.

It exits 0 if all pass, 1 if one fails, and 2 if one cannot be replayed or none
is found.`,
		Example: `  playhead pack last -o goldens/refund
  playhead test
  playhead test --accept                   after a change to a system prompt
  playhead test --update goldens/refund    after one that needs new answers`,
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.Lenient, "lenient", false, "let drift pass")
	flags.BoolVar(&o.Accept, "accept", false, "adopt the drift into the packs, offline")
	flags.BoolVar(&o.Update, "update", false, "record the failing packs again, live from their first difference")
	flags.StringVar(&o.shard, "shard", "1/1", "test only share `I/N` of the packs")
	flags.StringVar(&o.junit, "junit", "", "also write the results to `FILE`, as JUnit XML")
	flags.IntVarP(&o.Jobs, "jobs", "j", runtime.GOMAXPROCS(0), "replay `N` packs at once")
	flags.DurationVar(&o.Timeout, "timeout", 10*time.Minute, "stop an agent after this `TIME`")
	flags.BoolVar(&o.NoSandbox, "no-sandbox", false, "do without the sandbox, where none can be had")
	o.asJSON = jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, o.Command = splitAtDash(cmd, args)
		shard, err := golden.ParseShard(o.shard)
		if err == nil && (o.Jobs < 1 || o.Timeout <= 0) {
			err = errors.New("--jobs and --timeout must be above 0")
		}
		if err != nil {
			return usageError(cmd, err)
		}
		packs, err := findPacks(args)
		if err != nil {
			return err
		}
		return runTests(cmd, shard.Of(packs), o)
	}
	return cmd
}

func newTestOneCommand() *cobra.Command {
	return &cobra.Command{
		Use: golden.PlayCommand, Hidden: true, Args: wantArgs(1, 1, "a job"),
		RunE: func(cmd *cobra.Command, args []string) error { return golden.Play(cmd.Context(), args[0]) },
	}
}

func findPacks(paths []string) ([]string, error) {
	if len(paths) == 0 {
		here, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		top, _ := filepath.Rel(here, project.Workspace(here, environ.Parse(os.Environ())))
		paths = []string{filepath.Join(top, pack.GoldensFolder)}
	}
	packs, err := golden.Find(paths)
	if errors.Is(err, golden.ErrNoPacks) {
		err = withHint(err, "make one with `playhead pack RUN -o goldens/NAME`")
	}
	return packs, err
}

func runTests(cmd *cobra.Command, packs []string, o testOptions) error {
	root, err := projectRoot()
	if err != nil {
		return err
	}
	if o.Config, err = config.Load(root); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	outliveClosedPipes()
	report := golden.Report{Results: []golden.Result{}}
	startProgress := func() *termout.Progress {
		progress := termout.StartProgress("testing packs")
		progress.Count(len(report.Results), len(packs))
		return progress
	}
	progress := startProgress()
	err = golden.Run(ctx, packs, o.Options, func(result golden.Result) {
		progress.Stop()
		if text := report.Add(result); !*o.asJSON {
			if _, err := fmt.Println(text); err != nil {
				abandon(err)
			}
		}
		progress = startProgress()
	})
	if progress.Stop(); err == nil && *o.asJSON {
		err = printJSON(report.Results)
	}
	if err == nil && o.junit != "" {
		if err = os.MkdirAll(filepath.Dir(o.junit), 0o777); err == nil {
			err = smallfile.Replace(o.junit, 0o644, report.WriteJUnit)
		}
	}
	if err != nil {
		return err
	}
	return concludeTests(&report, o)
}

func concludeTests(report *golden.Report, o testOptions) error {
	say("%s", report.Summary())
	failed := func(verdict trace.Verdict) bool {
		return slices.ContainsFunc(report.Results, func(r golden.Result) bool {
			return r.Outcome == golden.Failed && r.Verdict == verdict && r.Output == "" // no new recording mends a crash
		})
	}
	if failed(trace.Drifted) && !o.Accept && !o.Update {
		say("if the drift is meant, `playhead test --accept` adopts it, offline")
	}
	if failed(trace.Diverged) && !o.Update {
		say("if the divergence is meant, `playhead test --update` records again from there, with your key")
	}
	switch {
	case report.Count(golden.Broken) > 0:
		return exitError{code: exitBadInput}
	case report.Count(golden.Failed) > 0:
		return exitError{code: exitDifference}
	}
	return nil
}
