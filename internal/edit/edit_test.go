package edit

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/trace"
)

var rules = &match.Rules{Injected: []*regexp.Regexp{regexp.MustCompile(`<note>.*?</note>`)}}

func request(path, body string) Request {
	return Request{provider.Identify(http.MethodPost, path).Format, path, body}
}

// A wire spells conversations in one format. In its patterns, $ stands for a JSON string.
type wire struct {
	path, envelope, prompt string
	answer, thinking, call string // the first holds the others
	results, result        string
}

const anthropicTurns = `"messages": [%s]}`

func wires() map[string]wire {
	messages := wire{
		"/v1/messages", `{"model":"old", "max_tokens":1.0,` + anthropicTurns, `{"role":"user","content":$}`,
		`{"role":"assistant","content":[%s]}`, `{"type":"thinking","thinking":"\u003c","signature":$}`, `{"type":"tool_use","id":$,"name":"sh","input":{}}`,
		`{"role":"user","content":[%s]}`, `{"type":"tool_result","tool_use_id":$,"content":"OUTPUT"}`,
	}
	converse := wire{
		"/model/arn%3Aaws%3Aprofile%2Fold/converse", `{` + anthropicTurns, `{"role":"user","content":[{"text":$}]}`,
		`{"role":"assistant","content":[%s]}`, `{"reasoningContent":{"reasoningText":{"signature":$}}}`, `{"toolUse":{"toolUseId":$,"name":"sh","input":{}}}`,
		`{"role":"user","content":[%s,{"cachePoint":{}}]}`, `{"toolResult":{"toolUseId":$,"content":[{"text":"OUTPUT"}]}}`,
	}
	invoke, nova, vertex := messages, converse, messages
	invoke.path, invoke.envelope = "/model/us.old-v1%3A0/invoke", `{"anthropic_version":"b",`+anthropicTurns
	vertex.path, vertex.envelope = "/v1/projects/old/publishers/anthropic/models/old@1:streamRawPredict", invoke.envelope
	nova.path = "/model/old/invoke-with-response-stream"
	return map[string]wire{
		"anthropic": messages, "converse": converse, "invoke": invoke, "nova": nova, "vertex": vertex,
		"chat": {
			"/openai/deployments/old/chat/completions", `{"model":"old",` + anthropicTurns, `{"role":"user","content":$}`,
			`{"role":"assistant","tool_calls":[%s]}`, "", `{"type":"function","id":$,"function":{"name":"sh","arguments":"{}"}}`,
			"%s", `{"role":"tool","tool_call_id":$,"content":"OUTPUT"}`,
		},
		"responses": {
			"/v1/responses", `{"input":[%s] , "model":"old"}`, `{"role":"user","content":$}`,
			"%s", `{"type":"reasoning","encrypted_content":$}`, `{"type":"function_call","call_id":$,"name":"sh","arguments":"{}"}`,
			"%s", `{"type":"function_call_output","call_id":$,"output":"OUTPUT"}`,
		},
		"gemini": {
			"/v1beta/models/old:generateContent", `{"contents":[%s]}`, `{"role":"user","parts":[{"text":$}]}`,
			`{"role":"model","parts":[%s]}`, `{"text":"hm","thought":true,"thoughtSignature":$}`, `{"functionCall":{"id":$,"name":"sh"},"thoughtSignature":"seal"}`,
			`{"role":"user","parts":[%s]}`, `{"functionResponse":{"id":$,"name":"sh","response":{"output":"OUTPUT"}}}`,
		},
	}
}

func fill(pattern, text string) string { return strings.Replace(pattern, "$", quote(text), 1) }

// A talk is a prompt and the rounds of tool calls after it.
type talk struct {
	wire
	comma  string
	rounds []string
}

func drawTalk(t *rapid.T, w wire, name string) talk {
	c := talk{wire: w, comma: rapid.SampledFrom([]string{",", ", ", " ,\n\t"}).Draw(t, "comma")}
	c.rounds = []string{fill(w.prompt, name+" <note>first</note>")}
	for round := range rapid.IntRange(1, 5).Draw(t, "rounds") {
		var answer, results []string
		if w.thinking != "" && rapid.Bool().Draw(t, "thinks") {
			answer = append(answer, fill(w.thinking, fmt.Sprint("seal", round)))
		}
		for n := range rapid.IntRange(1, 3).Draw(t, "calls") {
			id := fmt.Sprint(name, round, "-", n)
			answer, results = append(answer, fill(w.call, id)), append(results, fill(w.result, id))
		}
		c.rounds = append(c.rounds, fmt.Sprintf(w.answer+c.comma+w.results, strings.Join(answer, c.comma), strings.Join(results, c.comma)))
	}
	return c
}

func (c talk) of(rounds ...string) Request {
	return request(c.path, fmt.Sprintf(c.envelope, strings.Join(rounds, c.comma)))
}

func blocks(r Request) (all []trace.Block) {
	turns, _ := r.history()
	for _, turn := range turns {
		all = append(all, r.Format.Turn(turn).Blocks...)
	}
	return all
}

func forEachWire(t *testing.T, property func(*rapid.T, talk)) {
	for name, w := range wires() {
		t.Run(name, func(t *testing.T) { rapid.Check(t, func(t *rapid.T) { property(t, drawTalk(t, w, "job")) }) })
	}
}

func wantAccepted(t *rapid.T, r Request) {
	if err := scripted.Paired(gjson.Parse(r.Body)); err != nil || !json.Valid([]byte(r.Body)) {
		t.Fatalf("a provider would refuse this (%v): %s", err, r.Body)
	}
}

func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		part = strings.TrimPrefix(part, whole[i:i+1])
	}
	return part == ""
}

func remarkAt(t *rapid.T, r Request, words string) Remark {
	place, err := r.End(rules)
	if err != nil {
		t.Fatal(err)
	}
	return Remark{place, words}
}

func TestWordsStayAtTheirPlace(t *testing.T) {
	forEachWire(t, func(t *rapid.T, c talk) {
		at := rapid.IntRange(1, len(c.rounds)).Draw(t, "at")
		first := c.of(c.rounds[:at]...)
		words := "say " + rapid.String().Draw(t, "words")
		remarks := []Remark{remarkAt(t, first, words), remarkAt(t, first, "and more")}

		later := c.of(c.rounds[:rapid.IntRange(at, len(c.rounds)).Draw(t, "later")]...)
		later.Body = strings.NewReplacer("OUTPUT", "[cleared]", "<note>first", "<note>second").Replace(later.Body)
		said := later.Say(remarks, trace.Main, rules)
		wantAccepted(t, said)
		if !isSubsequence(later.Body, said.Body) {
			t.Fatalf("bytes of the agent's were changed:\n%s\n%s", later.Body, said.Body)
		}
		want := slices.Insert(blocks(later), len(blocks(first)), trace.Block{Kind: trace.Text, Text: words}, trace.Block{Kind: trace.Text, Text: "and more"})
		if got := blocks(said); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v\nwant %v", got, want)
		}
	})
}

func TestWordsGoOnlyWhereTheirTurnIs(t *testing.T) {
	forEachWire(t, func(t *rapid.T, c talk) {
		at := rapid.IntRange(2, len(c.rounds)).Draw(t, "at")
		remarks := []Remark{remarkAt(t, c.of(c.rounds[:at]...), "WORDS")}
		kept := rapid.IntRange(1, len(c.rounds)).Draw(t, "kept")
		compacted := c.of(append([]string{fill(c.prompt, "a summary")}, c.rounds[kept:]...)...).Say(remarks, trace.Main, rules)
		wantAccepted(t, compacted)
		if has := strings.Contains(compacted.Body, "WORDS"); has != (kept < at) {
			t.Fatalf("the words are there: %t, in %s", has, compacted.Body)
		}
		other := c.of(drawTalk(t, c.wire, "other").rounds...)
		if said := other.Say(remarks, trace.Main, rules); said != other {
			t.Fatalf("another conversation became %s", said.Body)
		}
	})
}

func TestASideCallGetsOnlyWordsThatWereAnswered(t *testing.T) {
	forEachWire(t, func(t *rapid.T, c talk) {
		title, summary := c.of(c.rounds[0]), c.of(c.rounds...)
		remarks := []Remark{remarkAt(t, title, "WORDS")}
		if title.Say(remarks, trace.Side, rules) != title || !strings.Contains(summary.Say(remarks, trace.Side, rules).Body, "WORDS") {
			t.Fatal("want the words in the summary's request, and not in the title's")
		}
	})
}

func TestAnotherModelChangesNothingElse(t *testing.T) {
	forEachWire(t, func(t *rapid.T, c talk) {
		before := c.of(c.rounds...)
		model := rapid.StringMatching(`n[a-z0-9.@?# %-]{1,9}(:0)?`).Draw(t, "model")
		after, err := before.WithModel(model)
		if err != nil {
			t.Fatal(err)
		}
		was, now := provider.Identify(http.MethodPost, before.Path), provider.Identify(http.MethodPost, after.Path)
		if was.Model != "" {
			was.Model = model
		}
		if was != now || strings.ContainsAny(after.Path, "?# ") || after.Body != strings.Replace(before.Body, `"model":"old"`, `"model":`+quote(model), 1) {
			t.Fatalf("got %s %s", after.Path, after.Body)
		}
	})
}

func TestUnsealingLeavesNoSealAndAllTheRest(t *testing.T) {
	forEachWire(t, func(t *rapid.T, c talk) {
		before := c.of(c.rounds...)
		after := before.Unseal(before.Seals())
		wantAccepted(t, after)
		spoken := func(r Request) string {
			return fmt.Sprint(slices.DeleteFunc(blocks(r), func(b trace.Block) bool { return b.Kind == trace.Thinking }))
		}
		if strings.Contains(after.Body, `"seal`) || spoken(after) != spoken(before) || before.Unseal(Seals{"other": true}) != before {
			t.Fatalf("%s became %s", before.Body, after.Body)
		}
	})
}

func TestNoBodyMakesAnEditPanic(t *testing.T) {
	forEachWire(t, func(t *rapid.T, c talk) {
		r := c.of(c.rounds...)
		remarks := []Remark{remarkAt(t, r, "words")}
		start := rapid.IntRange(0, len(r.Body)).Draw(t, "start")
		junk := rapid.SampledFrom([]string{"", "null", "[", "]", "{", "}", `"`, ",", "1"}).Draw(t, "junk")
		r.Body = r.Body[:start] + junk + r.Body[rapid.IntRange(start, len(r.Body)).Draw(t, "end"):]
		valid := json.Valid([]byte(r.Body))
		r, _ = r.Say(remarks, trace.Main, rules).Unseal(r.Seals()).WithModel("new")
		if valid && !json.Valid([]byte(r.Body)) {
			t.Fatalf("JSON became %s", r.Body)
		}
	})
}

func wantBody(t *testing.T, r Request, want string) {
	t.Helper()
	if r.Body != want {
		t.Errorf("got  %s\nwant %s", r.Body, want)
	}
}

func TestWordsInRequestsOfOtherShapes(t *testing.T) {
	for name, c := range map[string]struct{ path, body, want string }{
		"before a system message and the start of an answer": {
			"/v1/messages",
			`{"messages":[{"role":"user","content":[{"type":"text","text":"a","cache_control":{}}]},{"role":"system","content":"s"},{"role":"assistant","content":"{"}]}`,
			`{"messages":[{"role":"user","content":[{"type":"text","text":"a","cache_control":{}},{"type":"text","text":"W"}]},{"role":"system","content":"s"},{"role":"assistant","content":"{"}]}`,
		},
		"a bare prompt": {
			"/v1/responses", `{"input":"a"}`, `{"input":[` + responses.userTurn(`"a"`) + "," + responses.userTurn(`"W"`) + `]}`,
		},
		"one turn with one part, behind Gemini's login": {
			"/v1internal:generateContent", `{"request":{"contents":{"parts":{"text":"a"}}}}`, `{"request":{"contents":[{"parts":[{"text":"a"},{"text":"W"}]}]}}`,
		},
		"a prompt that is only continued": {"/model/llama/invoke", `{"prompt":"a"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := request(c.path, c.body)
			place, err := r.End(rules)
			if (err != nil) != (c.want == "") {
				t.Fatalf("got the error %v", err)
			} else if err == nil {
				wantBody(t, r.Say([]Remark{{place, "W"}}, trace.Main, rules), c.want)
			}
		})
	}
}

func TestGeminiIsToldOfCallsThatNobodySigned(t *testing.T) {
	r, _ := request("/v1beta/models/a:generateContent", `{"contents":[{"role":"model","parts":[{"functionCall":{}},{"functionCall":{}}]}]}`).WithModel("b")
	wantBody(t, r, `{"contents":[{"role":"model","parts":[{"functionCall":{},"thoughtSignature":"`+noSignature+`"},{"functionCall":{}}]}]}`)
}

func TestRememberedAnswersAreExpanded(t *testing.T) {
	var m Memory
	ask := func(fields string) Request { return request("/v1/responses", "{"+fields+"}") }
	const call = `{"type":"function_call","id":"fc","call_id":"c"}`
	m.Add(ask(`"input":[{"n":1}]`), []byte(`{"id":"a","output":[{"type":"reasoning","id":"rs"},`+call+`]}`))
	m.Add(ask(`"previous_response_id":"a","input":[{"role":"user"}]`), []byte(
		"data: "+`{"type":"response.output_item.done","item":{"n":4}}`+"\n\ndata: "+`{"type":"response.completed","response":{"id":"b","output":[]}}`+"\n\n"))
	m.Add(ask(`"previous_response_id":"older","input":[{"n":5}]`), []byte(`{"id":"c"}`))
	m.Add(ask(`"previous_response_id":"loop","input":[{"n":6}]`), []byte(`{"id":"loop"}`))
	for fields, want := range map[string]string{
		`"previous_response_id":"b","input":[{}]`:    `"input":[{"n":1},{"type":"reasoning","id":"rs"},` + call + `,{"role":"user"},{"n":4},{}]`,
		`"store":false,"previous_response_id":"a"`:   `"store":false,"input":[{"n":1},{"type":"function_call","call_id":"c"}]`,
		`"previous_response_id":"c","input":[]`:      `"previous_response_id":"older","input":[{"n":5}]`,
		`"previous_response_id":"loop","input":[]`:   `"previous_response_id":"loop","input":[{"n":6}]`,
		`"previous_response_id":"live", "input":"a"`: `"previous_response_id":"live", "input":"a"`,
	} {
		wantBody(t, m.Expand(ask(fields)), "{"+want+"}")
	}
}
