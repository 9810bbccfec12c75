package typist

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// A scriptReader plays a recording's output, to see what its person saw.
type scriptReader struct {
	*Script
	display   *display
	mode      trace.KeyMode
	lastShown time.Duration

	last, offered *stroke
	atLast, atCue string // the screen at the last keys, and at the last that had a cue
	inPaste       bool
	debts         []*stroke // one for each byte that is stored late
}

func (r *scriptReader) take(event trace.Output) error {
	name, value := noteOf(event)
	number, _ := strconv.Atoi(value) // 0 does nothing
	switch {
	case event.Stream == trace.Stdin && r.offered != nil:
		r.offered.data = append(r.offered.data, event.Data...)
	case name == trace.NoteOffered && r.Piped:
		r.offered = r.add(feedInput, event.At)
	case name == trace.NoteEnd && r.offered != nil:
		r.offered.ends = true
	case !r.Typed:
	case event.Stream == trace.Resize:
		r.resize(event)
	case event.Stream.IsShown():
		r.display.show(event.Stream, event.Data)
		r.lastShown = event.At
	case event.Stream == trace.Keys:
		if keys := r.repay(event.Data); len(keys) > 0 {
			r.press(event.At, keys)
		}
	case name == trace.NoteHeld && number > 0:
		r.debts = append(r.debts, slices.Repeat([]*stroke{r.press(event.At, nil)}, min(number, 4096))...)
	case name == trace.NoteMode:
		r.mode = trace.KeyMode(value)
	case name == trace.NotePassword:
		r.add(askPassword, event.At).mode = trace.Hidden
	case name == trace.NoteSignal && number > 0 && number < 32:
		r.add(sendSignal, event.At).signal = number
	}
	return nil
}

func (r *scriptReader) resize(event trace.Output) {
	if to := parseSize(event.Data); to != r.display.size {
		dragged := r.last.kind == resizeTerminal
		k := r.add(resizeTerminal, event.At)
		if k.size, k.flows = to, dragged; !dragged {
			k.cue = newCue(r.atCue, r.display.Text())
		}
		r.display.show(event.Stream, event.Data)
	}
}

// repay gives earlier strokes their bytes, and returns the rest. Masking may
// have left fewer than are owed, so no debt outlasts a key that is not text.
func (r *scriptReader) repay(keys []byte) []byte {
	for len(r.debts) > 0 && len(keys) > 0 {
		if keys[0] < ' ' {
			r.debts = nil
			break
		}
		r.debts[0].data = append(r.debts[0].data, keys[0])
		r.debts, keys = r.debts[1:], keys[1:]
	}
	return keys
}

func (r *scriptReader) add(kind kind, at time.Duration) *stroke {
	k := &stroke{kind: kind, at: max(at, r.last.at), size: r.display.size, echoed: r.lastShown > r.last.at}
	k.gap, k.busy = k.at-r.last.at, max(0, r.lastShown-r.last.at)
	r.strokes, r.last = append(r.strokes, k), k
	return k
}

// press keeps a paste in one stroke, however many reads it took.
func (r *scriptReader) press(at time.Duration, keys []byte) *stroke {
	before, continues := r.last, r.inPaste || at == r.last.at
	if start, end := bytes.LastIndex(keys, []byte("\x1b[200~")), bytes.LastIndex(keys, []byte("\x1b[201~")); start != end {
		r.inPaste = start > end
	}
	if continues && before.kind == pressKeys {
		before.data = append(before.data, keys...)
		r.inPaste = r.inPaste && !bytes.HasSuffix(before.data, []byte("\x1b[201~"))
		return before
	}
	atRest := r.mode == trace.ByLine || at-r.lastShown > 50*time.Millisecond
	k, text := r.add(pressKeys, at), r.display.Text()
	k.data, k.mode = bytes.Clone(keys), r.mode
	if before.kind == pressKeys && !r.callBetween(before.at, k.at) {
		k.repeats = isQuitKey(keys) && bytes.Equal(keys, before.data)
		k.late = k.repeats && k.mode == trace.ByLine && (before.mode == trace.ByKey || before.late)
		k.flows = k.late || isText(keys) && isText(before.data) && rowsChanged(r.atLast, text) <= 2
	}
	if r.atLast = text; !k.flows {
		if k.cue, r.atCue = newCue(r.atCue, text), text; atRest {
			k.cue.prompt = r.display.prompt()
		}
	}
	return k
}
