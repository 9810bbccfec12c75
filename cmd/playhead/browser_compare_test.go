package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestBrowserComparesTwoRunsFromWhereTheyPart(t *testing.T) {
	p := newTalker(t)
	a := p.record("first", p.say(flakyTalk()...)+"; echo waits >fix.txt")
	other := flakyTalk()
	other[1].command = "cat store/gc.go"
	b := p.record("second", p.say(append(other, talkTurn{prompt: "Now the docs"})...)+"; echo sleeps >fix.txt")
	d := startDashboard(t, p.Project, "--no-open")
	tab := openBrowser(t)
	tab.open(d, "/")
	tab.seeAll(listedNames, "second, first")
	tab.press("jjxkxc")

	tab.see("h1", "First divergence: call 2, in the tool calls.")
	tab.see(".same", "1 call the same")
	tab.seeAll(".pair.first mark", "remove, gc")
	tab.see(".pair.lone", "No such call")
	tab.see(".pair.lone .b", "Now the docs")
	tab.see("#rival-B", "+33%")
	wantEqual(t, "A is left of B, on one line", tab.eval(`(([a, b]) => a.top == b.top && a.right <= b.left)(
		[".a", ".b"].map(side => document.querySelector(".pair.first " + side).getBoundingClientRect()))`), "true")
	tab.press("j")
	tab.await(`document.activeElement.matches(".pair.first")`)
	tab.audit("compare")

	tab.press("f")
	tab.see(".file del", "waits")
	tab.press("s")
	tab.see(".file del", "sleeps")
	tab.audit("compare-files")
	tab.press("f")
	tab.click(".pair.first header a")
	tab.await(fmt.Sprintf(`location.pathname + location.search == "/runs/%s?call=2"`, b))

	tab.open(d, "/compare/"+a+"/"+a)
	tab.see("#no-divergence", "fork it from a step")

	end := p.start("live", p.say(flakyTalk()[:2]...))
	tab.open(d, "/compare/first/live")
	tab.see("#still-going", "may yet come")
	tab.press("f")
	tab.see(".empty", "once both have ended")
	end()
	tab.see(".file", "fix.txt")
}

func TestTheComparePageComesInPages(t *testing.T) {
	t.Parallel()
	p := newTalker(t)
	p.record("none", "true")
	p.record("many", "for i in $(seq 45); do "+p.say(talkTurn{prompt: strings.Repeat("a line\n", 100)})+"; done")
	d := startDashboard(t, p.Project, "--no-open")
	_, first := d.ask("GET /api/fragments/compare/none/many", "")
	wantEqual(t, "calls on the first page", strings.Count(first, `id="pair-`), 40)
	wantText(t, first, "?skip=40", "(5 more)", "40 more lines")
	_, second := d.ask("GET /api/fragments/compare/none/many?skip=40", "")
	wantEqual(t, "calls on the second page", strings.Count(second, `id="pair-`), 5)
	wantText(t, second, "Call 41", "Earlier calls")
	status, _ := d.ask("GET /api/fragments/compare/none/many?skip=-1", "")
	wantEqual(t, "the status for a bad number", status, 400)
}
