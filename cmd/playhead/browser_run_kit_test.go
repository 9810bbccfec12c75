package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/playhead/playhead/internal/testkit"
)

// A plot is a project with a made-up Claude Code, `./claude COMMANDS`, whose calls a
// test writes beforehand. In the commands, `ask N...` makes some of them.
type plot struct {
	*testkit.Project
	t     *testing.T
	calls int
}

// A plotLine is one conversation of a plot.
type plotLine struct {
	*plot
	subagent string
	messages []string
}

func newPlot(t *testing.T) *plot {
	t.Helper()
	testkit.Need(t, "curl", "install curl")
	// Each request says what its answer is to be.
	project, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Metadata struct{ Answer json.RawMessage }
		}
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &request)
		w.Header().Set("Content-Type", "application/json")
		if answer := request.Metadata.Answer; answer[0] == '"' {
			w.WriteHeader(http.StatusTooManyRequests)
			fmt.Fprintf(w, `{"type": "error", "error": {"type": "rate_limit_error", "message": %s}}`, answer)
		} else {
			fmt.Fprintf(w, `{"type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": %s,
				"stop_reason": "end_turn", "usage": {"input_tokens": %d, "output_tokens": 34}}`, answer, len(body))
		}
	})
	project.WriteFile("claude", `#!/bin/sh
		ask() {
			for n; do
				curl -s -o /dev/null -H @calls/$n.head --data-binary @calls/$n.json "$ANTHROPIC_BASE_URL/v1/messages"
			done
		}
		for commands; do :; done
		[ "$1" = --version ] || eval "$commands"`)
	if err := os.Chmod(filepath.Join(project.Dir, "claude"), 0o700); err != nil {
		t.Fatal(err)
	}
	return &plot{Project: project, t: t}
}

// say writes the next call: the blocks that the user adds, and the answer's. An
// answer that is a JSON string is the provider's refusal. MARKUP stands for hostile text.
func (l *plotLine) say(blocks, answer string) {
	l.calls++
	l.messages = append(l.messages, `{"role": "user", "content": [`+blocks+`]}`)
	refused := strings.HasPrefix(answer, `"`)
	if !refused {
		answer = "[" + answer + "]"
	}
	name, head := "calls/"+strconv.Itoa(l.calls), "Content-Type: application/json\nUser-Agent: claude-cli/2\n"
	if l.subagent != "" {
		head += "X-Claude-Code-Agent-Id: " + l.subagent + "\n"
	}
	l.WriteFile(name+".head", head)
	l.WriteFile(name+".json", strings.ReplaceAll(fmt.Sprintf(
		`{"model": "claude-sonnet-4-5", "tools": [{"name": "Bash"}], "metadata": {"answer": %s}, "messages": [%s]}`,
		answer, strings.Join(l.messages, ", ")), "MARKUP", hostileMarkup+`\u001b[2J\u202e`))
	if refused {
		l.messages = l.messages[:len(l.messages)-1]
	} else {
		l.messages = append(l.messages, `{"role": "assistant", "content": `+answer+`}`)
	}
}

// shownMarkup is how a page must show MARKUP.
const shownMarkup = hostileMarkup + `\x1b[2J\u202e`

func textBlock(text string) string { return `{"type": "text", "text": ` + jsonText(text) + `}` }

func useBlock(id, name, input string) string {
	return fmt.Sprintf(`{"type": "tool_use", "id": %q, "name": %q, "input": %s}`, id, name, input)
}

func resultBlock(id string, blocks ...string) string {
	return fmt.Sprintf(`{"type": "tool_result", "tool_use_id": %q, "content": [%s]}`, id, strings.Join(blocks, ", "))
}

func imageBlock(content []byte) string {
	return `{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "` + base64.StdEncoding.EncodeToString(content) + `"}}`
}

// inTerminal runs playhead to its end in a terminal of 80 by 24.
func (p *plot) inTerminal(args ...string) {
	p.t.Helper()
	cmd := p.Command(args...)
	terminal := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80}))(p.t)
	defer terminal.Close()
	output, _ := io.ReadAll(terminal) // a terminal's end reads as an error
	if err := cmd.Wait(); err != nil {
		p.t.Fatalf("%v\n%.2000s", err, output)
	}
}

// recordStory records the run "story". Its steps: 1 reads, 2 edits notes.txt, 3 starts
// two sub-agents, whose calls 4 to 7 alternate, 8 is refused, and 9 answers.
func recordStory(t *testing.T) *plot {
	t.Helper()
	p := newPlot(t)
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 48, 16))); err != nil {
		t.Fatal(err)
	}
	main, left, right := &plotLine{plot: p}, &plotLine{plot: p, subagent: "left"}, &plotLine{plot: p, subagent: "right"}
	main.say(textBlock("<system-reminder>Rules MARKUP</system-reminder>")+","+textBlock("Mend MARKUP"),
		`{"type": "thinking", "thinking": "Hmm MARKUP", "signature": "s"},`+useBlock("a", "MARKUP", `{"command": "cat MARKUP", "MARKUP": 1}`))
	main.say(resultBlock("a", textBlock("Got MARKUP"), imageBlock(picture.Bytes()), imageBlock([]byte(`<svg onload="alert(4)"/>`))),
		useBlock("b", "Edit", `{"file_path": "notes.txt", "old_string": "old line", "new_string": "new MARKUP"}`))
	main.say(resultBlock("b", textBlock("Edited")), useBlock("c", "Agent", `{"prompt": "Look left"}`)+","+useBlock("d", "Agent", `{"prompt": "Look right"}`))
	left.say(textBlock("Look left MARKUP"), useBlock("e", "Grep", `{"pattern": "west"}`))
	right.say(textBlock("Look right"), useBlock("f", "Grep", `{"pattern": "east"}`))
	left.say(resultBlock("e", textBlock("no match")), textBlock("Nothing on the left"))
	right.say(resultBlock("f", textBlock("no match")), textBlock("Nothing on the right"))
	results := resultBlock("d", textBlock("from the right")) + "," + resultBlock("c", textBlock("from the left"))
	main.say(results, `"Slow down MARKUP"`)
	main.say(results, textBlock("**Mended** MARKUP [run](javascript:alert(3)) ![pixel](http://pixel.invalid/a.png) for ada@example.com"))

	p.WriteFile("notes.txt", "first line\nold line\n")
	p.WriteFile("markup", hostileMarkup)
	p.inTerminal("record", "--name", "story", "--", "./claude", hostileMarkup, `
		ask 1; printf '\033[32mhas read\033[0m\n\033]52;c;aGk=\007\033[6n'; cat markup; echo
		ask 2; echo 'has edited'; { echo 'first line'; cat markup; echo; } > notes.txt; echo x > "$(head -c 28 markup)"
		ask 3 4 5 6 7 8 9; echo 'is done'`)
	return p
}

// seeStep waits until the list, the step, the files and the terminal have all come to call n.
func (b *browserTab) seeStep(n int) {
	b.t.Helper()
	b.await(fmt.Sprintf(`(() => {
		const [row, step, files, playback, scrubber] = ["#steps [aria-current]", "#step .call", "#files", "#playback", "#scrubber"].map(s => document.querySelector(s));
		const box = row?.getBoundingClientRect();
		return row?.dataset.call == %[1]d && row.contains(document.elementFromPoint(box.left + 10, box.top + 10)) &&
			step?.dataset.call == %[1]d && ["files", "calls/%[1]d/files"].includes(files.dataset.shows) &&
			Math.abs(playback.dataset.time - scrubber.value) < 0.01;
	})()`, n))
}

// seeNo waits until no element that fits the selector holds the text.
func (b *browserTab) seeNo(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`![...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, selector, text))
}

// seeOnlyOwnMarkup fails if recorded text has become an element or a link.
func (b *browserTab) seeOnlyOwnMarkup() {
	b.t.Helper()
	const foreign = `main :is(script, iframe, img:not([src^="data:image/png;"]), a[href]:not([href^="/"], [href^="#"]), [onerror], [onload])`
	wantEqual(b.t, "foreign markup", b.eval(fmt.Sprintf(`document.querySelector(%q)?.outerHTML ?? ""`, foreign)), "")
}

// playbackRows selects the text of the terminal that is shown.
const playbackRows = "#playback > :first-child .xterm-rows"
