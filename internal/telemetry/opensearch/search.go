package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/search"
	"github.com/playhead/playhead/internal/view"
)

// mostHits is OpenSearch's own limit for one request.
const mostHits = 10_000

// A Query has the words of a local search, and values that must be equal.
type Query struct {
	Text                  string
	Run, Repository, User string // Run may be the start of an id; User is a name or an address
	Limit                 int    // 0 for as many as the cluster gives
}

// A Hit is a span or a text that holds all that was asked for. Its JSON is promised for good.
type Hit struct {
	Run        string    `json:"run"`
	Name       string    `json:"name"`
	Started    time.Time `json:"started"`
	Agent      string    `json:"agent"`
	Repository string    `json:"repository"`
	User       string    `json:"user"`
	Call       int       `json:"call"`  // 0 for what belongs to none
	Field      string    `json:"field"` // the kind of span or text
	Snippet    string    `json:"snippet"`

	Marks []search.Span `json:"-"`
}

// Search returns hits, those of the newest run first, and how many there are in all.
func (x *Index) Search(ctx context.Context, q Query) (hits []Hit, total int, err error) {
	body, err := x.ask(ctx, http.MethodPost, x.name+"/_search", object{
		"query": object{"bool": object{"filter": q.conditions()}}, "size": min(cmp.Or(q.Limit, mostHits), mostHits), "track_total_hits": true,
		"sort": []object{{"run_started": "desc"}, {"playhead.run.id": "asc"}, {"@timestamp": "asc"}},
	})
	hits = []Hit{}
	if status, ok := errors.AsType[*outbox.StatusError](err); ok && status.Code == http.StatusNotFound && bytes.HasPrefix(status.Body, []byte("no such index")) {
		return hits, 0, nil // nobody has sent a run yet
	} else if err != nil {
		return nil, 0, err
	}
	var answer struct {
		Hits *struct {
			Total struct{ Value int }
			Hits  []struct {
				Source source `json:"_source"`
			}
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil || answer.Hits == nil {
		return nil, 0, errNotOpenSearch
	}
	for _, found := range answer.Hits.Hits {
		s := found.Source
		hit := Hit{Run: s.Run, Name: s.Name, Started: s.Started, Agent: s.Agent, Repository: s.Repository, User: cmp.Or(s.Email, s.User, s.Hash), Call: s.Call, Field: s.Kind}
		if s.Kind == "run" {
			hit.Snippet = s.summary()
		} else {
			hit.Snippet, hit.Marks = search.Excerpt(q.Text, s.Text)
		}
		hits = append(hits, hit)
	}
	return hits, answer.Hits.Total.Value, nil
}

type source struct {
	Run        string    `json:"playhead.run.id"`
	Name       string    `json:"playhead.run.name"`
	Started    time.Time `json:"run_started"`
	Agent      string    `json:"gen_ai.agent.name"`
	Repository string    `json:"vcs.repository.name"`
	Email      string    `json:"user.email"`
	User       string    `json:"user.full_name"`
	Hash       string    `json:"user.hash"`
	Call       int       `json:"playhead.call.n"`
	Kind       string    `json:"kind"`
	Text       string    `json:"text"`

	RunKind string   `json:"playhead.run.kind"`
	Failure string   `json:"failure"`
	Calls   int      `json:"playhead.run.calls"`
	Cost    *float64 `json:"playhead.run.cost_usd"`
	Commit  string   `json:"playhead.commit.start"`
}

// summary stands for a run's own text, which is a list of names and ids.
func (s source) summary() string {
	text := fmt.Sprintf("%s, %s, %s", s.RunKind, cmp.Or(s.Failure, "ok"), view.Count(s.Calls, "call"))
	if s.Cost != nil {
		text += ", " + view.Cost(s.Cost)
	}
	if s.Commit != "" {
		text += fmt.Sprintf(", from commit %.7s", s.Commit)
	}
	return text
}

// conditions uses no query that has a syntax, so nothing typed can become one.
func (q Query) conditions() (all []object) {
	for _, term := range search.Terms(q.Text) {
		kind, match := "match_phrase", object{"query": term.Text}
		if term.Prefix && term.Words == 1 {
			kind = "match_bool_prefix" // the other tries only some of the longer words
		} else if term.Prefix {
			kind, match["max_expansions"] = "match_phrase_prefix", 500
		}
		all = append(all, object{kind: object{"text": match}})
	}
	if all == nil { // without words, the runs themselves
		all = append(all, equals("run", "kind"))
	}
	if q.Run != "" {
		all = append(all, object{"prefix": object{"playhead.run.id": q.Run}})
	}
	if q.Repository != "" {
		all = append(all, equals(q.Repository, "vcs.repository.name"))
	}
	if q.User != "" {
		all = append(all, equals(q.User, "user.email", "user.full_name", "user.hash"))
	}
	return all
}

// equals asks that one of some fields has a value.
func equals(value string, fields ...string) object {
	var either []object
	for _, field := range fields {
		either = append(either, object{"term": object{field: object{"value": value, "case_insensitive": true}}})
	}
	return object{"bool": object{"should": either}}
}
