//go:build full && linux

package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/testkit"
)

func TestRealAgentsWaitInTerminalsAndOutliveTheDashboard(t *testing.T) {
	// Codex is the lightest.
	for name, count := range map[string]int{"claude": 1, "codex": 8, "gemini": 1, "opencode": 1} {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, name, "run `make tools`")
			if testkit.Isolate(t) {
				outliveTheDashboard(t, realAgents()[name], count)
			}
		})
	}
}

func outliveTheDashboard(t *testing.T, agent realAgent, count int) {
	job := newGreetingJob(t, agent)
	job.writeHome(agent.firstRun)
	command := must(json.Marshal(append([]string{agent.program}, agent.interactive...)))(t)
	job.writeHome(map[string]string{".config/playhead/config.toml": fmt.Sprintf("[[agent]]\nname = %q\ncommand = %s\n", agent.program, command)})
	d := startDashboard(t, job.Project, "--no-open")
	tab := openBrowser(t)
	ids := make([]string, count)
	for i := range ids {
		ids[i] = d.start("POST /api/actions/record", fmt.Sprintf(`{"agent": %q}`, agent.program))
		tab.open(d, "/terminals/"+ids[i])
		tab.see(screenRows, "DONE")
	}
	tab.see(".ending", "waiting for you")
	tab.reloadSame()
	tab.audit("terminal-" + agent.program)

	tab.tolerate("ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "WebSocket connection")
	d.kill()
	d = startDashboard(t, job.Project, "--no-open")
	for _, id := range ids {
		tab.open(d, "/terminals/"+id)
		tab.see(screenRows, "DONE")
		first := tab.eval(`document.querySelector(".xterm-rows").textContent.match(/DONE \w{8}/)`)
		tab.await(`document.activeElement.closest(".xterm")`)
		tab.write("Once more.")
		tab.see(screenRows, "Once more.")
		d.awaitState(id, terminal.Waiting)
		// Some agents take an Enter that comes with the text for part of a paste.
		tab.eval(`new Promise(resolve => setTimeout(resolve, 500))`)
		tab.press(kb.Enter)
		tab.await(fmt.Sprintf(`document.querySelector(".xterm-rows").textContent.match(/DONE \w{8}/g)?.some(done => done != %q)`, first))
	}
	tab.click("#tab-all")
	for _, id := range ids {
		d.awaitState(id, terminal.Waiting)
	}
	tab.see("#attention", fmt.Sprint(count, " wait"))
	tab.audit("grid-" + agent.program)
}
