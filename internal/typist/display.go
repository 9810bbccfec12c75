package typist

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/tty/screen"
)

type size struct{ cols, rows int }

// usualSize is for a terminal that did not know its own.
var usualSize = size{80, 24}

func parseSize(text []byte) (s size) {
	const largest = 2048
	if _, err := fmt.Sscanf(string(text), "%dx%d", &s.cols, &s.rows); err != nil {
		return usualSize
	}
	return size{min(max(s.cols, 2), largest), min(max(s.rows, 1), largest)}
}

// A display is what a person sees of a run, by whichever stream it gets there.
type display struct {
	*screen.Screen
	size size
}

func newDisplay(s size) *display { return &display{screen.New(s.cols, s.rows), s} }

// show returns the answers to any queries, which are valid until the next call.
func (d *display) show(stream trace.Stream, data []byte) (answers []byte) {
	if stream == trace.Resize {
		d.size = parseSize(data)
		d.Resize(d.size.cols, d.size.rows)
		return nil
	}
	if stream != trace.Terminal {
		d.Feed(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
		return nil
	}
	_, answers = d.Feed(data)
	return answers
}

// LastScreen returns the text that a run left on its terminal, or "" if it wrote to none.
func LastScreen(output func(visit func(trace.Output) error) error) (string, error) {
	d := newDisplay(usualSize)
	err := output(func(event trace.Output) error {
		if event.Stream == trace.Terminal || event.Stream == trace.Resize {
			d.show(event.Stream, event.Data)
		}
		return nil
	})
	return d.Text(), err
}

// prompt returns the words before the cursor, run together.
func (d *display) prompt() string { return strings.Join(wordsOf(d.Glance().Prompt), "") }

func rowsChanged(before, after string) (changed int) {
	was, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	for i := range min(len(was), len(now)) {
		if was[i] != now[i] {
			changed++
		}
	}
	return changed + max(len(was), len(now)) - min(len(was), len(now))
}
