package supervisor

import (
	"context"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/tty"
)

// A question has the keyboard and the screen in the agent's place.
type question struct {
	typed  []byte
	answer chan string
}

// CanAsk reports whether a person's terminal is there for [Process.Ask].
func (p *Process) CanAsk() bool {
	s := p.streams
	return s.console != nil && s.standIn == nil && s.onTerminal != [3]bool{} && s.console.user.in != nil && s.console.inForeground()
}

// Ask shows a prompt, and reports whether the line that is typed next says yes.
// The agent gets none of those keys, and its output waits, so that it can neither
// answer nor draw over the prompt. Questions take turns.
func (p *Process) Ask(ctx context.Context, prompt string) (yes, answered bool) {
	c := p.streams.console
	c.floor.Lock()
	defer c.floor.Unlock()
	if ctx.Err() != nil {
		return false, false
	}
	q := &question{answer: make(chan string, 1)}
	c.locked(func() {
		c.question = q
		c.follow()
		// What was typed ahead is no answer, and stays the agent's.
		c.keyboard.injected, c.keyboard.pending = append(c.keyboard.injected, c.keyboard.pending...), nil
	})
	defer c.locked(func() {
		c.question = nil
		c.follow()
	})
	defer c.makeRoom()()
	c.screen.prompt(prompt)
	select {
	case line := <-q.answer:
		line = strings.ToLower(strings.TrimSpace(line))
		return line == "y" || line == "yes", true
	case <-ctx.Done():
		return false, false
	}
}

// makeRoom readies the screen for a question, and returns what gives it back. An
// agent that draws has text below the cursor, and counts on finding it there.
func (c *console) makeRoom() (restore func()) {
	const plain, blank = "\x1b[?2026l\x1b[m", "\x1b[2J\x1b[H"
	s := c.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	onAlternate := s.settings.leaveAlternate != ""
	enter, leave := plain, "\r\n"
	if onAlternate {
		enter, leave = "\x1b7"+plain+blank, blank+"\x1b8"
	} else if c.agentWantsKeys() {
		enter, leave = "\x1b[?1049h"+plain+blank, "\x1b[?1049l"
	}
	_ = s.write([]byte(enter))
	return func() {
		if s.echoKeys(leave); onAlternate {
			go c.redraw()
		}
	}
}

// redraw has the agent draw all again, as it does for a terminal of another size.
func (c *console) redraw() {
	const noticed = 200 * time.Millisecond
	for _, fewer := range []uint16{1, 0} {
		c.locked(func() {
			if size := c.size; !c.closed && size.Col > 1 {
				size.Col -= fewer
				_ = tty.Resize(c.master, size)
			}
		})
		time.Sleep(noticed)
	}
}

// take edits the answer, and returns what to echo and what is still the agent's:
// a terminal's replies to its queries, and Ctrl-C. Only the keyboard calls it.
func (q *question) take(keys []byte) (echo string, rest []byte) {
	const interrupt, endOfFile, rubOut = 0x03, 0x04, 0x7f
	for i, key := range keys {
		switch {
		case key == escape:
			return echo, keys[i:]
		case key == interrupt:
			q.end("")
			return echo, keys[i:]
		case key == endOfFile:
			q.end("")
		case key == '\r' || key == '\n':
			q.end(string(q.typed))
		case (key == rubOut || key == '\b') && len(q.typed) > 0:
			q.typed, echo = q.typed[:len(q.typed)-1], echo+"\b \b"
		case key >= ' ' && key < rubOut:
			q.typed, echo = append(q.typed, key), echo+string(key)
		}
	}
	return echo, nil
}

func (q *question) end(line string) {
	select {
	case q.answer <- line:
	default: // it has its answer
	}
}
