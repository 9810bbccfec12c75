package pty

import (
	"io"
	"io/fs"
	"sync"

	"github.com/playhead/playhead/internal/tty/screen"
)

const (
	// maxBehind is the most output that waits for one viewer.
	maxBehind = 4 << 20
	// maxUpdate is about the most output that is gathered into one update.
	maxUpdate = 256 << 10
	// overhead is counted for each update, so that sizes alone cannot pile up.
	overhead = 64
)

// An Update is the next thing for a viewer to do, in the order of its fields.
type Update struct {
	Fresh  bool   // start again from an empty terminal
	Size   Size   // take this size, unless it is zero
	Output []byte // show this
}

// A display is a session's screen, with those who watch it.
type display struct {
	mu      sync.Mutex
	changed sync.Cond
	screen  *screen.Screen
	size    Size
	viewers map[*Viewer]bool
	ended   bool
}

func newDisplay(size Size) *display {
	d := &display{screen: screen.New(int(size.Cols), int(size.Rows)), size: size, viewers: map[*Viewer]bool{}}
	d.changed.L = &d.mu
	return d
}

// show returns the answers to the questions in the output.
func (d *display) show(output []byte) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	shown, answers := d.screen.Feed(output)
	if len(shown) > 0 {
		d.publish(Update{Output: shown})
	}
	return string(answers)
}

// resize calls tell first, so that what the program then draws meets the new size.
func (d *display) resize(size Size, tell func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := tell()
	if size != d.size {
		d.size = size
		d.screen.Resize(int(size.Cols), int(size.Rows))
		d.publish(Update{Size: size})
	}
	return err
}

func (d *display) publish(update Update) {
	for viewer := range d.viewers {
		viewer.add(update)
	}
	d.changed.Broadcast()
}

func (d *display) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended = true
	d.changed.Broadcast()
}

func (d *display) watch() *Viewer {
	d.mu.Lock()
	defer d.mu.Unlock()
	v := &Viewer{display: d}
	v.waiting = []Update{d.draw()}
	d.viewers[v] = true
	return v
}

func (d *display) draw() Update { return Update{Fresh: true, Size: d.size, Output: d.screen.Draw()} }

// A Viewer follows a session's screen. Its display's lock guards it.
type Viewer struct {
	display *display
	waiting []Update
	behind  int  // the bytes that wait, after the first screen
	lost    bool // it fell too far behind, and nothing waits
	given   []byte
	spare   []byte
}

func (v *Viewer) add(update Update) {
	last := len(v.waiting) - 1
	switch v.behind += len(update.Output) + overhead; {
	case v.lost || v.behind > maxBehind:
		v.waiting, v.spare, v.lost = nil, nil, true
	case last >= 0 && update.Size == Size{} && len(v.waiting[last].Output) < maxUpdate && !v.waiting[last].Fresh:
		v.behind -= overhead
		v.waiting[last].Output = append(v.waiting[last].Output, update.Output...)
	default:
		update.Output, v.spare = append(v.spare[:0], update.Output...), nil
		v.waiting = append(v.waiting, update)
	}
}

// Next waits for an update, whose output is valid until the next call. The first
// is a fresh screen, and a viewer that falls megabytes behind gets another in
// place of what it missed. The error is [io.EOF] once the program has ended and
// all is shown.
func (v *Viewer) Next() (Update, error) {
	d := v.display
	d.mu.Lock()
	defer d.mu.Unlock()
	if v.given != nil {
		v.spare, v.given = v.given, nil
	}
	for ; d.viewers[v]; d.changed.Wait() {
		switch {
		case v.lost:
			v.behind, v.lost = 0, false
			return d.draw(), nil
		case len(v.waiting) > 0:
			update := v.waiting[0]
			if v.waiting[0] = (Update{}); len(v.waiting) == 1 {
				v.waiting = v.waiting[:0] // keeps its room for the next
			} else {
				v.waiting = v.waiting[1:]
			}
			if !update.Fresh {
				v.behind, v.given = v.behind-len(update.Output)-overhead, update.Output
			}
			return update, nil
		case d.ended:
			return Update{}, io.EOF
		}
	}
	return Update{}, fs.ErrClosed
}

// Close also ends a Next in progress, with [fs.ErrClosed].
func (v *Viewer) Close() error {
	d := v.display
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.viewers, v)
	v.waiting = nil
	d.changed.Broadcast()
	return nil
}
