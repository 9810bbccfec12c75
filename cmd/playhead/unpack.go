package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/pack"
	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

func newUnpackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unpack PACK",
		Short: "Add a pack's run to this project, as an imported one",
		Long: `Check all of a pack, which is a folder or a zip, and add its run to this project.
A pack that fails a check imports nothing. Nothing is started, and no file of
yours is changed.

The run is marked as imported: its replays and forks ask first, and run in the
sandbox.`,
		Example: `  playhead unpack bug.zip
  playhead replay last`,
		Args: wantArgs(1, 1, "a pack: a folder or a zip"),
	}
	asJSON := jsonFlag(cmd)
	name := cmd.Flags().String("name", "", "give the run a `NAME` in place of its own")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		run, err := unpack(args[0], *name)
		if err != nil {
			return err
		}
		summarizeUnpacked(run)
		if *asJSON {
			return printJSON(view.Summary(run))
		}
		return nil
	}
	return cmd
}

func unpack(path, name string) (run trace.Run, err error) {
	progress := termout.StartProgress("checking the pack")
	p, err := pack.Open(path)
	if progress.Stop(); err != nil {
		return run, withHint(err, "nothing was imported")
	}
	defer p.Close()
	dir, err := storeDir()
	if err != nil {
		return run, err
	}
	st, err := trust.OpenStore(dir)
	if err != nil {
		return run, err
	}
	defer st.Close()
	if own := p.Run().Name; name == "" {
		if err := st.CheckName(own); err != nil {
			say("the run goes without its name (%v); --name gives it another", err)
		} else {
			name = own
		}
	}
	defer termout.StartProgress("unpacking").Stop()
	if run, err = p.Import(st, name); errors.Is(err, store.ErrBadName) {
		return run, withHint(err, "choose another with --name")
	}
	return run, err
}

func summarizeUnpacked(run trace.Run) {
	say("unpacked run %s, with %s. It is imported, so a replay asks before it starts its command:\n%s",
		run.ID, view.Count(run.Totals.Calls, "call"), whatStarts(run))
	here, _ := os.Getwd()
	if repo, _ := gitdir.Find(here); run.Files.ArePartial() && !repo.HasObject(run.StartCommit) {
		say("a replay needs commit %.12s, which this project does not have: %s", run.StartCommit, fetchAdvice(run.StartCommit))
	}
	say("Next: `playhead show %s` or `playhead replay %[1]s`", run.ID)
}

// withAllFiles returns a run whose snapshots are whole, as a pack's are not at first.
func withAllFiles(ctx context.Context, st *store.Store, run trace.Run, otherwise string) (trace.Run, error) {
	here, err := os.Getwd()
	if err != nil {
		return run, err
	}
	run, err = pack.Rebuild(ctx, st, run, here)
	return run, explainNoCommit(err, otherwise)
}

func explainNoCommit(err error, otherwise string) error {
	if absent, is := errors.AsType[*pack.NoCommitError](err); is {
		return withHint(err, "its pack has only the changes to that commit: "+fetchAdvice(absent.Commit)+"; or "+otherwise)
	}
	return err
}

func fetchAdvice(commit string) string {
	return fmt.Sprintf("in a clone of its repository, run `git fetch origin %s`", commit)
}
