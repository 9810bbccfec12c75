package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/playhead/playhead/internal/testkit"
)

// A browserTab is a tab of Chromium, with everything that it has complained of: console
// errors, exceptions, failed requests and CSP violations. Each fails the test.
type browserTab struct {
	t   *testing.T
	ctx context.Context

	mu         sync.Mutex
	complaints []string
	tolerated  []string
}

// chromium is the one browser of all the tests: starting it costs more than most
// of them do.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func startChromium(path string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(dashboardPatience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-sync", true),
	)
	ctx, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, quit := chromedp.NewContext(ctx)
	chromium.ctx, chromium.stop = ctx, func() { quit(); release() }
	chromium.err = chromedp.Do(ctx)
}

// stopChromium is for TestMain.
func stopChromium() {
	if chromium.stop != nil {
		chromium.stop()
	}
}

// openBrowser returns a new tab of 1024 by 768 pixels, which acts as if it had the focus.
func openBrowser(t *testing.T) *browserTab {
	t.Helper()
	path := testkit.Need(t, "chromium", "install Chromium, such as Debian's package chromium")
	chromium.once.Do(func() { startChromium(path) })
	if chromium.err != nil {
		t.Fatal(chromium.err)
	}
	ctx, closeTab := chromedp.NewContext(chromium.ctx)
	t.Cleanup(closeTab)
	tab := &browserTab{t: t, ctx: ctx}
	if err := chromedp.Listen(ctx, tab.note); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tab.expectNoComplaints)
	if _, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
		t.Fatal(err)
	}
	tab.resize(1024, 768)
	return tab
}

func (b *browserTab) resize(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

// open shows a page of the dashboard, such as "/runs/last?call=2", with its token.
func (b *browserTab) open(d *dashboard, page string) {
	b.t.Helper()
	b.do(chromedp.Navigate(d.origin + page + "#token=" + d.token))
}

// tolerate lets the browser complain in words that hold one of the texts, for a
// test that breaks something on purpose.
func (b *browserTab) tolerate(texts ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tolerated = append(b.tolerated, texts...)
}

func (b *browserTab) note(event any) {
	if b.t.Context().Err() != nil {
		return // the dashboard ends with the test, before the page does
	}
	switch event := event.(type) {
	case *log.EventEntryAdded:
		if event.Entry.Level != log.EntryLevelError && event.Entry.Source != log.EntrySourceSecurity {
			return
		}
	case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled:
	default:
		return
	}
	text, _ := json.Marshal(event)
	if strings.Contains(string(text), "task queue exceeded allotted deadline") {
		return // xterm.js warns of a busy machine
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.complaints = append(b.complaints, string(text))
}

func (b *browserTab) expectNoComplaints() {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, complaint := range b.complaints {
		if !slices.ContainsFunc(b.tolerated, func(text string) bool { return strings.Contains(complaint, text) }) {
			b.t.Errorf("the browser complained: %s", complaint)
		}
	}
	b.complaints = nil
}

func (b *browserTab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, dashboardPatience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.fail(err)
	}
}

func (b *browserTab) fail(why any) {
	b.t.Helper()
	b.expectNoComplaints()
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location + "\n" + document.body.innerText`))
	b.t.Fatalf("The page:\n%.4000s\n%v", regexp.MustCompile(` {3,}`).ReplaceAllString(text, "  "), why)
}

// await waits until a JavaScript condition holds.
func (b *browserTab) await(condition string) {
	b.t.Helper()
	poll := chromedp.PollFunction[bool]("() => Boolean("+condition+")", chromedp.WithPollingTimeout(dashboardPatience))
	ctx, cancel := context.WithTimeout(b.ctx, dashboardPatience)
	defer cancel()
	_, err := chromedp.Run(ctx, poll)
	for err != nil && ctx.Err() == nil && strings.Contains(err.Error(), "(-32000)") { // it began in a page that has been left
		_, err = chromedp.Run(ctx, poll)
	}
	if err != nil {
		b.fail(fmt.Errorf("waiting for %s: %w", condition, err))
	}
}

// see waits until an element that fits the selector is shown, and holds the text.
func (b *browserTab) see(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))`, selector, text))
}

func (b *browserTab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// press presses keys as a keyboard does. chromedp.KeyEvent sends a key's letter
// as an event of its own, and so types it even after preventDefault.
func (b *browserTab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text, down.UnmodifiedText = events[1].Text, events[1].UnmodifiedText
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.fail(err)
			}
		}
	}
}

// write puts text where the focus is, all at once.
func (b *browserTab) write(text string) {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		b.fail(err)
	}
}

// fill replaces the text of a field.
func (b *browserTab) fill(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.eval(fmt.Sprintf(`document.querySelector(%q).select()`, selector))
	b.write(text)
}

// eval returns the value of a JavaScript expression, or of its promise, as text.
func (b *browserTab) eval(expression string) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, dashboardPatience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
	if err != nil {
		b.fail(fmt.Errorf("%.200s: %w", expression, err))
	}
	return value
}

// setScheme makes the browser prefer "light" or "dark".
func (b *browserTab) setScheme(scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.fail(err)
	}
}

// screenshot returns what the window shows, as a PNG.
func (b *browserTab) screenshot() []byte {
	b.t.Helper()
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err != nil {
		b.fail(err)
	}
	return picture
}

// audit fails on any complaint so far, and on what axe-core finds serious in the
// page as it is, in dark and in light. With SCREENSHOTS set to a folder, it
// leaves NAME-dark.png and NAME-light.png there.
func (b *browserTab) audit(name string) {
	b.t.Helper()
	if b.eval("typeof axe") == "undefined" {
		source, err := os.ReadFile(filepath.Join(testkit.Root(b.t), ".tools", "node_modules", "axe-core", "axe.min.js"))
		if err != nil {
			testkit.Unavailable(b.t, "axe-core is not installed: run make tools")
		}
		b.do(chromedp.Evaluate[chromedp.Void](string(source)))
	}
	// Only colours differ between the schemes.
	for _, pass := range [][2]string{{"dark", `runOnly: ["color-contrast", "link-in-text-block"]`}, {"light", ""}} {
		scheme, rules := pass[0], pass[1]
		b.setScheme(scheme)
		if dir := os.Getenv("SCREENSHOTS"); dir != "" {
			if err := os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), b.screenshot(), 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
		findings := b.eval(`axe.run({preload: false, resultTypes: ["violations"], ` + rules + `}).then(report => report.violations
			.filter(v => ["serious", "critical"].includes(v.impact))
			.flatMap(v => v.nodes.slice(0, 3).map(n => v.id + " at " + n.target + ": " + n.failureSummary)).join("\n"))`)
		if findings != "" {
			b.t.Errorf("axe-core on %s, in %s:\n%s", name, scheme, findings)
		}
	}
	b.expectNoComplaints()
}
