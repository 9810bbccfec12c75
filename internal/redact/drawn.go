package redact

import (
	"maps"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/trace"
)

// A drawing is what is to be masked in the output of a program that places its
// cursor. Such a program draws only the cells that change, so a value can be on
// the screen without ever having been in the output in one piece.
type drawing struct {
	screen *screen
	marked []bool // by offset: it has drawn a part of a value
	values map[string]*pattern
}

func placesCursor(output string) bool {
	for rest := output; ; rest = rest[1:] {
		at := strings.Index(rest, "\x1b[")
		if at < 0 {
			return false
		}
		rest = rest[at:]
		if _, size, _ := control(rest); size > 0 && strings.IndexByte(cursorMoves, rest[size-1]) >= 0 {
			return true
		}
	}
}

// draw plays a terminal's output, joined from events, and marks the values that
// began to show before the offset limit.
func (r *Redactor) draw(output string, events []trace.Output, limit int) drawing {
	d := drawing{marked: make([]bool, len(output)), values: map[string]*pattern{}}
	d.screen = newScreen(output, func(rows []*row) {
		text, sources := d.screen.text(rows)
		squeezed := squeeze(text)
		for _, h := range settle(append(r.inPlain(text, place{}), squeezed.back(r.masked.parts(squeezed.text))...)) {
			if !h.warns && !h.isPlaceholder && int(sources[h.start()]) <= limit {
				d.mark(h, sources)
			}
		}
	})
	d.screen.resize(r.size)
	end := 0
	for _, event := range events {
		switch event.Stream {
		case trace.Resize:
			d.screen.resize(string(event.Data))
		case trace.Terminal:
			end += len(event.Data)
			d.screen.play(end)
		default:
		}
	}
	return d
}

// mark also takes what drew the same cells before, as when a line is drawn anew for each key.
func (d drawing) mark(h hit, sources []int32) {
	d.values[h.value] = h.pattern
	for _, part := range h.parts {
		for _, source := range sources[part.start:part.end] {
			for ; source > 0 && !d.marked[source-1]; source = d.screen.drewBefore[source] {
				d.marked[source-1] = true
			}
		}
	}
}

// withDrawing returns the hits that are whole values, which get their
// placeholders, and edits that put a star in each other cell of a value.
func (r *Redactor) withDrawing(hits []hit, d drawing) (kept []hit, stars []edit) {
	for _, value := range slices.Sorted(maps.Keys(d.values)) {
		r.masked.add(value, d.values[value])
	}
	for value, p := range d.values {
		if r.masked.isStartOfAnother(value) {
			delete(d.values, value)
		} else {
			r.tally.count(hit{pattern: p, value: value})
		}
	}
	kept = slices.DeleteFunc(hits, d.isPiece)
	for _, h := range kept {
		for _, part := range h.parts {
			if !h.warns {
				clear(d.marked[part.start:part.end])
			}
		}
	}
	for at, marked := range d.marked {
		if marked {
			character := d.screen.character(int32(at + 1))
			stars = append(stars, edit{span{at, at + len(character)}, strings.Repeat("*", widthOf(character))})
		}
	}
	return kept, stars
}

// isPiece reports whether a hit is only a part of a value that stars will cover.
func (d drawing) isPiece(h hit) bool {
	size := 0
	for _, part := range h.parts {
		if size += part.size(); slices.Contains(d.marked[part.start:part.end], false) {
			return false
		}
	}
	return size < len(h.value) || d.values[h.value] == nil
}
