package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/search"
	"github.com/playhead/playhead/internal/telemetry/opensearch"
	"github.com/playhead/playhead/internal/termout"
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
has a meaning. It exits with 0 whether or not it finds anything.

With --team it looks in the OpenSearch that your team sends its runs to. That also
finds a run by its name, repository, person or commit, and without TEXT lists them all.`,
		Example: `  playhead search flaky test
  playhead search '"connection refused"' --run last
  playhead search -- --force
  playhead search --team migration --repo shop`,
	}
	asJSON := jsonFlag(cmd)
	limit := limitFlag(cmd, 50, "the first `N` hits")
	ref := cmd.Flags().String("run", "", "look only in this `RUN`")
	team := cmd.Flags().Bool("team", false, "look in the team's OpenSearch")
	repository := cmd.Flags().String("repo", "", "with --team, only in the repository of this `NAME`")
	user := cmd.Flags().String("user", "", "with --team, only in the runs of this git name or `ADDRESS`")
	cmd.Args = func(cmd *cobra.Command, words []string) error {
		if *team {
			return nil
		} else if *repository != "" || *user != "" {
			return usageError(cmd, errors.New("--repo and --user go with --team"))
		}
		return wantArgs(1, -1, "the text to look for")(cmd, words)
	}
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		query := search.Query{Text: strings.Join(words, " "), Limit: *limit}
		if *team {
			return searchTeam(cmd.Context(), opensearch.Query{Text: query.Text, Run: *ref, Repository: *repository, User: *user, Limit: query.Limit}, *asJSON)
		}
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
	progress := termout.StartProgress("indexing the calls that are new since the last search")
	_, err = search.Update(context.Background(), st)
	if progress.Stop(); err != nil {
		return search.Result{}, err
	}
	return search.Search(context.Background(), st, query)
}

func printHits(hits []search.Hit) error {
	var out strings.Builder
	for i, hit := range hits {
		if run := hit.Run; i == 0 || run.ID != hits[i-1].Run.ID {
			if i > 0 {
				out.WriteByte('\n')
			}
			heading := strings.TrimSpace(run.ID+"  "+run.Name) + "  " + run.Started.Format(time.DateOnly+" 15:04") + "  " + whatRan(run)
			fmt.Fprintln(&out, termtext.Escape(strings.ReplaceAll(heading, "\n", " ")))
		}
		writeHit(&out, fmt.Sprint("call ", hit.Call), hit)
	}
	_, err := os.Stdout.WriteString(out.String())
	return err
}

func writeHit(out *strings.Builder, place string, hit search.Hit) {
	painter := termout.PainterFor(os.Stdout)
	fmt.Fprintf(out, "  %-9s %-11s  ", place, termtext.Line(strings.ReplaceAll(hit.Field, "_", " "), 40))
	for piece, marked := range hit.Pieces() {
		if piece = termtext.Escape(piece); marked {
			piece = painter.Paint(termout.Bold, piece)
		}
		out.WriteString(piece)
	}
	out.WriteByte('\n')
}
