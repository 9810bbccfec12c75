package typist

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/playhead/playhead/internal/agent"
)

// pastePause lets an agent finish what it draws. Gemini CLI also takes an Enter
// that comes straight after a paste for a part of it.
const pastePause = 400 * time.Millisecond

// A Paster puts a prompt into an agent's composer. It types nothing until the
// screen shows the composer, and no Enter until it shows the prompt.
type Paster struct {
	keys    func([]byte)
	escapes *regexp.Regexp

	mu     sync.Mutex
	steps  []pasteStep
	screen string // the end of the output since the last step
	timer  *time.Timer
}

type pasteStep struct {
	signs [][]string // one text of each has yet to be on the screen
	keys  string
}

// NewPaster returns a paster that types with keys, and must be closed.
func NewPaster(a agent.Agent, opening agent.Opening, resumed bool, keys func([]byte)) *Paster {
	return newPaster(a.Ready(resumed), opening, keys)
}

// NewSender is [NewPaster] for an agent that is long under way, and sends the text.
func NewSender(text string, keys func([]byte)) *Paster {
	return newPaster(nil, agent.Opening{Text: text, Send: true}, keys)
}

func newPaster(ready []string, opening agent.Opening, keys func([]byte)) *Paster {
	// An escape could end the paste, and the rest would be taken for keys.
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, opening.Text)
	p := &Paster{keys: keys, escapes: regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*\a?|.)`)}
	p.steps = []pasteStep{{keys: "\x1b[200~" + text + "\x1b[201~"}}
	for _, sign := range ready {
		p.steps[0].signs = append(p.steps[0].signs, []string{squeezed(sign)})
	}
	if opening.Send {
		start := []rune(squeezed(text))
		p.steps = append(p.steps, pasteStep{[][]string{{string(start[:min(len(start), 12)]), "[Pasted"}}, "\r"})
	}
	return p
}

// Output shows the paster what the agent writes to its terminal.
func (p *Paster) Output(data []byte) {
	const kept = 8 << 10
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.steps) == 0 || p.timer != nil {
		return
	}
	p.screen = p.screen[max(0, len(p.screen)-kept):] + string(data)
	shown := squeezed(p.escapes.ReplaceAllString(p.screen, ""))
	next := &p.steps[0]
	next.signs = slices.DeleteFunc(next.signs, func(texts []string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(shown, text) })
	})
	if len(next.signs) == 0 {
		p.timer = time.AfterFunc(pastePause, p.advance)
	}
}

func (p *Paster) advance() {
	p.mu.Lock()
	if len(p.steps) == 0 {
		p.mu.Unlock()
		return
	}
	keys := p.steps[0].keys
	p.steps, p.screen, p.timer = p.steps[1:], "", nil
	p.mu.Unlock()
	p.keys([]byte(keys))
}

// Close ends the typing, and reports whether all of it was done.
func (p *Paster) Close() (done bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	done, p.steps = len(p.steps) == 0, nil
	return done
}

// squeezed drops spaces, which agents draw by moving the cursor.
func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }
