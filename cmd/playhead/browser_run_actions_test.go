package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

const confirmButton = "dialog[open] .primary"

// recordTwoSteps records the run "job", whose first step writes made.txt.
func recordTwoSteps(t *testing.T) *plot {
	t.Helper()
	p := newPlot(t)
	line := &plotLine{plot: p}
	line.say(textBlock("Make it"), useBlock("a", "Bash", `{"command": "make"}`))
	line.say(resultBlock("a", textBlock("ok")), textBlock("Made"))
	p.MustRun("record", "--name", "job", "--", "./claude", "ask 1; echo made > made.txt; ask 2")
	return p
}

func TestBrowserForksComparesRestoresAndDeletes(t *testing.T) {
	p := recordTwoSteps(t)
	dashboard, tab := startDashboard(t, p.Project, "--no-open"), openBrowser(t)
	tab.open(dashboard, "/runs/job?call=2")
	tab.seeStep(2)
	tab.press("f")
	tab.see("dialog", "its calls cost money")
	tab.write("--in-place, and <b>be brief</b>")
	tab.audit("run-fork")
	tab.press(kb.Tab + kb.Tab + kb.Enter)
	tab.see(".xterm-rows", "playhead diff")

	fork := listedRuns(t, p.Project)[0]
	tab.open(dashboard, "/runs/"+fork.ID+"?call=2")
	tab.see("#lineage", "Fork of job at call 2")
	tab.see("#step .prompt", "--in-place, and <b>be brief</b>")
	tab.press("c")
	tab.see("#candidates", "parent")
	wantEqual(t, "the first candidate", tab.eval(`document.querySelector("#candidates a").pathname`), "/compare/"+*fork.Parent+"/"+fork.ID)
	tab.press(kb.Escape)
	tab.click("#parent")
	tab.see("#lineage", "Forked at call 2")
	tab.seeStep(2)

	tab.click("#rewind")
	tab.see("dialog", "into your checkout")
	wantEqual(t, "the step", tab.eval(`document.querySelector("dialog[open] [name=at]").value`), "2")
	tab.press(kb.Escape + "k")
	tab.seeStep(1)
	tab.click("#restore")
	tab.see("dialog", "when step 1 began")
	wantEqual(t, "made.txt before the answer", p.ReadFile("made.txt"), "made\n")
	tab.click(confirmButton)
	tab.see(".xterm-rows", "playhead restore")
	if _, err := os.Stat(filepath.Join(p.Dir, "made.txt")); !os.IsNotExist(err) {
		t.Errorf("made.txt is still there: %v", err)
	}

	tab.open(dashboard, "/runs/"+fork.ID)
	tab.tolerate("404") // the page may hear of the change before it leaves
	tab.click("#delete")
	tab.see("dialog", "cannot be undone")
	tab.press(kb.Escape)
	wantEqual(t, "the runs after a no", len(listedRuns(t, p.Project)), 2)
	tab.click("#delete")
	tab.click(confirmButton)
	tab.await(`!location.pathname.startsWith("/runs/")`)
	tab.open(dashboard, "/")
	tab.await(`document.querySelectorAll("#runs [data-run]").length == 1`)
}

func TestBrowserStartsAnImportedRunOnlyOnYes(t *testing.T) {
	p := recordTwoSteps(t)
	must(openDatabase(t, p.Project).Exec(`UPDATE runs SET details = json_set(details, '$.external', json('true'))`))(t)
	tab := openBrowser(t)
	tab.open(startDashboard(t, p.Project, "--no-open"), "/runs/job")
	tab.see("#run-facts", "imported")
	tab.click("#replay")
	tab.see("dialog code", "./claude 'ask 1; echo made > made.txt; ask 2'")
	tab.audit("run-imported")

	const field = "dialog[open] [name=confirm][required]"
	tab.fill(field, "y")
	tab.press(kb.Enter)
	tab.await(`document.querySelector("dialog[open] form:invalid")`)
	// The server checks too.
	tab.tolerate("409")
	tab.eval(`document.querySelector("dialog[open] form").addEventListener("click", (e) => (e.currentTarget.noValidate = true))`)
	tab.click(confirmButton)
	tab.see("dialog [data-refusal]", "yes")
	wantEqual(t, "the runs without a yes", len(listedRuns(t, p.Project)), 1)

	tab.fill(field, "yes")
	tab.press(kb.Enter)
	tab.see(".xterm-rows", "identical")
}

func TestBrowserAsksForACommandThatARunLacks(t *testing.T) {
	p := recordTwoSteps(t)
	must(openDatabase(t, p.Project).Exec(`UPDATE runs SET details = json_set(details, '$.command', json('["<no-recorded-command>"]'))`))(t)
	tab := openBrowser(t)
	tab.open(startDashboard(t, p.Project, "--no-open"), "/runs/job")
	tab.click("#replay")
	tab.tolerate("400")
	tab.fill("dialog[open] [name=command]", "./claude 'ask 1")
	tab.press(kb.Enter)
	tab.see("dialog [data-refusal]", "quote")
	tab.fill("dialog[open] [name=command]", "./claude 'ask 1; echo made > made.txt; ask 2'")
	tab.press(kb.Enter)
	tab.see(".xterm-rows", "identical")
}
