package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// An sdkService is a model at a provider, and how a person logs in there.
type sdkService struct {
	provider, host, model string
	settings              []string // variables that stay for the replay
	keys                  []string // variables that do not; $LOGIN is a file that holds login
	login                 string   // what is exchanged for a token
	input, output         float64  // dollars for a million tokens
}

func sdkServices() map[string]sdkService {
	const (
		claudeOnAWS = "global.anthropic.claude-sonnet-4-5-20250929-v1:0"
		awsHost     = "bedrock-runtime.us-east-1.amazonaws.com"
		azureHost   = "team.openai.azure.com"
	)
	awsRegion := []string{"AWS_REGION=us-east-1", "AWS_DEFAULT_REGION=us-east-1"}
	awsKeys := []string{"AWS_ACCESS_KEY_ID=" + sdkAWSKeyID, "AWS_SECRET_ACCESS_KEY=" + sdkAWSSecret}
	return map[string]sdkService{
		"anthropic": {
			provider: "anthropic", host: "api.anthropic.com", model: "claude-haiku-4-5", input: 1, output: 5,
			keys: []string{"ANTHROPIC_API_KEY=" + sdkKey},
		},
		"openai": {
			provider: "openai", host: "api.openai.com", model: "gpt-5", input: 1.25, output: 10,
			keys: []string{"OPENAI_API_KEY=" + sdkKey},
		},
		"azure": {
			provider: "azure", host: azureHost, model: "gpt-5", input: 1.25, output: 10,
			settings: []string{"AZURE_OPENAI_ENDPOINT=https://" + azureHost}, keys: []string{"AZURE_OPENAI_API_KEY=" + sdkKey},
		},
		"azure-entra": {
			provider: "azure", host: azureHost, model: "gpt-5", input: 1.25, output: 10,
			keys: []string{"AZURE_CLIENT_SECRET=" + sdkLogin}, login: sdkLogin,
		},
		"gemini": {
			provider: "google", host: "generativelanguage.googleapis.com", model: "gemini-2.5-flash", input: 0.3, output: 2.5,
			keys: []string{"GEMINI_API_KEY=" + sdkKey},
		},
		"vertex": {
			provider: "vertex", host: "us-central1-aiplatform.googleapis.com", model: "gemini-2.5-flash", input: 0.3, output: 2.5,
			settings: []string{"GOOGLE_GENAI_USE_VERTEXAI=true", "GOOGLE_CLOUD_PROJECT=team", "GOOGLE_CLOUD_LOCATION=us-central1"},
			keys:     []string{"GOOGLE_APPLICATION_CREDENTIALS=$LOGIN"},
			login:    `{"type": "authorized_user", "client_id": "id", "client_secret": "secret", "refresh_token": "` + sdkLogin + `"}`,
		},
		"vertex-claude": {
			provider: "vertex", host: "us-east5-aiplatform.googleapis.com", model: "claude-sonnet-4-5", input: 3, output: 15,
			keys: []string{"GOOGLE_CLOUD_ACCESS_TOKEN=" + sdkToken},
		},
		"bedrock": {provider: "bedrock", host: awsHost, model: claudeOnAWS, input: 3, output: 15, settings: awsRegion, keys: awsKeys},
		"bedrock-arn": {
			provider: "bedrock", host: awsHost, model: "arn:aws:bedrock:us-east-1:123456789012:inference-profile/" + claudeOnAWS, input: 3, output: 15,
			settings: awsRegion, keys: append([]string{"AWS_SESSION_TOKEN=" + sdkToken}, awsKeys...),
		},
		"bedrock-role": {
			provider: "bedrock", host: awsHost, model: claudeOnAWS, input: 3, output: 15, settings: awsRegion,
			keys: []string{"AWS_ROLE_ARN=arn:aws:iam::123456789012:role/agent", "AWS_WEB_IDENTITY_TOKEN_FILE=$LOGIN"}, login: sdkLogin,
		},
	}
}

func TestNodeSDKsRecordAndReplay(t *testing.T) {
	needNode(t, "@anthropic-ai/sdk", "openai", "@azure/identity", "@google/genai", "@aws-sdk/client-bedrock-runtime")
	if testkit.Isolate(t) {
		trySDKs(t, "sdk/node", []string{"node", "agent.mjs"}, map[string][]string{
			"anthropic plain":     {"anthropic"},
			"anthropic fixedHost": {"anthropic"},
			"openai chat":         {"openai"},
			"openai responses":    {"openai"},
			"openai azure":        {"azure"},
			"openai entra":        {"azure-entra"},
			"google chat":         {"gemini", "vertex"},
			"bedrock converse":    {"bedrock", "bedrock-arn"},
			"bedrock invoke":      {"bedrock"},
		})
	}
}

func TestPythonSDKsRecordAndReplay(t *testing.T) {
	needPython(t, "anthropic", "openai", "boto3", "aiohttp")
	if testkit.Isolate(t) {
		trySDKs(t, "sdk/python", []string{"python3", "agent.py"}, map[string][]string{
			"anthropic":        {"anthropic"},
			"anthropic_vertex": {"vertex-claude"},
			"openai":           {"openai"},
			"azure":            {"azure"},
			"converse":         {"bedrock-role"},
			"invoke":           {"bedrock-arn"},
			"aiohttp":          {"anthropic"},
		})
	}
}

// trySDKs runs each of a program's clients against each of its services.
func trySDKs(t *testing.T, folder string, program []string, clients map[string][]string) {
	for client, services := range clients {
		for _, name := range services {
			t.Run(client+" at "+name, func(t *testing.T) {
				t.Parallel()
				service := sdkServices()[name]
				command := slices.Concat(program, strings.Fields(client), []string{service.model})
				service.recordAndReplay(t, newClientProject(t, folder), command)
			})
		}
	}
}

func (s sdkService) recordAndReplay(t *testing.T, p *testkit.Project, command []string) {
	// Without credentials, the clouds' libraries would ask a metadata service for some.
	p.Env = slices.Concat(p.Env, s.settings, []string{"AWS_EC2_METADATA_DISABLED=true", "METADATA_SERVER_DETECTION=none"})
	offline := slices.Clone(p.Env)

	cloud := &fakeCloud{model: scripted.Provider{Script: scripted.Script{Steps: []scripted.Step{{Command: "echo hello"}}}}}
	internet := testkit.NewStandIn(t, cloud)
	internet.Use(p)
	// A login is tunnelled unread, so Node meets the stand-in's own certificate.
	p.Setenv("NODE_EXTRA_CA_CERTS", internet.CAFile)
	login := filepath.Join(p.Home, "login")
	p.WriteFile(login, s.login)
	for _, key := range s.keys {
		p.Env = append(p.Env, strings.Replace(key, "$LOGIN", login, 1))
	}
	recorded := p.MustRun(append([]string{"record", "--"}, command...)...)
	recording := lastRunDetail(t, p)
	s.checkCalls(t, recording, cloud.model.Requests())
	if want := recording.Calls[1].Text + "\n" + recording.Calls[3].Text + "\n"; recorded.Stdout != want || !strings.HasPrefix(want, "DONE ") {
		t.Errorf("the answers were %q, but: %v", want, recorded)
	}
	if exchanges := cloud.exchanges.Load(); (exchanges > 0) != (s.login != "") {
		t.Errorf("there were %d token exchanges", exchanges)
	}
	checkNoSDKSecret(t, p, recording)

	internet.Close()
	p.Env = offline
	if err := os.Remove(login); err != nil {
		t.Fatal(err)
	}
	if replayed := p.MustRun("replay", "last", "--strict"); replayed.Stdout != recorded.Stdout {
		t.Errorf("recorded %q, but replayed: %v", recorded.Stdout, replayed)
	}
	replay := lastRunDetail(t, p)
	s.checkCalls(t, replay, cloud.model.Requests())
	if len(replay.Hosts) > 0 || *replay.Verdict != trace.Identical {
		t.Errorf("the replay is %s, and wanted the hosts %v", *replay.Verdict, replay.Hosts)
	}
}

// checkCalls expects a tool call and a last answer, whole and then streamed.
func (s sdkService) checkCalls(t *testing.T, run view.Detail, sent []scripted.Request) {
	t.Helper()
	if len(run.Calls) != 4 || len(sent) != 4 {
		t.Fatalf("the %s has %d calls, and the provider saw %d, want 4", run.Kind, len(run.Calls), len(sent))
	}
	for i, call := range run.Calls {
		if call.Provider == nil || call.Model == nil || call.InputTokens == nil || call.OutputTokens == nil || call.Cost == nil {
			t.Fatalf("call %d lacks its provider, model, tokens or cost: %+v", call.N, call)
		}
		const shape = "%s at %s, stream %v, complete %v, %d tool calls, %d tokens in"
		got := fmt.Sprintf(shape, *call.Provider, sent[i].Host, call.Stream, call.Complete, len(call.ToolCalls), *call.InputTokens)
		// The scripted model takes four bytes for a token.
		if want := fmt.Sprintf(shape, s.provider, s.host, i >= 2, true, 1-i%2, (len(sent[i].Body)+3)/4); got != want {
			t.Errorf("call %d is %s, want %s", call.N, got, want)
		}
		if *call.Model == "" || !strings.Contains(s.model, *call.Model) {
			t.Errorf("call %d has the model %q, want %q", call.N, *call.Model, s.model)
		}
		// All of these models read their cache at a tenth of the price, and Claude writes it for a quarter more.
		input := float64(*call.InputTokens) - 0.9*float64(*call.CachedTokens) + 0.25*float64(call.CacheWriteTokens)
		want := (input*s.input + float64(*call.OutputTokens)*s.output) / 1e6
		if run.Kind == trace.Replay {
			want = 0
		}
		if *call.OutputTokens == 0 || math.Abs(*call.Cost-want) > 1e-9 {
			t.Errorf("call %d has %d tokens out and costs %g, want %g", call.N, *call.OutputTokens, *call.Cost, want)
		}
	}
}

// checkNoSDKSecret searches the store's files, and also the calls, which are compressed there.
func checkNoSDKSecret(t *testing.T, p *testkit.Project, run view.Detail) {
	t.Helper()
	folder := filepath.Join(p.Dir, ".playhead")
	st, err := store.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	reader, err := st.Read(run.ID)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	for _, call := range run.Calls {
		request, requestErr := reader.Request(call.N)
		response, responseErr := reader.Response(call.N)
		body := p.MustRun("show", run.ID, "--call", fmt.Sprint(call.N), "--request").Stdout
		stored := fmt.Sprint(request.Header, body, response.Header, string(response.Body))
		if err := errors.Join(requestErr, responseErr); err != nil || strings.Contains(stored, sdkSecret) {
			t.Errorf("call %d is unreadable or holds a secret: %v\n%s", call.N, err, stored)
		}
	}
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(sdkSecret)) {
			t.Errorf("%s holds a secret", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
