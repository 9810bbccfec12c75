package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/pack"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/view"
)

func newPackCommand() *cobra.Command {
	var (
		options pack.Options
		output  string
	)
	cmd := &cobra.Command{
		Use:   "pack RUN -o DIR|FILE.zip",
		Short: "Write a run as files, to send to someone or to commit as a test",
		Long: `Write a run's calls, output and files to a folder or a zip. The same run always
gives the same bytes. A pack under goldens/ is a test: see playhead test. The
rules of playhead redact mask all of it.

--files says how much of the workspace goes along:
  changed   the first commit's id, what was uncommitted at the start, and each
            file that the run changed, before and after
  all       every file, for someone who does not have the repository
  none      no files`,
		Example: `  playhead pack last -o bug.zip
  playhead pack flaky-test -o goldens/flaky-test`,
		Args: wantArgs(1, 1, "a run: an id, a name or last"),
	}
	asJSON := jsonFlag(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `PATH`, as a zip if it ends in .zip")
	cmd.Flags().StringVar((*string)(&options.Scope), "files", string(pack.Changed), "which files go along: `changed|all|none`")
	cmd.Flags().BoolVar(&options.Session, "session", false, "add the agent's own session, so that the run can be rewound")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if output == "" || output == "-" {
			return usageError(cmd, errors.New("say where the pack goes, with -o and a folder or a zip"))
		}
		if !slices.Contains([]pack.Scope{pack.Changed, pack.All, pack.None}, options.Scope) {
			return usageError(cmd, fmt.Errorf("--files is changed, all or none, not %q", options.Scope))
		}
		return packRun(cmd, args[0], output, options, *asJSON)
	}
	return cmd
}

func packRun(cmd *cobra.Command, ref, output string, options pack.Options, asJSON bool) error {
	st, err := openStore()
	if err != nil {
		return err
	}
	defer st.Close()
	run, err := findRun(st, ref)
	if err != nil {
		return err
	}
	if options.Checkout, err = os.Getwd(); err != nil {
		return err
	}
	settings, err := config.Load(project.Root(options.Checkout))
	if err != nil {
		return err
	}
	options.Rules = settings.Redactions
	progress := termout.StartProgress("packing")
	report, err := pack.Write(cmd.Context(), st, run, output, options)
	progress.Stop()
	if _, absent := errors.AsType[*pack.NoCommitError](err); absent && !run.Files.ArePartial() {
		return withHint(err, "give --files all, which needs no commit")
	} else if err != nil {
		return explainNoCommit(err, "leave out --files all")
	}
	for _, path := range report.Unnameable {
		say("warning: %q is left out, since a pack cannot hold such a name", path)
	}
	if options.Session && !report.Session {
		say("warning: run %s has no session of its agent's to add", run.ID)
	}
	say("packed %s into %s: %s, %s, %s", run.ID, output, view.Count(report.Calls, "call"), packedFiles(report), humanize.Bytes(uint64(report.Size)))
	if sayRedaction(report.Redaction); asJSON {
		return printJSON(report)
	}
	return nil
}

func packedFiles(report pack.Report) string {
	files := view.Count(report.Files, "file")
	switch {
	case report.Scope == pack.None:
		return "no files"
	case report.Scope == pack.All:
		return "all " + files
	case report.Base == "":
		return "all " + files + " (there was no commit to start from)"
	case report.Uncommitted > 0:
		files += fmt.Sprintf(" (%d uncommitted at the start)", report.Uncommitted)
	}
	return fmt.Sprintf("%s on top of commit %.12s", files, report.Base)
}
