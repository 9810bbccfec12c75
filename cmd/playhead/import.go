package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/importer"
	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import har|nock|vcr FILE",
		Short: "Make a run of the model calls that another recorder has captured",
		Long: `Make a run of the model calls in a capture. FILE may be - for stdin.

  har    from a browser, Charles, Fiddler, Proxyman, mitmproxy, Polly or playhead
  nock   from nock.back, or nock's recorder with output_objects
  vcr    a JSON cassette of VCR, vcrpy or another port

Credentials are dropped, and each entry that is skipped is listed with its reason.
A capture has no command, so a replay needs yours after --.`,
		Example: `  playhead import vcr cassettes/weather.json --name weather
  playhead replay weather -- python3 agent.py`,
		Args:              wantArgs(2, 2, "a format and a file, as in `playhead import har session.har`"),
		ValidArgsFunction: completeImport,
	}
	asJSON := jsonFlag(cmd)
	name := cmd.Flags().String("name", "", "give the run a `NAME`")
	all := cmd.Flags().Bool("all", false, "also import calls that generate no text, such as embeddings and token counts")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		format := strings.ToLower(args[0])
		if !slices.Contains(importer.Formats(), format) {
			return usageError(cmd, fmt.Errorf("%q is no format: give har, nock or vcr", args[0]))
		}
		capture, err := readCapture(args[1], importer.Options{Format: format, All: *all, Env: os.Environ()})
		if capture != nil {
			sayNotes("skipped ", capture.Skipped)
			sayNotes("", capture.Flaws)
		}
		if err != nil {
			return explainCapture(args[1], err)
		}
		run, err := storeCapture(capture, *name)
		if err != nil {
			return err
		}
		say("imported run %s, with %s", run.ID, view.Count(run.Totals.Calls, "call"))
		say("Next: `playhead show %s` or `playhead replay %[1]s -- YOUR COMMAND`", run.ID)
		if !*asJSON {
			return nil
		}
		return printJSON(struct {
			view.Run
			Skipped []importer.Note `json:"skipped"`
			Flaws   []importer.Note `json:"flaws"`
		}{view.Summary(run), append([]importer.Note{}, capture.Skipped...), append([]importer.Note{}, capture.Flaws...)})
	}
	return cmd
}

func completeImport(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return importer.Formats(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

func readCapture(path string, options importer.Options) (*importer.Capture, error) {
	root, err := projectRoot()
	if err == nil {
		options.Settings, err = config.Load(root)
	}
	if err != nil {
		return nil, err
	}
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
		defer termout.StartProgress("reading the capture").Stop()
	}
	capture, err := importer.Read(file, options)
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", file.Name(), err)
	}
	return capture, err
}

func explainCapture(path string, err error) error {
	importing := func(format, file string) string { return view.Command([]string{"playhead", "import", format, file}) }
	if wrong, is := errors.AsType[*importer.FormatError](err); is {
		return withHint(err, "run `"+importing(wrong.Word, path)+"`")
	}
	if errors.Is(err, importer.ErrYAML) {
		if path == "-" {
			path = "cassette.yaml"
		}
		return withHint(err, fmt.Sprintf("this converts and imports it, if Python has PyYAML:\n%s < %s | %s",
			importer.YAMLToJSON, view.Command([]string{path}), importing("vcr", "-")))
	}
	return withHint(err, "nothing was imported")
}

func storeCapture(capture *importer.Capture, name string) (run trace.Run, err error) {
	dir, err := storeDir()
	if err != nil {
		return run, err
	}
	st, err := trust.OpenStore(dir)
	if err != nil {
		return run, err
	}
	defer st.Close()
	if run, err = capture.Store(st, name); errors.Is(err, store.ErrBadName) {
		return run, withHint(err, "choose another with --name")
	}
	return run, err
}

// sayNotes gives each reason once, since a browser's capture is mostly other traffic.
func sayNotes(verb string, notes []importer.Note) {
	const shown = 5
	var reasons []string
	byReason := map[string][]importer.Note{}
	for _, note := range notes {
		if byReason[note.Reason] == nil {
			reasons = append(reasons, note.Reason)
		}
		byReason[note.Reason] = append(byReason[note.Reason], note)
	}
	for _, reason := range reasons {
		group := byReason[reason]
		var text strings.Builder
		for _, note := range group[:min(len(group), shown)] {
			fmt.Fprintf(&text, "\n  entry %d  %s", note.Entry, note.Request)
		}
		if len(group) > shown {
			fmt.Fprintf(&text, "\n  and %d more", len(group)-shown)
		}
		count := "1 entry"
		if len(group) > 1 {
			count = fmt.Sprintf("%d entries", len(group))
		}
		say("%s%s (%s)%s", verb, count, reason, &text)
	}
}
