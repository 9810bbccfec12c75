package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
)

const (
	firstPrompt  = "Count the first time."
	secondPrompt = "Count the second time."
	newWords     = "Stop counting."
)

// A countingJob adds a line to count.txt at each of its two steps, so the file
// tells the step, and shows any tool that runs again. newWords end it.
type countingJob struct {
	greetingJob
	t *testing.T
}

func newCountingJob(t *testing.T, agent realAgent) countingJob {
	job := newGreetingJob(t, agent)
	job.model.Strict = true
	job.model.Script = scripted.Script{
		Steps: []scripted.Step{{Command: "echo a >> count.txt"}, {Command: "echo b >> count.txt"}},
		Cue:   newWords, Detour: &scripted.Script{Last: "STOPPED"},
	}
	return countingJob{job, t}
}

// command starts the agent headless, with more arguments before the prompt.
func (job countingJob) command(prompt string, more ...string) []string {
	options := job.agent.headless[:len(job.agent.headless)-1]
	if job.agent.program == "gemini" { // its -p takes the prompt
		options, more = more, options
	}
	return slices.Concat([]string{job.agent.program}, options, more, []string{prompt})
}

// latest returns the arguments that resume the latest session.
func (job countingJob) latest() []string {
	return map[string][]string{
		"claude": {"--continue"}, "codex": {"resume", "--last"}, "gemini": {"--resume", "latest"}, "opencode": {"--continue"},
	}[job.agent.program]
}

func (job countingJob) record(name, prompt string, more ...string) []greetingCall {
	job.t.Helper()
	job.MustRun(append([]string{"record", "--name", name, "--"}, job.command(prompt, more...)...)...)
	return job.show(job.t, name).mainCalls()
}

// conversation returns what a request says, less what the agents add by themselves.
func conversation(path string, body []byte) (said []string) {
	fillers := []string{"No response requested.", "[The previous response was interrupted before it completed.]"}
	splitter, injections := chunk.NewSplitter(func(b []byte) []byte { return b }), agent.Injections()
	request := match.Read(trace.Call{Provider: "any", Method: "POST", Path: path}, splitter.Split(body))
	for _, element := range request.History() {
		_, turn := injections.Separate(request.Format.Turn(element.Text()))
		for _, block := range turn.Blocks {
			if turn.Speaker != trace.System && !slices.Contains(fillers, block.Text) {
				said = append(said, fmt.Sprintf("%s %s: %s%s", turn.Speaker, block.Kind, strings.Trim(block.Text, "\"\n"), block.Input))
			}
		}
	}
	return said
}

// lastSent returns the conversation that the provider was last asked to go on with, and that of a recorded call.
func (job countingJob) lastSent(run string, call int) (sent, recorded []string) {
	job.t.Helper()
	for _, request := range slices.Backward(job.model.Requests()) {
		if body := string(request.Body); strings.Contains(body, newWords) && strings.Contains(body, " >> count.txt") && strings.Contains(body, `tools"`) {
			body := job.MustRun("show", run, "--call", fmt.Sprint(call), "--request").Stdout
			return conversation(request.URI, request.Body), conversation(request.URI, []byte(body))
		}
	}
	job.t.Fatal("the provider was not sent the new words after the earlier turns")
	return nil, nil
}

// checkSent compares the provider's last request with a recorded call's, less the prompt that it may end with.
func (job countingJob) checkSent(run string, call int, dropped string) {
	job.t.Helper()
	got, want := job.lastSent(run, call)
	if dropped != "" {
		if want[len(want)-1] != "user text: "+dropped {
			job.t.Fatalf("call %d does not end with the prompt: %q", call, want)
		}
		want = want[:len(want)-1]
	}
	if want = append(want, "user text: "+newWords); !slices.Equal(got, want) {
		job.t.Errorf("the provider was sent\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

// rewind goes back headless, checks the request and the files, and undoes it as it is told to.
func (job countingJob) rewind(run string, call int, dropped, count string) (child greetingRun) {
	job.t.Helper()
	before := job.ReadFile("count.txt")
	result := job.MustRun("rewind", run, "--at", fmt.Sprint(call), "--say", newWords, "--yes")
	job.checkSent(run, call, dropped)
	child = job.show(job.t, "last")
	if child.Parent != job.show(job.t, run).ID || len(child.mainCalls()) != 1 || !strings.Contains(result.Stdout, child.lastText()) {
		job.t.Errorf("want a child of %s with one main call, whose answer was printed; got %+v and %v", run, child, result)
	}
	job.checkCount(count)
	job.undo(result.Stderr)
	job.checkCount(before)
	return child
}

func (job countingJob) undo(said string) {
	job.t.Helper()
	command := regexp.MustCompile(`to undo: playhead ([^\r\n]*)`).FindStringSubmatch(said)
	if command == nil {
		job.t.Fatalf("no undo is printed:\n%s", said)
	}
	job.MustRun(strings.Fields(command[1])...)
}

func (job countingJob) checkCount(want string) {
	job.t.Helper()
	if got := strings.ReplaceAll(job.ReadFile("count.txt"), "\n", ""); got != strings.ReplaceAll(want, "\n", "") {
		job.t.Errorf("count.txt has %q, want %q", got, want)
	}
}

type listedTurn struct {
	Call   int
	Prompt string
	Files  []string
}

func (job countingJob) turns(run string) (turns []listedTurn) {
	job.t.Helper()
	if err := json.Unmarshal([]byte(job.MustRun("show", run, "--turns", "--json").Stdout), &turns); err != nil {
		job.t.Fatal(err)
	}
	return turns
}

// history returns the agent's files of past sessions, and their text.
func (job countingJob) history() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(job.Home, func(path string, _ fs.DirEntry, _ error) error {
		if regexp.MustCompile(`[0-9a-f]{8}\.jsonl$|/opencode\.db|\.sqlite`).MatchString(path) {
			files[path] = job.ReadFile(path)
		}
		return nil
	})
	return files
}

// forEachRewinder is for Claude Code alone, unless the suite is the full one.
func forEachRewinder(t *testing.T, test func(*testing.T, countingJob)) {
	names := []string{"claude"}
	if testkit.Full() {
		names = []string{"claude", "codex", "gemini", "opencode"}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, name, "run `make tools`")
			if testkit.Isolate(t) {
				test(t, newCountingJob(t, realAgents()[name]))
			}
		})
	}
}

func TestRealAgentsRewindThroughResumedRuns(t *testing.T) {
	forEachRewinder(t, func(t *testing.T, job countingJob) {
		one, two := job.record("one", firstPrompt), job.record("two", secondPrompt, job.latest()...)
		if parent := job.show(t, "two").Parent; parent != job.show(t, "one").ID {
			t.Errorf("the resumed run has the parent %q", parent)
		}
		if turns := job.turns("two"); len(turns) != 1 || turns[0].Prompt != secondPrompt || turns[0].Call != two[0].N || !slices.Equal(turns[0].Files, []string{"count.txt"}) {
			t.Errorf("the resumed run's prompts are %+v", turns)
		}
		if list := job.Run("rewind").Stdout; !regexp.MustCompile(firstPrompt + `.*count.txt\n.*` + secondPrompt).MatchString(list) {
			t.Errorf("want both prompts to pick from, got:\n%s", list)
		}

		original := job.history()
		job.rewind("two", two[0].N, secondPrompt, "ab")
		for path, text := range original {
			if strings.HasSuffix(path, ".jsonl") && job.ReadFile(path) != text {
				t.Errorf("%s has changed", path)
			}
		}
		for path := range job.history() { // as when the agent cleans up
			_ = os.Remove(path)
		}
		child := job.rewind("one", one[1].N, "", "a")

		job.MustRun("fork", "one", "--at", fmt.Sprint(one[1].N), "--say", "Count on.", "--name", "fork")
		job.MustRun("rewind", "fork", "--at", "end", "--say", newWords, "--yes")
		job.checkCount("ab")
		forked := job.show(t, "fork")
		got, want := job.lastSent("fork", forked.mainCalls()[2].N)
		want = append(slices.Insert(want, 3, "user text: Count on."), "assistant text: "+forked.lastText(), "user text: "+newWords)
		if !slices.Equal(got, want) {
			t.Errorf("after the fork the provider was sent %q, want %q", got, want)
		}

		job.stopProvider()
		for _, run := range []string{"two", child.ID} {
			if job.MustRun("replay", run); job.show(t, "last").Verdict == "diverged" {
				t.Errorf("the replay of %s has diverged", run)
			}
		}
	})
}
