package main

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/playhead/playhead/internal/testkit"
)

// seeAll waits until the elements that fit a selector have just these texts, with
// commas between them.
func (b *browserTab) seeAll(selector, texts string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.trim()).join(", ") == %q`, selector, texts))
}

// choose picks an option of a menu, which headless Chromium does not draw.
func (b *browserTab) choose(selector, value string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event("input", {bubbles: true}))`, selector, value))
}

const listedNames = "#runs .subject strong"

func TestBrowserListsRunsAsTheyHappenAndFiltersThem(t *testing.T) {
	p := newTalker(t)
	tab := openBrowser(t)
	tab.open(startDashboard(t, p.Project, "--no-open"), "/")
	tab.see("#no-runs", "playhead record -- claude")

	first := p.record("first", p.say(flakyTalk()...))
	tab.see("#run-"+first, "Fix the flaky test")
	tab.see("#run-"+first, "$0.12") // 3 calls of 12,000 tokens at $3 a million, and 340 at $15
	p.record("broken", "exit 3")
	p.replay("again", "first")
	tab.seeAll(listedNames, "first, again, broken")
	tab.await(`document.querySelector("#runs tr:nth-child(2) .branch")`)

	// An update takes neither the focus nor a tick.
	tab.press("jx")
	end := p.start("live", p.say(talkTurn{prompt: "Tidy the docs"}))
	tab.see("#runs [data-live]", "Tidy the docs")
	tab.await(fmt.Sprintf(`document.querySelector("#run-%s:focus-within :checked")`, first))
	tab.audit("runs")
	tab.choose("[name=outcome]", "running")
	tab.seeAll(listedNames, "live")
	end()
	tab.see("#none-fit", "No run fits")
	tab.choose("[name=outcome]", "failed")
	tab.seeAll(listedNames, "broken")
	tab.do(chromedp.Reload())
	tab.await(`document.querySelector("[name=outcome]")?.value == "failed"`)
	tab.click("#clear-filters")
	tab.see("#run-totals", "4 runs")

	tab.press("f")
	tab.write("FLAKY")
	tab.seeAll(listedNames, "first, again")
	tab.choose("[name=kind]", "replay")
	tab.seeAll(listedNames, "again")
	tab.click(".kin:not(.on-hover)")
	tab.see("#family", first[:8])
	tab.seeAll(listedNames, "first, again")
	tab.eval("history.back()")
	tab.seeAll(listedNames, "again")

	tab.fill("[name=text]", "deadline")
	tab.click("#none-fit a[href^='/search']")
	tab.see(".hit mark", "deadline")
}

func TestBrowserDeletesARunFromTheListOnlyWhenTold(t *testing.T) {
	p := newTalker(t)
	p.record("kept", "true")
	p.record("doomed", "true")
	tab := openBrowser(t)
	tab.open(startDashboard(t, p.Project, "--no-open"), "/")
	tab.seeAll(listedNames, "doomed, kept")
	tab.press("jjd")
	tab.see("#doomed", "kept")
	tab.press(kb.Enter) // the focus starts on Cancel
	tab.await(`!document.querySelector("dialog[open]")`)
	tab.press("kd")
	tab.see("#doomed", "doomed")
	tab.click("#delete-dialog .danger")
	tab.await(`!document.querySelector("dialog[open]")`)
	tab.click(`.bar a[href="/"]`)
	tab.seeAll(listedNames, "kept")
}

func TestBrowserSearchesAsYouTypeAndLeadsToTheStep(t *testing.T) {
	p := newTalker(t)
	first := p.record("first", p.say(flakyTalk()...))
	tab := openBrowser(t)
	tab.open(startDashboard(t, p.Project, "--no-open"), "/")
	tab.seeAll(listedNames, "first")
	tab.press("/")
	tab.write("flak")
	tab.press(kb.Enter)
	tab.seeAll(".hit > :nth-child(2)", "prompt, answer")
	p.record("later", p.say(talkTurn{prompt: "Another flaky one"}))
	tab.seeAll(".hits strong", "later, first")
	tab.audit("search")

	tab.fill("#search input", "absent")
	tab.see("#no-hits", "Try fewer words")
	tab.fill("#search input", `"*(`)
	tab.see("#no-hits", "needs a letter or a digit")
	tab.fill("#search input", "sweep races")
	tab.seeAll(".hit mark", "sweep races")
	tab.press(kb.ArrowDown + kb.Enter)
	tab.await(fmt.Sprintf(`location.pathname + location.search == "/runs/%s?call=2"`, first))
}

func TestBrowserShowsHostileRunsAsTextInListSearchAndCompare(t *testing.T) {
	p := newTalker(t)
	a, b := p.recordHostile("a", "needle"), p.recordHostile("b", "thread")
	d := startDashboard(t, p.Project, "--no-open")
	tab := openBrowser(t)
	expectText := func(texts map[string]string) {
		t.Helper()
		for selector, text := range texts {
			tab.see(selector, text)
		}
		tab.seeOnlyOwnMarkup()
		wantEqual(t, "a control character", tab.eval(`/[\x07\x1b\x9b\u202e]/.test(document.title + document.body.textContent +
			[...document.querySelectorAll("[title], [aria-label]")].map(e => e.title + e.ariaLabel))`), "false")
	}
	tab.open(d, "/")
	expectText(map[string]string{listedNames: "a" + hostileMarkup, "#runs .title": "needle <img", "#runs td": "<b>"})
	tab.fill("[name=text]", "absent "+hostileMarkup)
	expectText(map[string]string{"#none-fit": hostileMarkup})
	tab.fill("#search input", "needle <img src=x")
	tab.press(kb.Enter)
	expectText(map[string]string{"h1": "<img src=x", ".snippet": "needle " + hostileShown, ".hits strong": hostileMarkup})
	tab.open(d, "/compare/"+a+"/"+b)
	texts := map[string]string{".rival strong": hostileMarkup, ".model": hostileMarkup, "[data-part=files]": `<img src=x>\x1b[2J`}
	for _, part := range []string{"model", "prompt", "answer", "tool_calls", "tool_results"} {
		texts["[data-part="+part+"]"] = hostileMarkup
	}
	expectText(texts)
	tab.press("f")
	expectText(map[string]string{".file summary": `<img src=x>\x1b[2J`, ".file ins": "thread " + hostileShown})
}

func TestBrowserSaysWhatToDoWithoutAConnection(t *testing.T) {
	project := testkit.NewProject(t)
	tab := openBrowser(t)
	tab.tolerate("ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "WebSocket connection", "401", "404")
	first := startDashboard(t, project, "--no-open")
	tab.do(chromedp.Navigate(first.origin))
	tab.see(".notice", "This tab needs the dashboard's link")

	// A pasted link changes only the fragment.
	paste := func(link string) {
		t.Helper()
		tab.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("location = %q", link)))
		tab.see(".empty", "No runs yet")
		tab.await(`!document.querySelector("#notices").innerText && !location.hash`)
	}
	paste(first.link)
	first.stop()
	tab.see(".notice", "The connection to playhead is lost")
	tab.audit("offline")

	second := startDashboard(t, project, "--no-open", "--port", first.port())
	tab.see(".notice", "This link is out of date")
	paste(second.link)
	project.MustRun("record", "--name", "afterwards", "--", "true")
	tab.seeAll(listedNames, "afterwards")

	tab.do(chromedp.Navigate(second.origin + "/compare/last/gone"))
	tab.see(".notice", "no such run")
	tab.click(".notice:not([hidden]) a")
	tab.seeAll(listedNames, "afterwards")
}
