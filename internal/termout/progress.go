package termout

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/playhead/playhead/internal/termtext"
)

const (
	patience  = time.Second // quicker work shows nothing
	pace      = 200 * time.Millisecond
	eraseRest = "\x1b[K"
)

// A Progress is one line on stderr that says what is being done, and for how
// long. Nothing else may be printed until it is stopped.
type Progress struct {
	doing string
	began time.Time

	mu       sync.Mutex
	timer    *time.Timer // nil once stopped, and without a terminal
	done, of int
	shown    bool
}

// StartProgress begins a line such as "playhead: packing (3s)".
func StartProgress(doing string) *Progress {
	p := &Progress{doing: doing, began: time.Now()}
	if draws(os.Stderr) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.timer = time.AfterFunc(patience, p.draw)
	}
	return p
}

// Count adds how far the work is.
func (p *Progress) Count(done, of int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.of = done, of
}

// Stop erases the line. It may be called again.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.timer.Stop()
	if p.timer = nil; p.shown {
		fmt.Fprint(os.Stderr, "\r"+eraseRest)
	}
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	line := "playhead: " + p.doing
	if p.of > 0 {
		line += fmt.Sprintf(": %d of %d", p.done, p.of)
	}
	line += fmt.Sprintf(" (%v)", time.Since(p.began).Truncate(time.Second))
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		line = termtext.Shorten(line, width-1) // a line that wraps cannot be drawn over
	}
	fmt.Fprint(os.Stderr, "\r"+line+eraseRest)
	p.shown = true
	p.timer.Reset(pace)
}
