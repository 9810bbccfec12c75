//go:build full && linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/testkit"
)

const allContent = `content = ["prompts", "transcripts", "logs"]`

func TestTheCollectorsOwnCodeReadsBackBothEncodings(t *testing.T) {
	t.Parallel()
	pdata := filepath.Join(t.TempDir(), "pdata")
	compile := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", pdata, ".")
	compile.Dir, compile.Env = "testdata/pdata", append(os.Environ(), "GOPROXY=off")
	if out, err := compile.CombinedOutput(); err != nil {
		testkit.Unavailable(t, "pdata does not build; `make test-full` downloads it: "+string(out))
	}
	p, server := newTalker(t), newTeamServer(t)
	writeUserSettings(p.Project, "[telemetry.otlp]\n"+allContent)
	p.Setenv("TRACEPARENT", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
	p.Setenv("TRACESTATE", "vendor=1")
	p.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	run := p.record("", p.say(teamTalk()...)+`; printf 'caf\303\251 \377 end'; exit 1`)
	addTeamEvents(t, p.Project, run)
	p.Run("replay", "--no-sandbox", "--in-place", "--yes", run)
	p.MustRun("telemetry", "push")

	sent := map[string][]teamRequest{}
	for _, protocol := range []string{"http/protobuf", "http/json"} {
		before := len(server.received(""))
		p.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
		p.MustRun("telemetry", "push", "--again")
		sent[protocol] = server.received("")[before:]
	}
	wantEqual(t, "requests", len(sent["http/json"]), 4)
	var all strings.Builder
	for i, asJSON := range sent["http/json"] {
		for _, request := range []teamRequest{asJSON, sent["http/protobuf"][i]} {
			read := exec.Command(pdata, filepath.Base(request.path), request.header.Get("Content-Type"))
			read.Stdin, read.Stderr = strings.NewReader(request.body), os.Stderr
			understood := must(read.Output())(t)
			all.Write(understood)
			if !reflect.DeepEqual(withoutEmpties(t, understood), withoutEmpties(t, []byte(asJSON.body))) {
				t.Errorf("of %s, pdata has understood\n%s\nand not\n%s", request.header.Get("Content-Type"), understood, asJSON.body)
			}
		}
	}
	wantText(t, all.String(), "chat claude-sonnet-4-5", "execute_tool Bash", "step lint", `"links"`, "vendor=1", "Mend the zeppelin", "café")
}

// withoutEmpties drops the empty objects that pdata writes for absent messages.
func withoutEmpties(t *testing.T, text []byte) (value any) {
	if err := json.Unmarshal([]byte(strings.ReplaceAll(string(text), `,"status":{}`, "")), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// startOpenSearch starts one node, for a test that has a loopback of its own.
func startOpenSearch(t *testing.T) (address string) {
	t.Helper()
	prefix := filepath.Join(testkit.Root(t), ".tools/opensearch")
	home, scratch := filepath.Join(prefix, "libexec/opensearch"), t.TempDir()
	if err := os.CopyFS(filepath.Join(scratch, "config"), os.DirFS(filepath.Join(home, "config"))); err != nil {
		testkit.Unavailable(t, "OpenSearch is not installed; `make test-full` does that")
	}
	node := exec.Command(filepath.Join(home, "bin/opensearch"), "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1",
		"-Epath.data="+scratch+"/data", "-Epath.logs="+scratch+"/logs", "-Ecluster.routing.allocation.disk.threshold_enabled=false")
	node.Env = []string{
		"PATH=" + os.Getenv("PATH"), "OPENSEARCH_JAVA_HOME=" + prefix + "/lib/jvm", "OPENSEARCH_PATH_CONF=" + scratch + "/config", "OPENSEARCH_TMPDIR=" + scratch,
		"OPENSEARCH_JAVA_OPTS=-Xms256m -Xmx256m -XX:TieredStopAtLevel=1 -Xlog:disable",
	}
	// It refuses to run as root, which an isolated test is.
	node.SysProcAttr = asAnotherUser()
	log := must(os.Create(filepath.Join(scratch, "output")))(t)
	defer log.Close()
	node.Stdout, node.Stderr = log, log
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = node.Wait(); close(ended) }()
	t.Cleanup(func() { _ = node.Process.Kill(); <-ended })
	address = "http://127.0.0.1:9200"
	for {
		if response, err := http.Get(address + "/_cluster/health?wait_for_status=yellow"); err == nil {
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return address
			}
		}
		select {
		case <-ended:
			t.Fatalf("OpenSearch has ended:\n%s", must(os.ReadFile(log.Name()))(t))
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func asAnotherUser() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getgid(), Size: 1}},
	}
}

func TestRunsOfTwoStoresAreFoundInARealOpenSearch(t *testing.T) {
	t.Parallel()
	if !testkit.Isolate(t) {
		return
	}
	address := startOpenSearch(t)
	ask := func(method, path, body string) gjson.Result {
		request := must(http.NewRequest(method, address+path, strings.NewReader(body)))(t)
		request.Header.Set("Content-Type", "application/json")
		response := must(http.DefaultClient.Do(request))(t)
		defer response.Body.Close()
		return gjson.ParseBytes(must(io.ReadAll(response.Body))(t))
	}
	documents := func() string {
		ask(http.MethodPost, "/playhead/_refresh", "")
		return ask(http.MethodGet, "/playhead/_search?size=1000&sort=_id", "").Get("hits.hits").Raw
	}
	settings := fmt.Sprintf("[telemetry.opensearch]\nurl = %q\n%s\n", address, allContent)
	one, two := newTalker(t), newTalker(t)
	makeTeamCheckout(t, one.Project, "dev-one", "airship")
	makeTeamCheckout(t, two.Project, "dev-two", "submarine")
	found := func(p *talker, args ...string) string {
		return gjson.Get(p.MustRun(append([]string{"search", "--team", "--json"}, args...)...).Stdout, "#.[run,field]|@flatten|@ugly").Raw
	}

	writeUserSettings(one.Project, settings)
	wantEqual(t, "hits before there is an index", found(one, "zeppelin"), "[]")
	one.Setenv("OTEL_RESOURCE_ATTRIBUTES", "team=a,team.room=b") // which no object could hold
	first := one.record("floats", one.say(teamTalk()...))
	addTeamEvents(t, one.Project, first)
	second := two.record("", two.say(talkTurn{prompt: "Sink a zeppelin at the Café in 東京都"})) // before it is set up
	writeUserSettings(two.Project, settings)
	one.MustRun("telemetry", "push")
	two.MustRun("telemetry", "push")
	once := documents()
	one.MustRun("telemetry", "push", "--again")
	wantEqual(t, "the documents after a second sending", documents(), once)
	wantNoneOf(t, "the index", once, teamToken, "hunter2")

	for want, queries := range map[string][][]string{
		fmt.Sprintf(`[%q,"prompt",%q,"prompt"]`, second, first): {{"zeppelin"}, {"ZEPP"}},
		fmt.Sprintf(`[%q,"prompt"]`, second):                    {{"zeppelin", "--user", "Dev-Two@example.com"}, {"cafe", "sink"}, {"京都"}, {`"a zeppelin"`}},
		fmt.Sprintf(`[%q,"run"]`, first):                        {{"--repo", "airship"}, {"floats", "dev-one"}, {"--run", first[:6]}, {*shownRun(t, one.Project, first).StartCommit, "airship"}},
		fmt.Sprintf(`[%q,"tool_call"]`, first):                  {{"ballast.g"}},
		fmt.Sprintf(`[%q,"approval"]`, first):                   {{"code4711"}},
		"[]":                                                    {{`"zeppelin a"`}, {"kind:run OR *"}, {"eppelin"}},
	} {
		for _, query := range queries {
			wantEqual(t, fmt.Sprint("the hits for ", query), found(two, query...), want)
		}
	}
	t.Log(two.MustRun("search", "--team", "zeppelin").Stdout, two.MustRun("search", "--team").Stdout)
	costs := ask(http.MethodPost, "/playhead/_search", `{"aggs":{"by":{"terms":{"field":"user.email"},"aggs":{"usd":{"sum":{"field":"playhead.cost_usd"}}}}}}`)
	wantEqual(t, "the cost of the first person", fmt.Sprintf("%.4f", costs.Get("aggregations.by.buckets.0.usd.value").Float()), "0.0822")

	two.WriteFile("playhead.toml", "[telemetry]\nstrict_privacy = true\n")
	two.MustRun("telemetry", "push", "--again")
	wantNoneOf(t, "the index under strict privacy", documents(), "dev-two", "submarine")
	wantEqual(t, "the hits by hashes", found(two, "--user", "dev-two@example.com", "--repo", "submarine"), fmt.Sprintf(`[%q,"run"]`, second))

	ask(http.MethodPut, "/other", `{"mappings":{"properties":{"playhead.call.role":{"type":"long"}}}}`)
	writeUserSettings(two.Project, settings+`index = "other"`)
	refused := two.Run("telemetry", "push", "--again")
	wantEqual(t, "the exit code when single documents do not fit", refused.Code, 1)
	wantText(t, refused.Stderr, "it took all but 1", "mapper_parsing_exception")
}

func TestRealAgentsRunsAreTracesAndReplayInsideThem(t *testing.T) {
	forEachRealAgent(t, func(t *testing.T, agent realAgent) {
		job, server := newGreetingJob(t, agent), newTeamServer(t)
		writeUserSettings(job.Project, server.bothDestinations(allContent))
		job.MustRun(append([]string{"record", "--name", "job", "--", agent.program}, agent.headless...)...)
		job.MustRun("telemetry", "push", "--waiting")
		operations := map[string]int{}
		for _, span := range server.spans() {
			operations[otlpAttribute(span, "gen_ai.operation.name")]++
			t.Log(span.Get("name"), otlpAttribute(span, "gen_ai.provider.name"), otlpAttribute(span, "gen_ai.usage.input_tokens"))
		}
		if operations["invoke_agent"] != 1 || operations["execute_tool"] != 3 || operations["chat"]+operations["generate_content"] < 4 {
			t.Errorf("the spans are %v", operations)
		}
		wantText(t, server.text("/logs"), "playhead.prompt", "A small project", job.show(t, "job").lastText())
		wantNoneOf(t, "what was sent", server.text(""), greetingKey)
		job.MustRun("replay", "--strict", "job") // although its TRACEPARENT is another
	})
}
