package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/restore"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/termout"
)

type restoreOptions struct {
	restore.Request
	branch string
	dryRun bool
	asJSON *bool
}

// changesFiles is false for --branch alone.
func (o restoreOptions) changesFiles() bool { return o.branch == "" || o.Merge }

func newRestoreCommand() *cobra.Command {
	var o restoreOptions
	cmd := &cobra.Command{
		Use:   "restore RUN [PATH...]",
		Short: "Bring back a run's files, or keep its changes",
		Long: `Put the files as they were at a call, or at the run's end, into the checkout:
all of them, or the paths named. Files that were not there then are deleted.

It first saves what it would overwrite, and prints the command that undoes it.
Ignored files, files that snapshots leave out, and .git are left alone.

--merge applies only the run's own changes to your files, three ways, and exits
1 on a conflict. --branch makes a new branch with the run's commits, and leaves
your files alone unless --merge is given too.`,
		Example: `  playhead restore last --at 30              the files when call 30 was made
  playhead restore last --at 30 src/a.go     only that file
  playhead restore last --to ../result       the end of the run, in another folder
  playhead restore my-fork                   a fork's files, in place of yours
  playhead restore my-fork --merge           its changes, on top of yours
  playhead restore my-fork --branch retry    its commits`,
		Args: wantArgs(1, -1, "a run: an id, a name or last"),
	}
	flags := cmd.Flags()
	flags.IntVar(&o.At, "at", 0, "the files when call `N` was made, or at the start for 0 (default: the run's end)")
	flags.StringVar(&o.To, "to", "", "restore into `DIR`, which is made if need be")
	flags.BoolVar(&o.Merge, "merge", false, "apply only what the run changed, three ways")
	flags.StringVar(&o.branch, "branch", "", "make a branch `NAME` with the run's commits")
	flags.BoolVar(&o.dryRun, "dry-run", false, "only say what would change")
	o.asJSON = jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if o.Paths = args[1:]; !flags.Changed("at") {
			o.At = snapshot.End
		}
		switch {
		case flags.Changed("to") && o.To == "", flags.Changed("branch") && o.branch == "":
			return usageError(cmd, errors.New("--to and --branch cannot be empty"))
		case !o.changesFiles() && len(o.Paths) > 0:
			return usageError(cmd, errors.New("--branch brings whole commits, so it takes no paths"))
		}
		st, err := openStore()
		if err != nil {
			return err
		}
		defer st.Close()
		if o.Run, err = findRun(st, args[0]); err != nil {
			return err
		}
		if !o.Merge {
			if o.Run, err = withAllFiles(cmd.Context(), st, o.Run, "give --merge, which needs only those"); err != nil {
				return err
			}
		}
		if o.Here, err = os.Getwd(); err != nil {
			return err
		}
		o.Env, o.Outputs = environ.Parse(os.Environ()), []*os.File{os.Stdout, os.Stderr}
		job, err := restore.Open(st, o.Request)
		if err != nil {
			return err
		}
		defer job.Close()
		outliveClosedPipes() // the way to undo it comes last
		return runRestore(cmd.Context(), job, o)
	}
	return cmd
}

// runRestore checks everything before it changes anything.
func runRestore(ctx context.Context, job *restore.Job, o restoreOptions) (err error) {
	var branch *restore.Branch
	if o.branch != "" {
		if branch, err = job.Branch(ctx, o.branch); err != nil {
			return err
		}
		defer branch.Close()
	}
	if o.changesFiles() {
		progress := termout.StartProgress("comparing the files")
		err := job.Prepare()
		if progress.Stop(); err != nil {
			return err
		}
	}
	if branch != nil && !o.dryRun {
		if err := branch.Create(); err != nil {
			return err
		}
	}
	if o.changesFiles() && !o.dryRun {
		if err := changeFiles(job); err != nil {
			return err
		}
	}
	if err := printRestore(job, branch, o); err != nil || len(job.Conflicts) == 0 {
		return err
	}
	return exitError{code: exitDifference}
}

func changeFiles(job *restore.Job) error {
	if err := os.MkdirAll(job.Dir, 0o777); err != nil || len(job.Changes) == 0 {
		return err
	}
	if err := job.Save(); err != nil {
		return err
	}
	say("saved %s as %s", job.Dir, job.Saved) // now, in case there is no later
	defer termout.StartProgress("restoring").Stop()
	if err := job.Apply(); err != nil {
		return withHint(err, "some files may have changed; "+undoHint(job))
	}
	return nil
}
