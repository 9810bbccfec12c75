//go:build linux

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/playhead/playhead/internal/testkit"
)

const screenRows = ".tile .xterm-rows"

// enter types a line in the terminal that has the focus.
func (b *browserTab) enter(line string) {
	b.t.Helper()
	b.await(`document.activeElement.closest(".xterm")`)
	b.write(line)
	b.press(kb.Enter)
}

// chord presses a letter with Ctrl and Shift.
func (b *browserTab) chord(letter rune) {
	b.t.Helper()
	for _, kind := range []input.DispatchKeyEventType{input.DispatchKeyEventTypeRawKeyDown, input.DispatchKeyEventTypeKeyUp} {
		key := input.DispatchKeyEventParams{
			Type: kind, Key: string(letter), Code: "Key" + string(letter), WindowsVirtualKeyCode: int64(letter),
			Modifiers: int64(kb.ModifierCtrl | kb.ModifierShift),
		}
		if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, key); err != nil {
			b.fail(err)
		}
	}
}

// awaitEveryRow waits until a program has drawn its whole screen, which arrives in pieces.
func (b *browserTab) awaitEveryRow(pattern string) {
	b.t.Helper()
	b.await(`[...document.querySelectorAll(".xterm-rows > div")].every(row => ` + pattern + `.test(row.textContent))`)
}

// reloadSame reloads a page whose screen is wholly drawn, and waits for the same rows.
// Below its last answer an agent shows hints that come and go, so those rows do not count.
func (b *browserTab) reloadSame() {
	b.t.Helper()
	const rows = `[...document.querySelectorAll(".xterm-rows > div")].map(row => row.textContent.trimEnd()).join("\n").split("DONE")[0]`
	before := b.eval(rows)
	b.do(chromedp.Reload())
	b.await(fmt.Sprintf("%s == %q", rows, before))
}

func openShellInBrowser(t *testing.T) (*testkit.Project, *dashboard, *browserTab) {
	t.Helper()
	project := newShellProject(t)
	d := startDashboard(t, project, "--no-open")
	tab := openBrowser(t)
	tab.open(d, "/terminals")
	tab.see(".empty", "No terminals yet")
	tab.click("#new-terminal")
	tab.see(screenRows, "ready>")
	return project, d, tab
}

func TestBrowserTerminalSurvivesAReload(t *testing.T) {
	testkit.Need(t, "vim", "install it")
	testkit.Need(t, "tmux", "install it")
	project, _, tab := openShellInBrowser(t)
	tab.see(".safeguards", "not recorded")
	tab.see(".safeguards", "not sandboxed")

	// A program's questions are answered once, and not again after a reload.
	const ask = `printf '\033[6n\033[c'; read -rsd c reply; echo "%s ${#reply}"`
	tab.enter(strings.Replace(ask, "%s", `fir"st" $?`, 1))
	tab.see(screenRows, "first 0")
	tab.see(screenRows+" > :nth-child(3)", "ready>")
	tab.reloadSame()
	tab.enter(`seq 200; ` + strings.Replace(ask, "%s", `sec"ond" $?`, 1))
	tab.see(screenRows, "second 0")
	tab.await(`!document.querySelector(".xterm-rows").textContent.includes("not found")`)

	project.WriteFile("notes", "one 世界\ntwo\n")
	tab.enter("vim -u NONE -N -i NONE notes")
	tab.see(screenRows, `"notes" 2L`) // which vim draws first
	tab.awaitEveryRow(`/\S/`)
	tab.reloadSame()
	tab.await(`document.activeElement.closest(".xterm")`)
	tab.press(kb.ArrowDown) // in the keys' application mode
	tab.enter("dd:wq")
	tab.see(screenRows, "second 0") // the main screen was kept behind vim's
	if got := project.ReadFile("notes"); got != "one 世界\n" {
		t.Errorf("vim saved %q", got)
	}

	tab.enter(`tmux -S "$TMPDIR/tmux" -f /dev/null new 'echo le"ft"; cat' \; split -h 'echo ri"ght"; cat' \; set status off`)
	tab.await(`/left\s+│right/.test(document.querySelector(".xterm-rows").textContent)`)
	tab.awaitEveryRow(`/│/`)
	tab.reloadSame()
	tab.enter("typed")
	tab.await(`/│typed[^]*│typed/.test(document.querySelector(".xterm-rows").textContent)`)
	tab.audit("terminal-tmux")

	tab.click(".tile .close")
	tab.see("dialog", "every process")
	tab.click("dialog[open] .danger")
	tab.see(".empty", "No terminals yet")
}

func TestBrowserTerminalFindsCopiesAndPastesSafely(t *testing.T) {
	_, _, tab := openShellInBrowser(t)
	tab.enter(`echo need"le"-1; seq 100; echo need"le"-2; seq 100; echo fini"shed"`)
	tab.see(screenRows, "finished")
	tab.do(chromedp.Reload())
	tab.see(screenRows, "finished")
	tab.chord('F')
	tab.write("needle")
	tab.see(".finder output", "2 of 2")
	tab.press(kb.Enter)
	tab.see(screenRows, "needle-1")
	tab.audit("terminal-find")

	// The match is selected, and so can be copied.
	tab.eval(`document.querySelector(".xterm textarea").focus()`)
	tab.chord('C')
	tab.enter(`printf '\033]52;c;b3V0cHV0\a'; read -rp 'pas''te:' line; echo "got $line."`)
	tab.see(screenRows, "paste:")
	tab.chord('V')
	tab.press(kb.Enter)
	tab.see(screenRows, "got needle.")

	tab.await(`/got needle\.\s*ready>/.test(document.querySelector(".xterm-rows").textContent)`)
	tab.eval(`(data => {
		data.setData("text/plain", "echo \x1b[201~\x03whole");
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData: data, bubbles: true}));
	})(new DataTransfer())`)
	tab.see(screenRows, "echo [201~whole")
	tab.press(kb.Enter)
	tab.await(`/^\[201~whole\s*ready>/m.test(document.querySelector(".xterm-rows").innerText)`)

	// The page pauses a flood that it cannot draw in time, and resumes it.
	tab.eval(`(send => WebSocket.prototype.send = function (message) {
		window.paused ||= message == '{"paused":true}';
		send.call(this, message);
	})(WebSocket.prototype.send)`)
	tab.enter(`yes "$(printf %070d 0)"`)
	tab.await("window.paused")
	tab.write("\x03")
	tab.await(`/00[\s^C0]*ready>/.test(document.querySelector(".xterm-rows").textContent)`)

	// Two wide characters take four columns, so the x lands after them.
	tab.enter(`clear; printf '世界\033[5Gx\n\033]8;;javascript:alert(1)\ascript\033]8;;\a\n\033]8;;https://a.invalid/real\ahidden\033]8;;\a\n'`)
	tab.see(screenRows+" > :first-child", "世界x")
	tab.eval(`(window.asked = [], window.confirm = text => asked.push(text), window.open = address => asked.push(address))`)
	for _, row := range []string{"2", "3"} {
		var x, y float64
		place := tab.eval(`(box => (box.x + 20) + " " + (box.y + 7))(document.querySelector(".xterm-rows > :nth-child(` + row + `)").getBoundingClientRect())`)
		if _, err := fmt.Sscan(place, &x, &y); err != nil {
			t.Fatal(err)
		}
		tab.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y), chromedp.MouseClickXY(x, y))
	}
	tab.await(`asked.length == 2 && asked.every(text => text.endsWith("https://a.invalid/real"))`)
}

func TestBrowserTerminalsSayWhichWaits(t *testing.T) {
	project, d, tab := openShellInBrowser(t)
	addAgent(project, `until [ -e ask ]; do printf '\rthinking %s' $((++n)); sleep 0.1; done; read -rp ' Go on? ' answer; echo "heard $answer"`)
	tab.do(chromedp.Reload())
	tab.see("#notify", "off")
	// Headless Chromium has no desktop to show one on.
	tab.eval(`window.Notification = class {
		static permission = "granted";
		static async requestPermission() {}
		constructor(title) { window.notified = title; }
	}`)
	tab.click("#notify")
	tab.see("#notify", "on")
	tab.click("#new-run")
	tab.click(`[name=agent][value=scripted]`)
	tab.audit("new-run")
	tab.click("dialog[open] .primary")
	tab.see(screenRows, "thinking")
	tab.see(".safeguards .good", "sandboxed")
	tab.see(".ending", "working")

	tab.await(`document.activeElement.closest(".xterm")`)
	tab.press(kb.F6 + "1")
	tab.see(screenRows, "ready>")
	project.WriteFile("ask", "")
	tab.see("#attention", "1 waits for you")
	tab.await(`document.title.startsWith("(1 waiting)") && window.notified == "scripted waits for you"`)
	tab.click("#tab-all")
	tab.see(screenRows, "ready>")
	tab.see(screenRows, "Go on?")
	tab.audit("terminal-grid")

	tab.click("#attention")
	tab.await(`location.pathname != "/terminals" && document.activeElement.closest(".xterm")`)
	tab.see(screenRows, "Go on?")
	tab.tolerate("ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "WebSocket connection", "401")
	d.kill()
	tab.see(".notice", "Terminals and their agents go on")
	tab.see(".cut-off", "what you type is not sent")
	tab.audit("terminal-lost")
	d = startDashboard(t, project, "--no-open", "--port", d.port())
	tab.see(".notice", "This link is out of date")
	tab.eval(fmt.Sprintf("location.hash = %q", "token="+d.token))
	tab.await(`!document.querySelector(".cut-off").textContent`)
	tab.enter("yes")
	tab.see(screenRows, "heard yes")
	tab.see(".ending", "exited 0")
	tab.await(`!document.title.includes("waiting") && document.querySelector("#attention").hidden`)
	tab.click(".made")
	tab.click("#live-terminal")
	tab.see(screenRows, "heard yes")
}
