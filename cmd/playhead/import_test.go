package main

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/testkit"
)

const (
	capturedURL      = "https://api.anthropic.com/v1/messages"
	capturedQuestion = `{"model":"claude-haiku-4-5","messages":[{"role":"user","content":"Grüße?"}]}`
)

func capturedAnswer(text string) string {
	return `{"id":"msg_1","type":"message","model":"claude-haiku-4-5","content":[{"type":"text","text":"` + text +
		`"}],"stop_reason":"end_turn","usage":{"input_tokens":1000,"output_tokens":200}}`
}

// A capturedEntry is one of a HAR file, as Charles writes it. Headers are names and values in turn.
type capturedEntry struct {
	url, request, answer, started string
	requestHeader, answerHeader   []string
}

func harFile(entries ...capturedEntry) string {
	type object = map[string]any
	pairs := func(flat []string) (list []object) {
		for i := 0; i < len(flat); i += 2 {
			list = append(list, object{"name": flat[i], "value": flat[i+1]})
		}
		return list
	}
	list := []object{}
	for _, e := range entries {
		list = append(list, object{
			"startedDateTime": e.started, "time": 1500, "n": 7, "_id": "../../x",
			"request":  object{"method": "POST", "url": e.url, "headers": pairs(e.requestHeader), "postData": object{"text": e.request}},
			"response": object{"status": 200, "headers": pairs(e.answerHeader), "content": object{"encoding": "base64", "text": base64.StdEncoding.EncodeToString([]byte(e.answer))}},
		})
	}
	text, _ := json.MarshalIndent(object{"log": object{"entries": list}}, "", " ")
	return string(text)
}

func soundHAR() string {
	return harFile(capturedEntry{url: capturedURL, request: capturedQuestion, answer: capturedAnswer("Servus ✓"), started: "2026-03-29T17:37:42.482-07:00"})
}

// callFields returns some fields of each call of a run, as JSON.
func callFields(p *testkit.Project, ref, fields string) string {
	return gjson.Get(p.MustRun("show", ref, "--json").Stdout, "calls.#.["+fields+"]|@ugly").Raw
}

// TestCapturesImportAsTheirManifestSays reads what other projects have recorded.
// It is theirs, so it lies beside the module and may be absent.
func TestCapturesImportAsTheirManifestSays(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(testkit.Root(t), "../shared/captures")
	manifest, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Log("there are no captures to import")
		return
	}
	check(t, err)
	p := testkit.NewProject(t)
	const fields = "[provider,model,status,stream,input_tokens,cached_tokens,output_tokens]|@ugly"
	for want := range gjson.ParseBytes(manifest).Values() {
		file := want.Get("file").Str
		report := gjson.Parse(p.MustRun("import", want.Get("format").Str, filepath.Join(folder, file), "--json").Stdout)
		wantEqual(t, "what is skipped of "+file, report.Get("skipped.#").Int(), want.Get("skipped").Int())
		calls := gjson.Get(p.MustRun("show", "last", "--json").Stdout, "calls").Array()
		wantEqual(t, "the calls of "+file, len(calls), len(want.Get("calls").Array()))
		for i, call := range calls {
			expected, text := want.Get(fmt.Sprint("calls.", i)), []rune(call.Get("text").Str)
			wantEqual(t, fmt.Sprint(file, " call ", i+1),
				fmt.Sprint(call.Get(fields), call.Get("tool_calls.#.name").Array(), string(text[:min(40, len(text))]), call.Get("complete").Bool(), call.Get("cost_usd").Num >= 0),
				fmt.Sprint(expected.Get(fields), expected.Get("tool_calls").Array(), expected.Get("text").Str, true, true))
		}
	}
}

func TestACaptureAsPeopleSaveItGivesTheSameRun(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	sound := soundHAR()
	for _, file := range []string{
		sound, "\ufeff" + sound, "\n\n" + strings.ReplaceAll(sound, "\n", "\r\n\r\n"),
		string(smallfile.EncodedLike([]byte("\xff\xfe"), []byte(sound))), string(smallfile.EncodedLike([]byte("\xfe\xff"), []byte(sound))),
	} {
		p.WriteFile("a.har", file)
		p.MustRun("import", "har", "a.har")
		run := gjson.Parse(p.MustRun("show", "last", "--json").Stdout)
		wantEqual(t, "the run", run.Get("[kind,imported,command.0,title,started,calls.#.[n,text,input_tokens,cost_usd,duration_ms]]|@ugly").Raw,
			`["import",true,"<no-recorded-command>","Grüße?","2026-03-30T00:37:42.482Z",[[1,"Servus ✓",1000,0.002,1500]]]`)
	}
	wantText(t, p.MustRun("search", "servus").Stdout, "Servus")
}

func TestAnImportSortsItsCallsAndSaysWhatItSkips(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	entry := func(url, answer, second string) capturedEntry {
		return capturedEntry{url: url, request: capturedQuestion, answer: answer, started: "2026-01-01T00:00:" + second + "Z"}
	}
	p.WriteFile("a.har", harFile(
		entry(capturedURL, capturedAnswer("late"), "09"),
		entry(capturedURL, capturedAnswer("early")[:110], "01"),
		entry("https://oauth2.googleapis.com/token", `{"access_token":"t"}`, "02"),
		entry("https://chat.example/bot-its-secret/\x1b[2J", "{}", "03"),
		entry(capturedURL+"/count_tokens", `{"input_tokens":3}`, "04"),
		entry("https://gateway.example/v1/messages", capturedAnswer("relayed"), "05"),
		entry("https://api.anthropic.com.example/x", "{}", "06"),
		entry("data:text/plain,x", "x", "07"),
	))
	said := p.MustRun("import", "har", "a.har").Stderr
	wantText(t, said, "(it is a login)\n  entry 3", "2 entries (it is not for a model provider)\n  entry 4  POST chat.example\n", "--all", "[[provider]]", "entry 8")
	wantEqual(t, "the calls", callFields(p, "last", "n,started_ms,complete"), `[[1,0,false],[2,8000,true]]`)

	p.WriteFile("playhead.toml", "[[provider]]\nhost = 'gateway.example'\nformat = 'anthropic'\n")
	p.MustRun("import", "har", "a.har", "--all")
	wantEqual(t, "all calls", callFields(p, "last", "kind,text"), `[["model","early"],["other",""],["model","relayed"],["model","late"]]`)
}

func TestAnImportStoresNoCredentialAndBoundsItsHeaders(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	key := func(name string) string { return "planted-" + name + "-0123456789abcdef" }
	header := []string{"X-Long", strings.Repeat("é", 8180) + key("header") + strings.Repeat("v", 99), strings.Repeat("n", 300), "v", "X Odd\x1b", "a\r\nInjected: \x1b[2J", "SET-COOKIE", "a=b\nc=" + key("set")}
	for i := range 150 {
		header = append(header, fmt.Sprint("X-", i), "v")
	}
	p.WriteFile("a.har", harFile(
		// These are only found to be keys in the next entry.
		capturedEntry{url: capturedURL, request: strings.Replace(capturedQuestion, "?", key("header"), 1), answer: encoded("gzip", capturedAnswer(key("query")+key("set")))},
		capturedEntry{
			url: "https://me:" + key("user") + "@api.anthropic.com/v1/messages?key=" + key("query"), request: capturedQuestion, answer: capturedAnswer("ok"),
			requestHeader: []string{":path", "/?key=" + key("path"), "X-API-KEY", key("header"), "cookie", "s=" + key("cookie"), "Authorization", "planted-short"},
			answerHeader:  append(header, "X-Auth-Token", key("beyond")),
		},
	))
	result := p.MustRun("import", "har", "a.har", "--json")
	wantText(t, result.Stderr, "its headers were cut")
	if all := storedText(t, p) + result.String(); strings.Contains(all, "planted") {
		t.Errorf("a credential is left: %.200s", all[max(0, strings.Index(all, "planted")):])
	}
	stored := gjson.Get(p.MustRun("export", "har", "last", "-o", "-").Stdout, "log.entries.1.response.headers")
	wantEqual(t, "the number of headers", stored.Get("#").Int(), 100)
	wantEqual(t, "the long value", len([]rune(stored.Get(`#(name=="X-Long").value`).Str)), 8192)
	wantEqual(t, "the long name", len(stored.Get(`#(name%"Nnn*").name`).Str), 256)
	wantEqual(t, "the odd header", stored.Get(`#(name=="X%20odd%1b").value`).Str, `a\r\nInjected: \x1b[2J`)
	p.MustRun("pack", "last", "-o", "a.zip")
	p.MustRun("unpack", "a.zip")
}

func TestACompressedHexBodyDoesNotHideFromRedaction(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	body := hex.EncodeToString([]byte(encoded("gzip", capturedAnswer(plantedBoth))))
	p.WriteFile("playhead.toml", plantedRules)
	p.WriteFile("a.json", fmt.Sprintf(`[{"scope":"https://api.anthropic.com:443","method":"POST","path":"/v1/messages","body":%s,
		"status":200,"response":[%q,%q],"rawHeaders":["Content-Encoding","gzip"]}]`, capturedQuestion, body[:40], body[40:]))
	p.MustRun("import", "nock", "a.json")
	p.MustRun("export", "har", "last", "-o", "out.har")
	p.MustRun("pack", "last", "-o", "out")
	wantText(t, p.ReadFile("out.har"), maskedBoth)
	wantNothingPlanted(t, filepath.Join(p.Dir, "out.har"))
	wantNothingPlanted(t, filepath.Join(p.Dir, "out"))
}

func TestAnExportImportsAgainAndAnSDKReplaysIt(t *testing.T) {
	needNode(t, "@anthropic-ai/sdk", "@aws-sdk/client-bedrock-runtime")
	if !testkit.Isolate(t) {
		return
	}
	for name, client := range map[string]string{"anthropic": "plain", "bedrock": "converse"} {
		p, service := newClientProject(t, "sdk/node"), sdkServices()[name]
		p.Setenv("AWS_EC2_METADATA_DISABLED", "true")
		command := []string{"--", "node", "agent.mjs", name, client, service.model}
		bare := append([]string{}, p.Env...)
		internet := testkit.NewStandIn(t, &scripted.Provider{Script: scripted.Script{Steps: []scripted.Step{{Command: "echo hello"}}}})
		internet.Use(p)
		p.Env = append(append(p.Env, service.keys...), service.settings...)
		recorded := p.MustRun(append([]string{"record", "--name", "first"}, command...)...)
		internet.Close()
		p.Env = bare

		p.MustRun("export", "har", "first", "-o", "a.har")
		p.MustRun("import", "har", "a.har", "--name", "again")
		const fields = "n,kind,role,follows,provider,model,origin,path,status,stream,ending,input_tokens,cached_tokens,output_tokens,cost_usd,text,tool_calls"
		wantEqual(t, "the calls", callFields(p, "again", fields), callFields(p, "first", fields))

		refused := p.Run("replay", "again", "--yes")
		wantEqual(t, "the exit code without a command", refused.Code, 2)
		wantText(t, refused.Stderr, "no recorded command")
		wantEqual(t, "the replay's output", p.MustRun(append([]string{"replay", "again", "--strict"}, command...)...).Stdout, recorded.Stdout)

		p.MustRun("export", "har", "last", "--lineage", "-o", "a.har")
		wantText(t, p.MustRun("import", "har", "a.har").Stderr, "4 entries (it is of an earlier run", "with 4 calls")
	}
}
