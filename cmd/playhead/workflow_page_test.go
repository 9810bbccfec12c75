//go:build linux

package main

import "testing"

func TestWorkflowStepsAreOnTheRunsPage(t *testing.T) {
	p := newFlowProject(t)
	p.define(`
before = [{action = "make_directory", path = "out"}, {name = "a database", check = "env_exists", variable = "DATABASE", on_failure = "warn"}]
after = [
  {name = "migrate", if_passed = "a database", run = "true"},
  {name = "tests", check = "command", run = 'echo "<b>FAIL</b> TestCart"; [ $PLAYHEAD_ATTEMPT = 2 ]', retries = 1},
]`)
	first := p.run(0, "job", "Mend the cart").Runs[0]
	d := startDashboard(t, p.Project, "--no-open")
	tab := openBrowser(t)
	tab.open(d, "/runs/"+first)
	for _, text := range []string{"make_directory out", "warned", `not on to "migrate"`, "back to the agent"} {
		tab.see("#events", text)
	}
	tab.click("#events li:nth-child(4) summary")
	tab.see("#events li:nth-child(4) pre", "<b>FAIL</b> TestCart")
	tab.audit("workflow")

	p.define("before = [{check = 'file_exists', path = 'absent'}]")
	tab.open(d, "/runs/"+p.run(1, "job").Runs[0])
	tab.see(".empty", "The agent was not started")
}
