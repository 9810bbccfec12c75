package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// download presses Download, and returns the path of the file that the browser saved.
func (b *browserTab) download() string {
	b.t.Helper()
	dir := b.t.TempDir()
	must(chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir}))(b.t)
	b.click("#download")
	b.see("#download-status", "opens in a browser")
	// A download gets its name once it is whole.
	for deadline := time.Now().Add(dashboardPatience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if saved := must(filepath.Glob(filepath.Join(dir, "playhead-*.html")))(b.t); len(saved) == 1 {
			return saved[0]
		}
	}
	b.fail("no file was saved")
	return ""
}

func TestBrowserPlaysADownloadedRunOffline(t *testing.T) {
	p := recordStory(t)
	dashboard, online := startDashboard(t, p.Project, "--no-open"), openBrowser(t)
	online.open(dashboard, "/runs/story")
	online.see("#download", "not redacted")
	p.MustRun("redact", "add", "--pattern", "email")
	online.do(chromedp.Reload())
	online.seeStep(1)
	online.seeNo("#download", "not redacted")
	file := online.download()
	online.see("#download-status", "email")
	online.audit("run-download")
	online.do(chromedp.Navigate("about:blank"))
	dashboard.stop()

	tab := openBrowser(t)
	tab.do(chromedp.Navigate("file://" + file))
	readStory(tab, "export")
	tab.seeNo("main", "ada@example.com")
	tab.await(`location.hash.endsWith("?call=9") && !document.querySelector("form, #replay, [data-view]")`)
	tab.do(chromedp.Reload())
	tab.seeStep(9)
	tab.press("g")
	tab.seeStep(1)
	tab.press(" ")
	tab.seeStep(9)
	tab.see(playbackRows, "is done")
	wantEqual(t, "what the file loaded", tab.eval(`performance.getEntriesByType("resource").map(e => e.name)`), "")

	// The policy is in force: another script does not run, and nothing can be fetched.
	tab.expectNoComplaints()
	tab.tolerate("Content Security Policy")
	wantEqual(t, "a request", tab.eval(`fetch("data:,x").then(() => "answered", () => "refused")`), "refused")
	whole := p.ReadFile(file)
	p.WriteFile("changed.html", strings.Replace(whole, "const modules = {};", "const modules = {}; document.title = 'changed';", 1))
	tab.do(chromedp.Navigate("file://" + filepath.Join(p.Dir, "changed.html")))
	tab.await(`document.title.startsWith("Mend") && !document.querySelector(".run")`)

	p.WriteFile("cut.html", whole[:len(whole)-500])
	tab.do(chromedp.Navigate("file://" + filepath.Join(p.Dir, "cut.html")))
	tab.see(".notice", "cannot be read")
}

func TestBrowserFollowsLineageInAnExport(t *testing.T) {
	p := recordTwoSteps(t)
	p.MustRun("fork", "job", "--at", "2", "--say", "Be brief")
	p.MustRun("export", "html", "last", "-o", "both.html", "--lineage")
	p.MustRun("export", "html", "last", "-o", "one.html")
	tab := openBrowser(t)
	tab.do(chromedp.Navigate("file://" + filepath.Join(p.Dir, "both.html")))
	tab.seeStep(1)
	tab.click("#parent")
	tab.see("#lineage", "Forked at call 2")
	tab.seeStep(2)
	tab.seeNo("#step", "Be brief")
	tab.click("#lineage a")
	tab.see("#lineage", "Fork of job")
	tab.seeStep(1)
	tab.press("j")
	tab.see("#step .prompt", "Be brief")

	tab.do(chromedp.Navigate("file://" + filepath.Join(p.Dir, "one.html")))
	tab.see("#step .figures", "recorded call 1")
	tab.await(`!document.querySelector("#lineage, #step a")`)
}

// unpackedPage returns an exported page, and after it all that its blocks hold.
func unpackedPage(t *testing.T, page string) string {
	t.Helper()
	all := bytes.NewBufferString(page)
	for _, block := range regexp.MustCompile(`<script type="application/gzip"[^>]*>([^<]*)`).FindAllStringSubmatch(page, -1) {
		must(io.Copy(all, must(gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(block[1]))))(t)))(t)
	}
	return all.String()
}

func TestAnExportedPageHoldsNoMaskedValueAndNoKeystroke(t *testing.T) {
	t.Parallel()
	const address, typed = "grace.hopper@navy.example", "typed-and-never-shown"
	key := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	planted := address + " " + key
	p := newPlot(t)
	line := &plotLine{plot: p}
	line.say(textBlock("Write to "+planted), `{"type": "thinking", "thinking": "`+planted+`", "signature": "s"},`+
		useBlock("a", "Bash", `{"command": "mail `+strings.Replace(planted, "@", `\u0040`, 1)+`"}`))
	line.say(resultBlock("a", textBlock(url.QueryEscape(address)+" "+base64.StdEncoding.EncodeToString([]byte(planted)))), textBlock("Sent to `"+planted+"`"))
	agent := p.Command("record", "--", "./claude", `read -r line; ask 1; echo '`+planted+`' > `+address+`.txt
		printf '`+address[:9]+`'; ask 2; echo '`+planted[9:]+`'`)
	agent.Stdin = strings.NewReader(typed + "\n")
	must(agent.Output())(t)

	plain := unpackedPage(t, p.MustRun("export", "html", "last", "-o", "-").Stdout)
	wantText(t, plain, "Write to "+planted, "mail "+planted, address+".txt", planted+"\n")
	p.MustRun("redact", "add", "--pattern", "email")
	p.MustRun("redact", "add", "--pattern", "secrets")
	masked := unpackedPage(t, p.MustRun("export", "html", "last", "-o", "-").Stdout)
	wantText(t, masked, "Write to ", "Sent to ")
	wantEqual(t, "whether what was typed is in the file", strings.Contains(plain+masked, typed), false)

	// Every form keeps these parts together, whatever it does to the signs between them.
	for _, part := range []string{"grace.hopper", "navy.example", key[4:]} {
		forms := []string{part, hex.EncodeToString([]byte(part))}
		for skip := range 3 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(part[skip:skip+9])))
		}
		for _, form := range forms {
			if at := strings.Index(masked, form); at >= 0 {
				t.Errorf("the file holds %q as %q: %s", part, form, masked[at-100:at+len(form)])
			}
		}
	}
}
