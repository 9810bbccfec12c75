package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/build"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/export"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/runpage"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/termout"
)

func exportFormat(name string, lineage bool) (export.Format, error) {
	switch name {
	case "html":
		return runpage.WriteFile, nil
	case "har":
		return export.HAR(build.Version()), nil
	case "cast":
		if lineage {
			return nil, errors.New("a cast is of one run, so --lineage does not go with it")
		}
		return export.Cast, nil
	}
	return nil, fmt.Errorf("%q is no format: give html, har or cast", name)
}

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export html|har|cast RUN -o FILE",
		Short: "Write a run as one file: a page, its HTTP calls, or its terminal",
		Long: `Write a run as one file, masked by the rules of ` + "`playhead redact`" + `.

  html   the run's page, which opens from disk and loads nothing
  har    its calls, for a browser's network panel and other HTTP tools
  cast   its terminal, for asciinema`,
		Example: `  playhead export html last -o run.html
  playhead export cast flaky-test -o run.cast`,
		Args: wantArgs(2, 2, "a format and a run, as in `playhead export html last -o run.html`"),
	}
	file := cmd.Flags().StringP("output", "o", "", "the `FILE` to write, or - for stdout")
	lineage := cmd.Flags().Bool("lineage", false, "add the runs that it came from")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		format, err := exportFormat(args[0], *lineage)
		switch {
		case err != nil:
			return usageError(cmd, err)
		case *file == "":
			return usageError(cmd, errors.New("export needs -o FILE"))
		case *file == "-" && *asJSON:
			return usageError(cmd, errors.New("the export and --json cannot both go to stdout"))
		}
		id, report, err := exportRun(args[1], *file, format, *lineage)
		if err != nil {
			return err
		}
		if *file != "-" {
			say("wrote run %s to %s", id, *file)
		}
		if sayRedaction(report); *asJSON {
			return printJSON(map[string]any{"run": id, "format": args[0], "file": *file, "redaction": report})
		}
		return nil
	}
	return cmd
}

func exportRun(ref, file string, format export.Format, lineage bool) (id string, report redact.Report, err error) {
	root, err := projectRoot()
	if err != nil {
		return "", report, err
	}
	if path, _ := filepath.Abs(file); fspath.Within(path, project.StoreDir(root)) {
		return "", report, fmt.Errorf("%s is in the store, which an export could damage: give -o another place", file)
	}
	settings, err := config.Load(root)
	if err != nil {
		return "", report, err
	}
	st, err := openStore()
	if err != nil {
		return "", report, err
	}
	defer st.Close()
	run, err := findRun(st, ref)
	if err != nil {
		return "", report, err
	}
	write := func(to io.Writer) (err error) {
		report, err = export.Write(to, st, format, export.Options{Run: run, Lineage: lineage, Rules: settings.Redactions})
		return err
	}
	if file == "-" {
		err = write(os.Stdout)
	} else {
		defer termout.StartProgress("exporting").Stop()
		err = smallfile.Replace(file, 0o600, write)
	}
	return run.ID, report, err
}
