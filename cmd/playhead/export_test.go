package main

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

// Neither is in the environment, so recording does not know of them.
const (
	plantedAddress = "quentin.zebrowski@wexford-labs.example"
	plantedKey     = "ghp_" + "Zq81mKd0Xw7vT3nB5cR9yL2pHs6JfA4gUe1W"
	plantedBoth    = plantedAddress + " " + plantedKey
	maskedBoth     = "redacted-1@example.invalid REDACTED_1_SECRET"
	plantedRules   = "[[redact]]\npattern = 'email'\n[[redact]]\npattern = 'secrets'\n"
)

var encodedRun = regexp.MustCompile(`[\w+/-]{12,}`)

// plantedIn returns a piece of a planted value that text holds, in any encoding
// that can be undone without knowing its format, or "".
func plantedIn(text string, depth int) string {
	for _, piece := range []string{"quentin", "zebrow", "wexford", plantedKey[4:11], plantedKey[18:25], plantedKey[33:]} {
		if at := strings.Index(text, piece); at >= 0 {
			return text[max(0, at-100):min(len(text), at+100)]
		}
	}
	if depth == 0 {
		return ""
	}
	if reader, err := gzip.NewReader(strings.NewReader(text)); err == nil {
		unpacked, _ := io.ReadAll(reader)
		return plantedIn(string(unpacked), depth)
	}
	var decoded []byte
	for _, run := range encodedRun.FindAllString(text, -1) {
		decoded, _ = hex.AppendDecode(decoded, []byte(run))
		for skip := range 4 {
			data, _ := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(run[skip:]))
			if found := plantedIn(string(data), depth-1); found != "" {
				return found
			}
		}
	}
	return plantedIn(string(decoded), 0)
}

// wantNothingPlanted looks in a file, or in all of a folder.
func wantNothingPlanted(t *testing.T, path string) {
	t.Helper()
	err := filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if found := plantedIn(string(must(os.ReadFile(path))(t)), 3); found != "" {
				t.Errorf("%s has %q", path, found)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// plantedRun records a run that has the planted values wherever a run can.
func plantedRun(t *testing.T) *testkit.Project {
	t.Helper()
	model := &scripted.Provider{WebSocket: true, Script: scripted.Script{Steps: []scripted.Step{{Thinking: plantedBoth, Text: plantedBoth, Command: plantedBoth}}}}
	p, _ := withInternet(t, plantedRules+"[[http]]\nhost = 'crm.invalid'\n", func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "crm.invalid" {
			model.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("X-Owner", plantedAddress)
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprintf(packed, `{"owner":%s}`, jsonText(jsonText([]string{strings.Replace(plantedBoth, "@", "\\u0040", 1)})))
	})
	p.WriteFile("notes.txt", "by "+plantedBoth+"\n")
	agent := startPuppet(t, p, "record", "--name", plantedAddress, "--", "sh", "-c", `env; echo ready; read code
		printf %.9s "$0" >&2; echo apart; echo "${0#?????????}" >&2; echo "$0" | base64 >&2
		echo more >>notes.txt; mkdir "${0% *}"; echo "$0" | gzip >"${0% *}/a.gz"; ln -s "$0" link`, plantedBoth)

	const schema = `{"type":"object","properties":{"command":{"type":"string"}}}`
	prompt := jsonText(strings.Repeat("x ", 50) + plantedBoth + " " + base64.StdEncoding.EncodeToString([]byte(plantedBoth)))
	messages := `{"model":"m","stream":true,"messages":[{"role":"user","content":` + prompt + `}],"tools":[{"name":"Bash","input_schema":` + schema + `}]}`
	for _, answer := range []puppetAnswer{
		agent.post("https://api.anthropic.com/v1/messages", messages, "X-User", plantedAddress),
		agent.post("https://bedrock-runtime.us-east-1.amazonaws.com/model/anthropic.m/invoke-with-response-stream", messages),
		agent.post("https://crm.invalid/people/"+plantedAddress+"?q="+url.QueryEscape(plantedBoth), "who="+url.QueryEscape(plantedBoth)),
	} {
		wantEqual(t, "status", answer.StatusCode, http.StatusOK)
	}
	socket, _, err := agent.dial("https://api.openai.com/v1/responses")
	if err == nil {
		defer socket.Close()
		err = socket.WriteMessage(websocket.TextMessage,
			[]byte(`{"type":"response.create","model":"m","input":`+prompt+`,"tools":[{"type":"function","name":"Bash","parameters":`+schema+`}]}`))
	}
	for message := []byte{}; err == nil && !strings.Contains(string(message), "response.completed"); {
		_, message, err = socket.ReadMessage()
	}
	if err != nil {
		t.Fatal(err)
	}
	agent.wantEnd(0, "4 calls")
	return p
}

func TestAPlantedAddressAndKeyAreInNoExport(t *testing.T) {
	t.Parallel()
	p := plantedRun(t)
	out := t.TempDir()
	exports := [][]string{{"export", "har"}, {"export", "cast"}, {"pack"}, {"export", "html"}}
	for i, args := range exports {
		told := p.MustRun(append(args, "last", "-o", filepath.Join(out, fmt.Sprint(i)))...).Stderr
		wantText(t, told, "masked 1 value by email, 1 value by secrets")
		if strings.Contains(told, "warning") {
			t.Errorf("%v: %s", args, told)
		}
	}
	wantNothingPlanted(t, out)
	wantText(t, storedBody(p, 1, "--request"), plantedBoth)
	wantEqual(t, "what is left in TMPDIR", len(must(os.ReadDir(p.Temp))(t)), 0)

	// Deltas hide a value from a search, so each answer is also read as its client would.
	p.MustRun("unpack", filepath.Join(out, "2"))
	for _, call := range shownRun(t, p, "redacted-1@example.invalid").Calls {
		if call.Kind == "model" {
			wantEqual(t, "text", call.Text, maskedBoth)
			wantText(t, jsonText(call.ToolCalls), maskedBoth)
		}
	}

	p.WriteFile("playhead.toml", "")
	for i, args := range exports {
		path := filepath.Join(t.TempDir(), fmt.Sprint(i))
		wantText(t, p.MustRun(append(args, plantedAddress, "-o", path)...).Stderr, "not redacted", "a likely secret remains in", "GitHub token, ghp_…")
		if text, err := os.ReadFile(path); err == nil && plantedIn(string(text), 3) == "" {
			t.Errorf("%v has no planted value even without rules", args)
		}
	}
}

func TestASecretThatOnlyAFileGivesAwayIsMaskedEverywhere(t *testing.T) {
	t.Parallel()
	const edited, unchanged = "k3Jx9Qw2Lm7Zp4Rt8Vb1Nc6Hd0Fg5Ys2Ae7Ui9Oq", "Pw4nT8xKq2Lz6Rb1"
	p, _ := withUpstream(t, echoModel)
	p.WriteFile("playhead.toml", plantedRules)
	p.WriteFile("aws.ini", "aws_secret_access_key = "+edited+"\n")
	p.WriteFile("db.txt", "postgres://app:"+unchanged+"@db/app\n")
	p.MustRun("record", "--", "sh", "-c", `cut -d' ' -f3 aws.ini; echo '# seen' >>aws.ini; cut -c16-31 db.txt`)
	wantText(t, p.MustRun("show", "last", "--output").Stdout, edited, unchanged)

	pack := filepath.Join(t.TempDir(), "pack")
	p.MustRun("pack", "last", "-o", pack)
	if text := fmt.Sprint(packFiles(t, pack)); strings.Contains(text, edited) || strings.Contains(text, unchanged) {
		t.Errorf("the pack has a secret: %s", text)
	}
	if cast := p.MustRun("export", "cast", "last", "-o", "-").Stdout; strings.Contains(cast, edited) {
		t.Errorf("the cast has a secret: %s", cast)
	}
}

func TestARedactedCopyHasOnlyTheFilesThatChanged(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	for _, name := range []string{"same.txt", "edited.txt", "gone/a.txt", "becomes"} {
		p.WriteFile(name, plantedAddress)
	}
	p.MustRun("record", "--", "sh", "-c", `echo ! >>edited.txt; rm -r gone becomes; mkdir becomes; ln -s "$0" "becomes/$0"`, plantedAddress)
	st := must(store.Open(filepath.Join(p.Dir, ".playhead")))(t)
	defer st.Close()
	run := must(st.Find("last"))(t)
	copied := must(redact.Copy(st, []config.Redaction{{Pattern: "email"}}, run))(t)
	defer copied.Close()
	album := must(snapshot.Open(copied.Store, run.ID))(t)
	defer album.Close()
	for moment, want := range map[int]string{snapshot.Start: "becomes=A edited.txt=A gone/a.txt=A ", snapshot.End: "becomes/A=A edited.txt=A!\n "} {
		var got string
		files, _ := album.At(moment)
		_ = album.Walk(files.Files, func(path string, e snapshot.Entry) error {
			if content, err := album.Content(e); err == nil {
				got += fmt.Sprintf("%s=%s ", path, content)
			}
			return nil
		})
		wantEqual(t, "the files", got, strings.ReplaceAll(want, "A", "redacted-1@example.invalid"))
	}
}

func TestAHARHasEachCallOfARunAndOfThoseThatItCameFrom(t *testing.T) {
	t.Parallel()
	p, upstream := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/files" {
			fmt.Fprint(w, "\xff\x00")
			return
		}
		w.Header().Set("Set-Cookie", "id=tasty")
		echoModel(w, r)
	})
	play := func(agent *puppet) {
		agent.post(messagesURL+"?beta=true", promptBody("<é"), "Content-Type", "application/json", "X-Api-Key", "made-up")
		agent.post("$ANTHROPIC_BASE_URL/v1/files", "")
		agent.wantEnd(0)
	}
	play(recordPuppet(t, p))
	play(replayPuppet(t, p))

	wantEqual(t, "entries of one run", gjson.Get(p.MustRun("export", "har", "last", "-o", "-").Stdout, "log.entries.#").Int(), 2)
	wantText(t, p.MustRun("export", "har", "last", "--lineage", "-o", "all.har", "--json").Stdout, `"file": "all.har"`, `"remaining": []`)
	har := p.ReadFile("all.har")
	if !json.Valid([]byte(har)) || strings.Contains(har, "tasty") || strings.Contains(har, "made-up") {
		t.Fatalf("got %s", har)
	}
	for path, want := range map[string]string{
		"version": "1.2", "pages.#": "2", "entries.#": "4", "pages.0.id": firstRun(t, p).ID, "entries.0.pageref": firstRun(t, p).ID,
		"entries.0.request.url": upstream.URL + "/v1/messages?beta=true", "entries.0.request.queryString.0.value": "true",
		"entries.0.request.postData.text": promptBody("<é"), "entries.0.request.postData.mimeType": "application/json",
		"entries.2.response.status": "200", "entries.2.response.content.text": storedBody(p, 1, "--response"),
		"entries.1.request.postData": "", "entries.1.response.content.[encoding,text,size]": `["base64","/wA=",2]`,
	} {
		wantEqual(t, path, gjson.Get(har, "log."+path).String(), want)
	}
}

func TestAnExportIsNotWrittenOverTheStore(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.record("job")
	p.wantRefused("playhead export har job -o .playhead/playhead.db", "is in the store")
	p.MustRun("show", "job")
}
