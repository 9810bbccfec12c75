package main

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestBrowserReadsARun(t *testing.T) {
	dashboard := startDashboard(t, recordStory(t).Project, "--no-open")
	tab := openBrowser(t)
	tab.open(dashboard, "/runs/story")
	readStory(tab, "run")

	// The address is a link to the step.
	tab.await(`location.search == "?call=9"`)
	tab.do(chromedp.Reload())
	tab.seeStep(9)

	tab.press("r")
	tab.see("#step .raw pre", `"tool_use_id": "d"`)
	tab.click("#indent")
	tab.see("#step .raw pre", "{\n  \"model\"")
	tab.press("r")
	tab.see("#step .raw", "HTTP 200 OK")
	tab.seeOnlyOwnMarkup()
	tab.audit("run-raw")
	tab.press("r?")
	tab.see("dialog", "Play or pause")

	for path, want := range map[string]int{
		"calls/10/step": http.StatusNotFound, "calls/x/files": http.StatusBadRequest, "output?from=-1": http.StatusBadRequest,
		"rows?calls=" + strings.Repeat("1,", 500): http.StatusBadRequest, "output?from=999&until=1": http.StatusOK,
	} {
		status, _ := dashboard.ask("GET /api/fragments/runs/story/"+path, "")
		wantEqual(t, path, status, want)
	}
}

// readStory goes through the run of recordStory by keyboard, from its first step to its last.
func readStory(tab *browserTab, picture string) {
	tab.t.Helper()
	tab.seeStep(1)
	tab.see("h1", "Mend <img")
	tab.see("#run-facts", "2 files changed")
	tab.see("#step .prompt", "Mend "+shownMarkup)
	tab.see("#step .thinking", "Hmm "+hostileMarkup)
	tab.see("#step .tool .result", "Got "+shownMarkup)
	tab.await(`document.querySelector("#step img")?.naturalWidth == 48 && !document.querySelector("#step .context").open`)
	tab.see("#step .attachment", "not shown")
	tab.see("#files", "changed no files")
	tab.see(playbackRows, hostileMarkup)
	tab.seeNo(playbackRows, "has edited")
	tab.await(`[...document.querySelectorAll(".xterm-rows span")].some(e => e.textContent == "has read" && getComputedStyle(e).color == "rgb(98, 195, 132)")`)
	tab.seeOnlyOwnMarkup()

	tab.see(`#steps .changes[data-call="2"]`, "Edit notes.txt")
	tab.press("]")
	tab.seeStep(2)
	tab.see("#step .tool ins", "new "+shownMarkup)
	tab.seeNo("#step", "Got ")
	tab.see("#files del", "old line")
	tab.see("#files ins", hostileMarkup)
	tab.see("#files .path", hostileMarkup[:28])
	tab.see(playbackRows, "has edited")
	tab.see("#chart", "Cost $0.00")
	tab.seeOnlyOwnMarkup()
	tab.audit(picture)

	tab.press("k")
	tab.seeStep(1)
	tab.seeNo(playbackRows, "has edited")
	tab.press("w")
	tab.see("#files del", "old line")
	tab.press("wjj")
	tab.seeStep(3)
	tab.await(`/left[^]*from the left[^]*right[^]*from the right/.test(document.querySelector("#step").textContent)`)

	// Each sub-agent's steps stand together, though their calls alternated.
	const rows = `[...document.querySelectorAll("#steps .step")].map(e => e.dataset.call ?? "group").join(" ")`
	wantEqual(tab.t, "the list", tab.eval(rows), "1 2 3 group 4 6 group 5 7 8 9")
	tab.see("#steps .group", "Look left "+hostileMarkup)
	tab.press("jj")
	tab.seeStep(6)
	tab.press("o")
	wantEqual(tab.t, "the folded list", tab.eval(rows), "1 2 3 group group 5 7 8 9")
	tab.press("jjj")
	tab.seeStep(8)
	tab.see("#step .callout", "HTTP 429 Too Many Requests")
	tab.see("#step .callout", "Slow down "+shownMarkup)

	tab.press("j")
	tab.seeStep(9)
	tab.see("#step .prose strong", "Mended")
	tab.see("#step .prose", "javascript:alert(3)")
	tab.seeNo("#step", "from the left") // the retry sent it again
	tab.see(playbackRows, "is done")
	tab.seeOnlyOwnMarkup()
}

func TestBrowserPlaysARun(t *testing.T) {
	p := newPlot(t)
	line := &plotLine{plot: p}
	line.say(textBlock("One"), textBlock("First"))
	line.say(textBlock("Two"), textBlock("Second"))
	p.inTerminal("record", "--", "./claude", "echo early; ask 1 2; echo late")
	// An hour passes before the second call.
	must(openDatabase(t, p.Project).Exec(`UPDATE calls SET started = started + ? WHERE n = 2`, time.Hour.Microseconds()))(t)
	tab := openBrowser(t)
	tab.open(startDashboard(t, p.Project, "--no-open"), "/runs/last")
	tab.seeStep(1)
	tab.see("#clock", "/ 1:00:0")
	const now = `document.querySelector("#scrubber").valueAsNumber`

	// With idle time kept, the clock runs through the hour at the chosen speed.
	tab.press("i++++ ")
	tab.await(now + ` > 4000 && ` + now + ` < 3000_000 && document.querySelector("#speed").value == "16"`)
	tab.press(" ")
	tab.await(`document.querySelector("#play").ariaLabel == "Play"`)
	tab.seeStep(1)
	paused := must(strconv.ParseFloat(tab.eval(now), 64))(t)
	tab.press(kb.ArrowRight)
	tab.await(fmt.Sprintf(`Math.abs(%s - %f) < 1`, now, paused+5000))

	tab.press("i ")
	tab.seeStep(2)
	tab.await(`document.querySelector("#play").ariaLabel == "Play"`)
	tab.see(playbackRows, "late")

	tab.click("#scrubber")
	tab.seeStep(1)
	tab.await(`Math.abs(` + now + ` - 1800_000) < 60_000`)
	tab.press(kb.Home)
	tab.seeNo(playbackRows, "early")
}

func TestBrowserFollowsALiveRun(t *testing.T) {
	p := newPlot(t)
	line := &plotLine{plot: p}
	line.say(textBlock("<system-reminder>Rules</system-reminder>")+","+textBlock("Mend it"), useBlock("a", "Bash", `{"command": "ls"}`))
	line.say(resultBlock("a", textBlock("the listing")), useBlock("b", "Bash", `{"command": "date"}`))
	line.say(resultBlock("b", textBlock("today")), textBlock("Mended"))
	agent := p.Command("record", "--", "./claude", `while read -r line; do eval "$line"; done`)
	commands := must(agent.StdinPipe())(t)
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	tab := openBrowser(t)
	tab.open(startDashboard(t, p.Project, "--no-open"), "/")
	tab.click("#runs a")
	tab.see("#step", "Waiting for the first call")
	fmt.Fprintln(commands, "echo 'starting up'")
	tab.see(playbackRows, "starting up")

	fmt.Fprintln(commands, "ask 1")
	tab.seeStep(1)
	tab.click("#step .context summary")
	tab.click("#follow")
	fmt.Fprintln(commands, "echo made > made.txt; ask 2")
	// The reader stays, and the step gains its result and its files.
	tab.see("#step .result", "the listing")
	tab.see("#step .context pre", "Rules")
	tab.see("#files ins", "made")
	tab.see("#steps", "date")
	tab.seeStep(1)

	tab.press("G")
	tab.seeStep(2)
	tab.audit("run-live")
	fmt.Fprintln(commands, "ask 3; echo 'all done'")
	tab.seeStep(3)
	tab.see(playbackRows, "all done")
	commands.Close()
	if err := agent.Wait(); err != nil {
		t.Fatal(err)
	}
	tab.see("#run-header .state", "finished")
	tab.await(`document.querySelector("#follow").hidden && !document.querySelector("#fork").disabled`)
}

// recordLongRun records 120 calls. Far back in the output is a heading that is never
// drawn again, and a demand for two thousand million characters.
func recordLongRun(t *testing.T) *plot {
	t.Helper()
	p := newPlot(t)
	(&plotLine{plot: p}).say(textBlock("Again"), textBlock("Once more"))
	p.inTerminal("record", "--", "./claude", `printf 'the heading\033[2000000000b\033[2;1Hthe second line\033[3;24r\033[3;1H'
		curl -s -H @calls/1.head --data-binary @calls/1.json "$ANTHROPIC_BASE_URL/v1/messages?[1-119]" > /dev/null
		seq 100000 220000; ask 1; echo 'the end'`)
	return p
}

func TestBrowserMovesThroughALongRun(t *testing.T) {
	p, tab := recordLongRun(t), openBrowser(t)
	tab.open(startDashboard(t, p.Project, "--no-open"), "/runs/last?call=71")
	moveThroughLongRun(tab)
	p.MustRun("export", "html", "last", "-o", "long.html")
	tab.do(chromedp.Navigate("file://" + p.Dir + "/long.html#?call=71"))
	moveThroughLongRun(tab)
}

func moveThroughLongRun(tab *browserTab) {
	tab.t.Helper()
	tab.seeStep(71)
	tab.press("G")
	tab.seeStep(120)
	tab.see(playbackRows, "the end")
	tab.see(playbackRows, "the heading")
	tab.await(`document.querySelector("#screen-note").textContent == "80×24" && document.querySelectorAll(".xterm").length == 1`)
	tab.press("g")
	tab.seeStep(1)
	tab.seeNo(playbackRows, "the end")
	tab.click(`#steps [data-call="3"]`)
	tab.press(kb.ArrowDown)
	tab.seeStep(4)
	tab.await(`document.querySelectorAll("#steps .step").length < 40`)
}
