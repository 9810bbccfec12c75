package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

// A wireJob has a puppet do a job of four calls in one wire format.
type wireJob struct {
	address, envelope, prompt string
	answer, callID, result    string // gjson paths in an answer, and the turn for that id
	gzip, chained, socket     bool
}

func wireJobs() map[string]wireJob {
	const schema = `{"type":"object"}`
	messages := wireJob{
		address:  "https://api.anthropic.com/v1/messages",
		envelope: `{"model":"old-model","tools":[{"name":"bash","input_schema":` + schema + `}],"messages":[%s]}`,
		prompt:   `{"role":"user","content":"Do the job."}`,
		answer:   `[{role,content}]`, callID: `content.#(type=="tool_use").id`,
		result: `{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":"ok"}]}`,
	}
	invoke, zipped := messages, messages
	invoke.address = "https://bedrock-runtime.us-east-1.amazonaws.com/model/old-model/invoke"
	invoke.envelope = strings.Replace(messages.envelope, `"model":"old-model"`, `"anthropic_version":"bedrock-2023-05-31"`, 1)
	zipped.gzip = true
	responses := wireJob{
		address:  "https://api.openai.com/v1/responses",
		envelope: `{"model":"old-model","tools":[{"type":"function","name":"bash","parameters":` + schema + `}],"input":[%s]}`,
		prompt:   messages.prompt, answer: "output", callID: `output.#(type=="function_call").call_id`,
		result: `{"type":"function_call_output","call_id":%q,"output":"ok"}`,
	}
	chained, socket := responses, responses
	chained.chained, socket.chained, socket.socket = true, true, true
	return map[string]wireJob{
		"anthropic": messages, "gzip": zipped, "invoke": invoke, "responses": responses, "previous_response_id": chained, "websocket": socket,
		"chat": {
			address:  "https://api.openai.com/v1/chat/completions",
			envelope: `{"model":"old-model","tools":[{"type":"function","function":{"name":"bash"}}],"messages":[%s]}`,
			prompt:   messages.prompt, answer: "[choices.0.message]", callID: "choices.0.message.tool_calls.0.id",
			result: `{"role":"tool","tool_call_id":%q,"content":"ok"}`,
		},
		"gemini": {
			address:  "$GOOGLE_GEMINI_BASE_URL/v1beta/models/old-model:generateContent",
			envelope: `{"tools":[{"functionDeclarations":[{"name":"bash"}]}],"contents":[%s]}`,
			prompt:   `{"role":"user","parts":[{"text":"Do the job."}]}`, answer: "[candidates.0.content]", callID: "candidates.0.content.parts.#.functionCall.name|0",
			result: `{"role":"user","parts":[{"functionResponse":{"name":%q,"response":{"output":"ok"}}}]}`,
		},
		"converse": {
			address:  "https://bedrock-runtime.us-east-1.amazonaws.com/model/old-model/converse",
			envelope: `{"toolConfig":{"tools":[{"toolSpec":{"name":"bash"}}]},"messages":[%s]}`,
			prompt:   `{"role":"user","content":[{"text":"Do the job."}]}`, answer: "[output.message]", callID: "output.message.content.#.toolUse.toolUseId|0",
			result: `{"role":"user","content":[{"toolResult":{"toolUseId":%q,"content":[{"text":"ok"}]}}]}`,
		},
	}
}

// play returns the last answer, which is the first that calls no tool.
func (j wireJob) play(a *puppet, headers ...string) string {
	a.t.Helper()
	send := func(body string) string {
		if !j.gzip {
			return a.post(j.address, body, headers...).body
		}
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		fmt.Fprint(w, body)
		w.Close()
		return a.post(j.address, zipped.String(), "Content-Encoding", "gzip").body
	}
	if j.socket {
		conn, _, err := a.dial(j.address)
		defer must(conn, err)(a.t).Close()
		send = func(body string) string { return takeTurn(a.t, conn, body) }
	}
	for turns, previous := []string{j.prompt}, ""; ; {
		answer := send("{" + previous + fmt.Sprintf(j.envelope, strings.Join(turns, ","))[1:])
		id := gjson.Get(answer, j.callID).Str
		if id == "" {
			return answer
		}
		for _, turn := range gjson.Get(answer, j.answer).Array() {
			turns = append(turns, turn.Raw)
		}
		if j.chained {
			turns, previous = nil, `"previous_response_id":`+gjson.Get(answer, "id").Raw+","
		}
		turns = append(turns, fmt.Sprintf(j.result, id))
	}
}

func takeTurn(t *testing.T, conn *websocket.Conn, body string) string {
	t.Helper()
	err := conn.WriteMessage(websocket.TextMessage, []byte(`{"type":"response.create",`+body[1:]))
	for err == nil {
		var message []byte
		_, message, err = conn.ReadMessage()
		switch event := gjson.ParseBytes(message); event.Get("type").Str {
		case "response.completed":
			return event.Get("response").Raw
		case "error":
			return event.Raw
		}
	}
	t.Fatal(err)
	return ""
}

// A forkBench is a project whose provider is replaced for each run, so that it
// knows nothing of earlier ones.
type forkBench struct {
	*testkit.Project
	t      *testing.T
	models chan http.Handler // holds the present one
}

func newForkBench(t *testing.T) forkBench {
	b := forkBench{t: t, models: make(chan http.Handler, 1)}
	b.models <- nil
	b.Project, _ = withInternet(t, "", func(w http.ResponseWriter, r *http.Request) {
		model := <-b.models
		b.models <- model
		model.ServeHTTP(w, r)
	})
	return b
}

func (b forkBench) serve(model http.Handler) {
	<-b.models
	b.models <- model
}

func (b forkBench) newModel() *scripted.Provider {
	script := scripted.Greeting()
	for i := range script.Steps {
		script.Steps[i].Thinking = "Let me see."
	}
	detour := script
	detour.Last = "HEARD"
	script.Cue, script.Detour = "Mind the gap", &detour
	model := &scripted.Provider{Script: script, Strict: true, WebSocket: true}
	b.serve(model)
	return model
}

func (b forkBench) record(job wireJob, headers ...string) {
	b.newModel()
	agent := recordPuppet(b.t, b.Project, "--name", "job")
	wantText(b.t, job.play(agent, headers...), "DONE")
	agent.wantEnd(0, "4 calls")
}

// start leaves out the sandbox, into whose network the test could not reach.
func (b forkBench) start(args ...string) *puppet {
	return startPuppet(b.t, b.Project, append(args, "--no-sandbox")...)
}

func modelCalls(model *scripted.Provider) []scripted.Request {
	return slices.DeleteFunc(model.Requests(), func(r scripted.Request) bool { return len(r.Body) == 0 })
}

func TestAForkEditsEveryFormatAndCanBeReplayedAndForkedAgain(t *testing.T) {
	t.Parallel()
	const words, more = `Mind the gap: <"é">`, "And the door."
	for name, job := range wireJobs() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newForkBench(t)
			b.record(job)
			wantSent := func(model *scripted.Provider, calls int, remarks ...string) {
				t.Helper()
				sent := modelCalls(model)
				wantEqual(t, "the provider's calls", len(sent), calls)
				for i, request := range sent {
					text, want := request.URI+string(request.Body), 1
					if job.chained && i > 0 {
						want = 0 // the provider has them
					}
					for _, remark := range remarks {
						wantEqual(t, "how often "+remark+" is in "+text, strings.Count(text, remark), want)
					}
					if !strings.Contains(text, "new-model") || strings.Contains(text, "old-model") {
						t.Errorf("want the new model in %s", text)
					}
				}
			}

			model := b.newModel()
			agent := b.start("fork", "job", "--at", "2", "--name", "fork", "--say", words, "--model", "new-model")
			outcome := job.play(agent)
			wantText(t, outcome, "HEARD")
			agent.wantEnd(0, "at call 2: 4 calls (3 live)", "playhead diff")
			wantSent(model, 3, `Mind the gap: <\"é\">`)
			fork := shownRun(t, b.Project, "fork")
			wantEqual(t, "the fork", jsonText([]any{fork.Kind, fork.Verdict, fork.ForkedAt, fork.Edits}),
				`["fork",null,2,[{"call":2,"model":"new-model","say":`+jsonText(words)+`}]]`)
			for i, call := range fork.Calls[1:] {
				wantEqual(t, "a live call", jsonText([]any{call.Source, call.Match, call.Follows, call.Model}), fmt.Sprintf(`["live",null,%d,"new-model"]`, i+1))
			}
			if stored := storedBody(b.Project, 2, "--request"); strings.Contains(stored, "Mind") || strings.Contains(stored, "new-model") {
				t.Errorf("want the agent's own bytes, got %s", stored)
			}

			model = b.newModel()
			agent = b.start("replay", "fork", "--name", "again", "--strict")
			wantEqual(t, "the replay's last answer", job.play(agent), outcome)
			agent.wantEnd(0, "identical")
			wantSent(model, 0)

			agent = b.start("fork", "again", "--at", "3", "--say", more)
			wantText(t, job.play(agent), "HEARD")
			agent.wantEnd(0, "(2 live)")
			wantSent(model, 2, "Mind the gap", more)
			body := string(modelCalls(model)[0].Body)
			if _, after, _ := strings.Cut(body, "Mind"); strings.Count(after, `"ok"`) != 1 || strings.LastIndex(body, `"ok"`) > strings.Index(body, more) {
				t.Errorf("want one result between the two remarks, and none after them: %s", body)
			}
		})
	}
}

func TestAPlainForkSendsWhatTheProviderNeedsAndNoMore(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"gzip", "previous_response_id", "websocket"} {
		job, b := wireJobs()[name], newForkBench(t)
		b.record(job)
		model := b.newModel()
		agent := b.start("fork", "job", "--at", "3")
		wantText(t, job.play(agent), "DONE")
		agent.wantEnd(0, "(2 live)")
		sent := modelCalls(model)
		wantEqual(t, "the last request", string(sent[1].Body), storedBody(b.Project, 4, "--request"))
		if job.gzip {
			wantEqual(t, "its encoding", sent[1].Header.Get("Content-Encoding"), "gzip")
		} else {
			wantEqual(t, "the expanded history", gjson.GetBytes(sent[0].Body, "[previous_response_id,input.#.type]").Raw,
				`[["reasoning","function_call","function_call_output","reasoning","function_call","function_call_output"]]`)
		}
	}
}
