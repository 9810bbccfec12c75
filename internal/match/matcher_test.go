package match

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

func split(body string) chunk.Body {
	return chunk.NewSplitter(func(b []byte) []byte { return b }).Split([]byte(body))
}

func callTo(path string, n int) trace.Call {
	return trace.Call{N: n, Method: "POST", Path: path, Provider: "any", Role: trace.Main}
}

func matcherOf(rules Rules, path string, bodies ...string) *Matcher {
	var calls []trace.Call
	for i := range bodies {
		calls = append(calls, callTo(path, i+1))
	}
	return NewMatcher(rules, calls, func(n int) (chunk.Body, error) { return split(bodies[n-1]), nil })
}

func mustMatch(t *testing.T, m *Matcher, path, body string) Result {
	t.Helper()
	result, err := m.Match(Read(callTo(path, 1), split(body)))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestWhatMakesAMatchExactDriftOrAMiss(t *testing.T) {
	const recorded = `{"model":"m","temperature":1,"metadata":{"user_id":"u1"},"system":"In /old/dir on day 1.","tools":[{"name":"run"}],"messages":[
		{"role":"user","content":[{"type":"text","text":"<note>a</note>"},{"type":"text","text":"Go"}]},
		{"role":"system","content":"Mind [b,a]"},
		{"role":"assistant","content":[{"type":"tool_use","id":"t1","name":"run","input":{"id":7}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":"ok"}]}]}`
	rules := Rules{
		Masks:    []*regexp.Regexp{regexp.MustCompile(`day \d+`)},
		Injected: []*regexp.Regexp{regexp.MustCompile(`<note>.*</note>`)},
		Listings: []Listing{{regexp.MustCompile(`\[.*\]`), regexp.MustCompile(`\w`)}},
		Folders:  []Folder{{"/old/dir", "<workspace>"}, {"/new", "<workspace>"}, {"/", "~"}},
	}
	for _, c := range []struct {
		rule, old, now string
		want           trace.Match
		place          string
	}{
		{"ids do not count", `"t1"`, `"t2"`, trace.Exact, ""},
		{"nor does the user's id", `"u1"`, `"u2"`, trace.Exact, ""},
		{"nor the workspace", "/old/dir", "/new", trace.Exact, ""},
		{"nor masked text", "day 1", "day 22", trace.Exact, ""},
		{"nor a block that is all masked", `{"type":"text","text":"Go"}`, `{"type":"text","text":"day 3"},{"type":"text","text":"Go"}`, trace.Exact, ""},
		{"nor a listing's order", "b,a", "a,b", trace.Exact, ""},
		{"nor key order and spacing", `{"type":"text","text":"Go"}`, `{ "text":"G\u006f", "type":"text" }`, trace.Exact, ""},
		{"nor a cache marker", `"Go"`, `"Go","cache_control":{"type":"ephemeral"}`, trace.Exact, ""},
		{"a string is one text block", `"Mind [b,a]"`, `[{"type":"text","text":"Mind [b,a]"}]`, trace.Exact, ""},
		{"a parameter drifts", `"temperature":1`, `"temperature":0`, trace.Drift, "temperature"},
		{"so does a new one", `"temperature":1`, `"temperature":1,"seed":4`, trace.Drift, "seed"},
		{"and the system prompt", "In /", "At /", trace.Drift, "system"},
		{"and a listing's entries", "b,a", "b,c", trace.Drift, "messages.1.content.0.text"},
		{"and the tools", `{"name":"run"}]`, `{"name":"run"},{"name":"walk"}]`, trace.Drift, "tools.1"},
		{"and a tool's result", `"ok"`, `"no"`, trace.Drift, "messages.3.content.0.content"},
		{"and injected text", "<note>a", "<note>b", trace.Drift, "messages.0.content.0.text"},
		{"another model misses", `"model":"m"`, `"model":"n"`, trace.Miss, "the endpoint"},
		{"so does asking for a stream", `"model":"m"`, `"model":"m","stream":true`, trace.Miss, "the endpoint"},
		{"and another prompt", `"Go"`, `"Stop"`, trace.Miss, "the prompt, entry 1"},
		{"and an id among a tool's arguments", `"id":7`, `"id":8`, trace.Miss, "the model's turn, entry 2"},
		{"and one more prompt", `"ok"}]}`, `"ok"}]},{"role":"user","content":"More"}`, trace.Miss, "the prompt, entry 3"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			if !strings.Contains(recorded, c.old) {
				t.Fatal("the case changes nothing")
			}
			result := mustMatch(t, matcherOf(rules, "/v1/messages", recorded), "/v1/messages", strings.ReplaceAll(recorded, c.old, c.now))
			if result.Match != c.want || c.place != "" && !strings.HasPrefix(fmt.Sprint(result.Differences), "[{"+c.place+" ") {
				t.Errorf("got %s with %q, want %s in %s", result.Match, result.Differences, c.want, c.place)
			}
		})
	}
}

// In any order of requests, each gets the first unused call that is exact, else
// the first that drifts, and else nothing.
func TestExactBeatsDriftAndThenRecordedOrderDecides(t *testing.T) {
	type request struct{ prompt, system, id int }
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() (request, string) {
		q := request{r.IntN(3), r.IntN(3), r.IntN(2)}
		return q, fmt.Sprintf(`{"user":"%d","messages":[{"role":"system","content":"s%d"},{"role":"user","content":"p%d"}]}`, q.id, q.system, q.prompt)
	}
	for range 200 {
		requests, bodies := make([]request, 8), make([]string, 8)
		for i := range requests {
			requests[i], bodies[i] = draw()
		}
		m := matcherOf(Rules{}, "/v1/chat/completions", bodies...)
		used := map[int]bool{}
		for range 10 {
			q, body := draw()
			want, n := trace.Miss, 0
			for i, was := range requests {
				switch {
				case used[i+1] || was.prompt != q.prompt || want == trace.Exact:
				case was.system == q.system:
					want, n = trace.Exact, i+1
				case want == trace.Miss:
					want, n = trace.Drift, i+1
				}
			}
			used[n] = true
			if got := mustMatch(t, m, "/v1/chat/completions", body); got.Match != want || want != trace.Miss && got.Call.N != n {
				t.Fatalf("%v among %v is %s of call %d, want %s of call %d", q, requests, got.Match, got.Call.N, want, n)
			}
		}
		delete(used, 0)
		if len(m.Unused()) != len(requests)-len(used) {
			t.Fatalf("%d calls are unused, after %d were used", len(m.Unused()), len(used))
		}
	}
}

func TestAnEndpointWithNoConversationMatchesOnlyExactly(t *testing.T) {
	const path = "/v1/embeddings"
	for body, want := range map[string]trace.Match{
		`{"input":"a", "model":"e"}`: trace.Exact, `{"model":"e","input":"b"}`: trace.Miss,
		`{"model":"e","input":"a","tags":[]}`: trace.Miss, `{"model":"e","input":"a","parts":[{"text":""}]}`: trace.Miss,
	} {
		if got := mustMatch(t, matcherOf(Rules{}, path, `{"model":"e","input":"a"}`), path, body); got.Match != want {
			t.Errorf("%s is %s, want %s", body, got.Match, want)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`{"model":"m","messages":[{"role":"user","content":"é"}]}`, `{"messages":[{"role":"user","content":[]}],"system":[{}]}`)
	f.Fuzz(func(t *testing.T, recorded, other string) {
		for _, path := range []string{"/v1/messages", "/v1/responses", "/v1/files"} {
			m := matcherOf(Rules{}, path, recorded, recorded)
			mustMatch(t, m, path, other)
			if got := mustMatch(t, m, path, recorded); got.Match != trace.Exact {
				t.Errorf("%q is %s of itself", recorded, got.Match)
			}
		}
	})
}
