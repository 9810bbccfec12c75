//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

func TestARealAgentDoesItsJobWithoutItsKey(t *testing.T) {
	if testkit.Full() {
		forEachRealAgent(t, workWithoutTheKey)
		return
	}
	t.Parallel()
	testkit.Need(t, "claude", "run `make tools`")
	if testkit.Isolate(t) {
		workWithoutTheKey(t, realAgents()["claude-proxy"])
	}
}

func workWithoutTheKey(t *testing.T, agent realAgent) {
	job := newGreetingJob(t, agent)
	p := &keptProject{Project: job.Project, t: t}
	p.keep("DEPLOY", keptValue, "--host", "deploy.example.test")
	job.Setenv("OPENCODE_PERMISSION", `{"external_directory":"allow"}`) // for /proc and home
	job.writeHome(map[string]string{".claude.json": realAgents()["claude"].firstRun[".claude.json"]})
	job.model.Script.Steps = slices.Insert(job.model.Script.Steps, 0,
		scripted.Step{Command: "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline ~/.claude.json >~/seen 2>/dev/null; true"},
		// It waits here while its processes are searched from outside.
		scripted.Step{Command: "touch ~/waiting; until [ -e ~/searched ] || [ $PLAYHEAD_KIND = replay ]; do sleep 0.05; done"})
	ended := make(chan struct{})
	var output bytes.Buffer
	cmd := job.Command(slices.Concat([]string{"record", "--sandbox", "--name", "job", "--", agent.program}, agent.headless)...)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = cmd.Wait(); close(ended) }()
	var home string // the sandbox's own
	for ; home == ""; home = homeWith("waiting", job.Home, descendantsOf(cmd.Process.Pid)) {
		select {
		case <-ended:
			t.Fatalf("the agent ended early: %s", &output)
		case <-time.After(20 * time.Millisecond):
		}
	}
	inside := descendantsOf(cmd.Process.Pid)
	if len(inside) < 3 {
		t.Errorf("want the supervisor, the agent and its shell, got %v", inside)
	}
	for _, pid := range inside {
		if memoryHolds(t, pid, greetingKey) {
			t.Errorf("process %d has the key in its memory", pid)
		}
	}
	if !memoryHolds(t, cmd.Process.Pid, greetingKey) {
		t.Error("the search does not find the key even in playhead itself")
	}
	seen := job.ReadFile(home + "/seen")
	job.WriteFile(home+"/searched", "")
	<-ended

	job.checkFiles(t)
	var sent strings.Builder
	for _, request := range job.model.Requests() {
		if len(request.Body) > 0 && (agent.host == "" || request.Host == agent.host) && !strings.Contains(fmt.Sprint(request.Header), greetingKey) {
			t.Errorf("%s reached the provider without the key", request.URI)
		}
		sent.Write(request.Body)
	}
	for _, want := range []string{agent.keyVar + "=sk-playheadStandIn", "DEPLOY=playheadStandIn", "$DEPLOY, for deploy.example.test"} {
		wantEqual(t, "the model was sent "+want, strings.Contains(sent.String(), want), true)
	}
	wantText(t, seen, agent.keyVar+"=sk-playheadStandIn")
	if agent.program == "claude" { // or it would ask about the key
		standIn := regexp.MustCompile(`sk-playheadStandIn\w+`).FindString(seen)
		wantText(t, seen, `"`+standIn[max(0, len(standIn)-20):]+`"`)
	}
	p.wantNowhere(greetingKey[len(greetingKey)-20:], output.String(), sent.String(), seen)

	job.stopProvider()
	p.MustRun("vault", "rm", "DEPLOY")
	job.Unsetenv(agent.keyVar)
	job.MustRun("replay", "job") // it drifts, as the whole environment has ids in it
}

// homeWith returns the way to the home of a process that has a file there, or "".
func homeWith(file, home string, pids []int) string {
	for _, pid := range pids {
		dir := fmt.Sprintf("/proc/%d/root%s", pid, home)
		if _, err := os.Stat(dir + "/" + file); err == nil {
			return dir
		}
	}
	return ""
}

func descendantsOf(pid int) (all []int) {
	tasks, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, task := range tasks {
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/children", pid, task.Name()))
		for word := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(word)
			all = append(append(all, child), descendantsOf(child)...)
		}
	}
	return all
}

// memoryHolds searches the pages that a process of the test's own has written.
func memoryHolds(t *testing.T, pid int, text string) bool {
	regions, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps", pid))
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if os.IsPermission(err) {
		t.Fatal(err)
	} else if err != nil {
		return false // it has ended
	}
	defer memory.Close()
	pages := must(os.Open(fmt.Sprintf("/proc/%d/pagemap", pid)))(t)
	defer pages.Close()
	size := int64(os.Getpagesize())
	page := make([]byte, size+int64(len(text)))
	var start, end int64
	for line := range strings.Lines(string(regions)) {
		if fields := strings.Fields(line); strings.Contains(fields[0], "-") {
			_, _ = fmt.Sscanf(fields[0], "%x-%x", &start, &end)
		} else if fields[0] == "Anonymous:" && fields[1] != "0" {
			states := make([]byte, (end-start)/size*8)
			_, _ = pages.ReadAt(states, start/size*8)
			for i := range (end - start) / size {
				if states[i*8+7]&0xc0 == 0 { // neither present nor swapped out
					continue
				}
				if n, _ := memory.ReadAt(page, start+i*size); bytes.Contains(page[:n], []byte(text)) {
					return true
				}
			}
		}
	}
	return false
}

func TestAModelKeyGoesOnlyToItsUpstream(t *testing.T) {
	p := newKeptProject(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("X-Api-Key")) })
	if p == nil {
		return
	}
	const routerKey = "sk-or-made-up-0123456789"
	var mu sync.Mutex
	var atGateway string
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		atGateway += r.Header.Get("X-Api-Key")
		_, _ = io.WriteString(w, "bad key "+r.Header.Get("X-Api-Key"))
	}))
	defer gateway.Close()
	p.Setenv("ANTHROPIC_BASE_URL", gateway.URL)
	p.Setenv("OPENAI_BASE_URL", "https://gateway.example.test/v1")
	p.Setenv("ANTHROPIC_API_KEY", greetingKey)
	p.Setenv("EXTRA_HEADERS", "x-key: "+greetingKey)
	p.Setenv("OPENROUTER_API_KEY", routerKey)
	p.Setenv("GEMINI_API_KEY", "listed-and-so-kept-0123456789")
	p.Setenv("AWS_SECRET_ACCESS_KEY", "made-up-signing-key-0123456789")
	trustSettings(p.Project, "[sandbox]\nenv = ['GEMINI_API_KEY', 'AWS_SECRET_ACCESS_KEY']\n")
	run := p.startShell("--sandbox")
	standIn := run.do("printenv ANTHROPIC_API_KEY")
	wantText(t, run.do("env"), "EXTRA_HEADERS=x-key: "+standIn, "GEMINI_API_KEY=listed-and-so-kept")

	const call = `curl -sS -H "X-Api-Key: $ANTHROPIC_API_KEY" `
	wantEqual(t, "the gateway's echo", run.do(call+`"$ANTHROPIC_BASE_URL/v1/models"`), "bad key "+standIn)
	mu.Lock()
	wantEqual(t, "the key at the gateway", atGateway, greetingKey)
	mu.Unlock()
	for _, address := range []string{`"$OPENAI_BASE_URL/models"`, "https://api.openai.com/v1/models", "https://mine.openai.azure.com/", "http://api.anthropic.com/"} {
		wantText(t, run.do(call+address), "ANTHROPIC_API_KEY was refused", "not its upstream")
	}
	wantEqual(t, "what arrived of the refused", p.takeArrived(), "")
	run.do(`curl -sS -H "X-Api-Key: $OPENROUTER_API_KEY" -d "{\"prompt\":\"$TOKEN\"}" https://openrouter.ai/api/v1/chat/completions`)
	wantText(t, p.takeArrived(), routerKey, `"prompt":"playheadStandIn`)

	run.begin(call + "-X DELETE https://api.anthropic.com/v1/files/f1")
	id, question := p.awaitQuestion()
	wantText(t, question, "ANTHROPIC_API_KEY to delete api.anthropic.com/v1/files/f1")
	p.MustRun("approve", id)
	wantEqual(t, "once approved", run.await(), standIn)
	shown := run.end()
	wantText(t, shown, "AWS keys sign")
	p.wantNowhere(greetingKey, shown)
	p.wantNowhere(routerKey, shown)

	wantEqual(t, "without the sandbox", p.MustRun("record", "--", "printenv", "ANTHROPIC_API_KEY").Stdout, greetingKey+"\n")
}
