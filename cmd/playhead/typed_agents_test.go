//go:build linux

package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

// typedAgents are the agents as a person starts them to type, with what shows that each listens.
func typedAgents() map[string]typedAgent {
	return map[string]typedAgent{
		"claude":   {[]string{"--dangerously-skip-permissions"}, `bypass permissions`},
		"codex":    {[]string{"--dangerously-bypass-approvals-and-sandbox"}, `(?s)YOLO.*^›`},
		"gemini":   {[]string{"--yolo"}, `Type your message`},
		"opencode": {nil, `Ask anything`},
	}
}

type typedAgent struct {
	flags    []string
	composer string
}

func withTypedAgent(t *testing.T, name string, test func(*testing.T, greetingJob)) {
	t.Run(name, func(t *testing.T) {
		testkit.Need(t, name, "run `make tools`")
		if !testkit.Isolate(t) {
			return
		}
		job := newGreetingJob(t, realAgents()[name])
		job.writeHome(job.agent.firstRun)
		job.model.Script.Steps = []scripted.Step{{Command: "echo hello >> hello.txt"}}
		test(t, job)
	})
}

func (job greetingJob) recordTyped(t *testing.T) *console {
	name := job.agent.program
	return openConsole(t, job.Project, 120, 40, slices.Concat([]string{"record", "--name", "job", "--", name}, typedAgents()[name].flags)...)
}

// idle keeps the screen up to date for a while, as when a person reads it.
func (c *console) idle(d time.Duration) (open bool) {
	for timeUp := time.After(d); ; {
		select {
		case chunk, open := <-c.output:
			if c.take(chunk); !open {
				return false
			}
		case <-timeUp:
			return true
		}
	}
}

// prompt types words at a person's pace, and sends them.
func (c *console) prompt(words string) {
	c.t.Helper()
	c.idle(time.Second)
	for _, key := range words {
		c.press(string(key))
		c.idle(30 * time.Millisecond)
	}
	c.see(words)
	c.idle(400 * time.Millisecond)
	c.press("\r")
}

// quit presses Ctrl-C until the agent has gone.
func (c *console) quit() int {
	c.idle(2 * time.Second)
	for giveUp := time.Now().Add(hangLimit); time.Now().Before(giveUp); {
		_, _ = io.WriteString(c.master, "\x03") // fails once the terminal is closed
		if !c.idle(400 * time.Millisecond) {
			break
		}
	}
	return c.end("")
}

func TestTypedAgentsReplayAndFork(t *testing.T) {
	rounds := [][]string{{"claude"}}
	if testkit.Full() {
		rounds = slices.Repeat([][]string{{"claude", "codex"}}, 10)
		rounds[0] = []string{"claude", "codex", "gemini", "opencode"} // the last two are slow to start
	}
	for n, names := range rounds {
		t.Run(fmt.Sprint(n+1), func(t *testing.T) {
			for _, name := range names {
				withTypedAgent(t, name, replayAndForkTyped)
			}
		})
	}
}

func replayAndForkTyped(t *testing.T, job greetingJob) {
	c := job.recordTyped(t)
	c.see(typedAgents()[job.agent.program].composer)
	c.prompt("say hello")
	c.see(`DONE \w{8}`)
	c.prompt("once more")
	c.see(`(?s)DONE \w{8}.*DONE \w{8}`)
	c.quit()
	recorded := job.show(t, "job")
	calls := recorded.mainCalls()
	if len(calls) != 4 {
		t.Fatalf("want 4 main calls, got %+v after:\n%s", calls, c.screen.Text())
	}

	job.Setenv("CI", "true")
	asked := len(modelCalls(job.model))
	wantText(t, job.MustRun("replay", "--strict", "job").Stderr, "identical")
	wantEqual(t, "the provider's calls after a replay", len(modelCalls(job.model)), asked)

	job.MustRun("fork", "job", "--name", "fork", "--at", fmt.Sprint(calls[2].N))
	var sources []string
	for _, call := range job.show(t, "fork").mainCalls() {
		sources = append(sources, call.Source)
	}
	wantEqual(t, "the fork's answers", strings.Join(sources, " "), "recorded recorded live live")
	wantText(t, string(modelCalls(job.model)[asked].Body), "once more")
}
