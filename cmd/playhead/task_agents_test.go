//go:build linux && full

package main

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

func TestThreeTasksRunAtOnceWithRealAgents(t *testing.T) {
	for _, name := range []string{"codex", "claude", "gemini", "opencode"} {
		t.Run(name, func(t *testing.T) {
			agent := realAgents()[name]
			testkit.Need(t, agent.program, "run `make tools`")
			if testkit.Isolate(t) {
				runThreeTasks(t, agent)
			}
		})
	}
}

func runThreeTasks(t *testing.T, agent realAgent) {
	const comment = "Make it rhyme"
	agent.env = nil // playhead has to spare it every question
	job := newGreetingJob(t, agent)
	job.model.Script = scripted.Script{
		Steps: []scripted.Step{{Command: "pwd > answer.txt"}},
		Cue:   comment, Detour: &scripted.Script{Steps: []scripted.Step{{Command: "echo rhyme > answer.txt"}}},
	}
	allAtWork := make(chan struct{})
	answer := sync.OnceFunc(func() { close(allAtWork) })
	held := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-allAtWork
		job.model.ServeHTTP(w, r)
	}))
	defer held.Close()
	defer answer()
	job.Setenv(agent.baseURLVar, held.URL+agent.baseURLPath)
	p, titles := asTaskRepo(t, job.Project), []string{"Ode", "Sonnet", "Haiku"}
	for _, title := range titles {
		p.MustRun("task", "add", title, "-d", "Write the "+title)
	}

	all := p.start(append([]string{"task", "run", "--agent", agent.program}, titles...)...)
	for _, title := range titles { // none can end before the model answers
		p.await(title, "have a run", func(task board.Task) bool { return task.Latest().Run() != "" || task.State == board.Failed })
	}
	answer()
	p.wantExit(all, 0)
	for _, title := range titles {
		task := p.task(title)
		wantEqual(t, "where "+title+" ran", p.onBranch(task, "answer.txt"), task.Worktree)
		wantEqual(t, "what "+title+" changed", p.MustRun("task", "diff", title, "--stat").Stdout, "added answer.txt  +1 -0\n")
		wantParts(t, task.Latest().Report, "DONE")
	}

	p.MustRun("task", "send-back", "Ode", comment)
	p.MustRun("task", "run", "Ode")
	task := p.task("Ode")
	second := task.Latest().Run()
	opening := p.MustRun("show", second, "--call", strconv.Itoa(job.show(t, second).mainCalls()[0].N), "--request").Stdout
	history, news, _ := strings.Cut(opening, comment)
	wantParts(t, history, "Write the Ode", task.Attempts[0].Report, "!Write the Haiku")
	wantParts(t, news, "Go on with the task", "!Write the Ode")
	wantEqual(t, "the second attempt", p.onBranch(task, "answer.txt"), "rhyme")
	p.MustRun("task", "accept", "Ode", "--attempt", "2")
	p.MustRun("replay", "--strict", task.Attempts[0].Run())
	p.MustRun("fork", second, "--at", strconv.Itoa(job.show(t, second).mainCalls()[1].N))
	p.MustRun("task", "clean", "Ode", "--keep-branch")
	p.MustRun("replay", second)
}
