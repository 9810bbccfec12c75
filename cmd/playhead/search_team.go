package main

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/search"
	"github.com/playhead/playhead/internal/telemetry"
	"github.com/playhead/playhead/internal/telemetry/opensearch"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/view"
)

func searchTeam(ctx context.Context, query opensearch.Query, asJSON bool) error {
	if query.Text != "" && !search.HasWords(query.Text) {
		return errors.New("a search needs a letter or a digit")
	}
	team, _, err := teamHere()
	if err != nil {
		return err
	}
	hits, total, err := team.Search(ctx, query)
	if errors.Is(err, telemetry.ErrNoIndex) {
		return withHint(err, "give [telemetry.opensearch] a url in "+config.UserFile())
	} else if err != nil {
		return withHint(err, "check [telemetry.opensearch] in "+config.UserFile())
	}
	if asJSON {
		err = printJSON(hits)
	} else {
		err = printTeamHits(hits)
	}
	if total > len(hits) {
		say("stopped at %s of %d; --limit shows more", view.Count(len(hits), "hit"), total)
	} else if total == 0 && !asJSON {
		say("nothing found. Prompts and answers are there only if their senders have switched on `content`")
	}
	return err
}

// printTeamHits escapes every field, since anyone on the team can have written it.
func printTeamHits(hits []opensearch.Hit) error {
	var out strings.Builder
	for i, hit := range hits {
		if i == 0 || hit.Run != hits[i-1].Run {
			if i > 0 {
				out.WriteByte('\n')
			}
			out.WriteString(termtext.Line(hit.Run, 40))
			for _, part := range []string{hit.Name, hit.Started.Local().Format(time.DateOnly + " 15:04"), hit.Repository, hit.User, hit.Agent} {
				if part != "" {
					out.WriteString("  " + termtext.Line(part, 80))
				}
			}
			out.WriteByte('\n')
		}
		place := ""
		if hit.Call != 0 {
			place = "call " + strconv.Itoa(hit.Call)
		}
		writeHit(&out, place, search.Hit{Field: hit.Field, Snippet: hit.Snippet, Marks: hit.Marks})
	}
	_, err := os.Stdout.WriteString(out.String())
	return err
}
