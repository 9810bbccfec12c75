package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/playhead/playhead/internal/testkit"
)

const hostileMarkup = `<img src=x onerror=alert(1)><script>alert(2)</script>`

// newBrowserProject returns a project with a provider, and with `sh ask.sh N...`,
// which makes the Nth call of a short conversation that is hostile throughout.
func newBrowserProject(t *testing.T) *testkit.Project {
	t.Helper()
	testkit.Need(t, "curl", "install curl")
	fill := strings.NewReplacer("MARKUP", hostileMarkup).Replace
	prompt := fill(`{"role": "user", "content": [{"type": "text", "text": "<system-reminder>Rules MARKUP</system-reminder>"},
		{"type": "text", "text": "Mend MARKUP"}]}`)
	toolUse := fill(`[{"type": "thinking", "thinking": "Hmm MARKUP", "signature": "s"},
		{"type": "tool_use", "id": "use1", "name": "MARKUP", "input": {"command": "cat MARKUP"}}]`)
	result := fill(`{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "use1", "content": "Got \u001b[2J\u202e MARKUP"}]}`)
	last := fill(`[{"type": "text", "text": "**Mended** MARKUP [run](javascript:alert(3)) ![pixel](http://pixel.invalid/a.png)"}]`)

	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := toolUse
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "tool_result") {
			content = last
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": %s,
			"stop_reason": "end_turn", "usage": {"input_tokens": 1200, "output_tokens": 34}}`, content)
	}))
	t.Cleanup(provider.Close)

	project := testkit.NewProject(t)
	project.Setenv("ANTHROPIC_BASE_URL", provider.URL)
	request := fill(`{"model": "claude-sonnet-4-5", "tools": [{"name": "shell"}], "messages": [%s]}`)
	project.WriteFile("1.json", fmt.Sprintf(request, prompt))
	project.WriteFile("2.json", fmt.Sprintf(request, prompt+`, {"role": "assistant", "content": `+toolUse+`}, `+result))
	project.WriteFile("ask.sh", `for n; do
		curl -sf -o /dev/null -H 'Content-Type: application/json' --data-binary "@$n.json" "$ANTHROPIC_BASE_URL/v1/messages"
	done`)
	return project
}

func TestBrowserReplaysARunInColour(t *testing.T) {
	project := newBrowserProject(t)
	project.MustRun("record", "--", "sh", "-c",
		`sh ask.sh 1 2; printf '\033[32mpalette\033[0m \033[38;2;255;128;7mtruecolour\033[0m\n'; read -r line; echo "read $line"`)
	tab := openBrowser(t)
	tab.open(startDashboard(t, project, "--no-open"), "/")
	tab.click("#runs a")
	tab.click("#replay")
	tab.see("dialog", "on a copy")
	tab.see("dialog", "sh ask.sh 1 2")
	tab.click("dialog[open] .primary")

	seeColours := func() {
		t.Helper()
		for word, colour := range map[string]string{"palette": "rgb(98, 195, 132)", "truecolour": "rgb(255, 128, 7)"} {
			tab.await(fmt.Sprintf(`[...document.querySelectorAll(".xterm-rows span")].some(
				e => e.textContent == %q && getComputedStyle(e).color == %q)`, word, colour))
		}
	}
	seeColours()
	tab.do(chromedp.Reload())
	seeColours()
	tab.write("typed")
	tab.press(kb.Enter)
	tab.see(".xterm-rows", "read typed")
	tab.see(".ending", "identical")
	tab.await(`document.querySelector(".tile h2").offsetHeight < document.querySelector(".tile header").offsetHeight`) // one line

	tab.click(".made")
	tab.see("#step .badge", "exact")
	tab.see("#lineage", "Replay of")
	tab.expectNoComplaints()
}
