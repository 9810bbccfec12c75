package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/playhead/playhead/internal/search"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/view"
)

func newSearchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search TEXT",
		Short: "Find text in prompts, answers and tool calls",
		Long: `Find text in prompts, answers, thinking, tool calls and tool results, newest run first.

A hit holds every word, in any order and any case, and a word also finds those that
start with it. Words in double quotes must be whole and in that order. Nothing else
has a meaning. It exits with 0 whether or not it finds anything.`,
		Example: `  playhead search flaky test
  playhead search '"connection refused"' --run last
  playhead search -- --force`,
		Args: wantArgs(1, -1, "the text to look for"),
	}
	asJSON := jsonFlag(cmd)
	limit := cmd.Flags().UintP("limit", "n", 50, "show only the first `N` hits, or all for 0")
	ref := cmd.Flags().String("run", "", "look only in this `RUN`")
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		query := search.Query{Text: strings.Join(words, " "), Limit: int(min(*limit, 1<<30))}
		result, err := findHits(query, *ref)
		if err != nil && !errors.Is(err, errNoStore) {
			return err
		}
		if *asJSON {
			err = printJSON(search.Summaries(result.Hits))
		} else {
			err = printHits(result.Hits)
		}
		switch {
		case !search.HasWords(query.Text):
			say("nothing found: a search needs a letter or a digit")
		case len(result.Hits) == 0 && !*asJSON:
			say("nothing found. Try fewer words, or only the start of one")
		case result.Next != 0 || len(result.More) > 0:
			say("stopped at %s; --limit 0 shows all", view.Count(len(result.Hits), "hit"))
		}
		return err
	}
	return cmd
}

func findHits(query search.Query, ref string) (search.Result, error) {
	st, err := openStore()
	if err != nil {
		return search.Result{}, err
	}
	defer st.Close()
	if ref != "" {
		run, err := findRun(st, ref)
		if err != nil {
			return search.Result{}, err
		}
		query.RunID = run.ID
	}
	notice := time.AfterFunc(3*time.Second, func() { say("indexing the calls that are new since the last search") })
	_, err = search.Update(context.Background(), st)
	if notice.Stop(); err != nil {
		return search.Result{}, err
	}
	return search.Search(context.Background(), st, query)
}

func printHits(hits []search.Hit) error {
	var bold, plain string
	if term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" {
		bold, plain = "\x1b[1m", "\x1b[m"
	}
	var out strings.Builder
	for i, hit := range hits {
		if run := hit.Run; i == 0 || run.ID != hits[i-1].Run.ID {
			if i > 0 {
				out.WriteByte('\n')
			}
			heading := strings.TrimSpace(run.ID+"  "+run.Name) + "  " + run.Started.Format(time.DateOnly+" 15:04") + "  " + whatRan(run)
			fmt.Fprintln(&out, termtext.Escape(strings.ReplaceAll(heading, "\n", " ")))
		}
		fmt.Fprintf(&out, "  call %-4d %-11s  ", hit.Call, strings.ReplaceAll(hit.Field, "_", " "))
		for piece, marked := range hit.Pieces() {
			if piece = termtext.Escape(piece); marked {
				piece = bold + piece + plain
			}
			out.WriteString(piece)
		}
		out.WriteByte('\n')
	}
	_, err := os.Stdout.WriteString(out.String())
	return err
}
