//go:build full && linux

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/schedule"
	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

func TestRealAgentsTakeAScheduledNoteAsAPrompt(t *testing.T) {
	for _, name := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, name, "run `make tools`")
			if testkit.Isolate(t) {
				sendNotesToRealAgent(t, realAgents()[name])
			}
		})
	}
}

func sendNotesToRealAgent(t *testing.T, agent realAgent) {
	job := newGreetingJob(t, agent)
	job.writeHome(agent.firstRun)
	command := must(json.Marshal(append([]string{agent.program}, agent.interactive...)))(t)
	job.writeHome(map[string]string{".config/playhead/config.toml": fmt.Sprintf("[[agent]]\nname = %q\ncommand = %s\n", agent.program, command)})
	d := startDashboard(t, job.Project, "--no-open")
	screen := d.view(d.start("POST /api/actions/record", fmt.Sprintf(`{"agent": %q}`, agent.program)), 100, 40)
	screen.await("DONE")
	l := listener{job.Project, t, d, screen, must(store.Open(job.Dir + "/.playhead"))(t)}
	defer l.store.Close()

	// An agent shows a short paste as it is, and a long one as a mark.
	for _, text := range []string{"Once more, shortly.", strings.Repeat("- One line of a long list.\n", 60) + "Once more, at length."} {
		d.awaitState(screen.id, terminal.Waiting)
		last := text[strings.LastIndex(text, "Once"):]
		l.awaitState(l.scheduleText(last, text, "--at", "now").ID, schedule.Sent)
		l.await("the model to hear "+last, func() bool {
			return slices.ContainsFunc(job.model.Requests(), func(r scripted.Request) bool { return strings.Contains(string(r.Body), last) })
		})
	}
}
