package redact

import (
	"maps"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/trace"
)

// Output is masked a window at a time, and the end of each is seen again with the next.
const (
	outputWindow  = 4 << 20
	outputOverlap = 128 << 10
)

// Output masks all of a run's output, in which a value may be spread over any
// number of writes. It calls emit with the masked events, in order and in batches.
// events is [store.Reader.Output], or the like.
func (r *Redactor) Output(events func(visit func(trace.Output) error) error, emit func([]trace.Output) error) error {
	var held []trace.Output
	size := 0
	flush := func(keep int) error {
		ready := len(held)
		for size = 0; size < keep && ready > 0; size += len(held[ready].Data) {
			ready--
		}
		if ready == 0 {
			return nil
		}
		r.window(held, ready)
		batch := slices.DeleteFunc(held[:ready:ready], func(e trace.Output) bool { return len(e.Data) == 0 })
		if held = slices.Clone(held[ready:]); len(batch) == 0 {
			return nil
		}
		return emit(batch)
	}
	err := events(func(event trace.Output) error {
		event.Data = slices.Clone(event.Data)
		held = append(held, event)
		if size += len(event.Data); size < outputWindow {
			return nil
		}
		return flush(outputOverlap)
	})
	if err != nil {
		return err
	}
	return flush(0)
}

// window masks, in place, the values that begin in the first ready events.
func (r *Redactor) window(events []trace.Output, ready int) {
	byStream := map[trace.Stream][]int{}
	for i, event := range events {
		if event.Stream.IsText() {
			byStream[event.Stream] = append(byStream[event.Stream], i)
		}
	}
	for _, stream := range slices.Sorted(maps.Keys(byStream)) {
		var joined strings.Builder
		var ends []int
		limit := 0
		for _, i := range byStream[stream] {
			joined.Write(events[i].Data)
			if ends = append(ends, joined.Len()); i < ready {
				limit = joined.Len()
			}
		}
		hits := r.inStream(stream, joined.String())
		var all []edit
		if stream == trace.Terminal && r.masks() && placesCursor(joined.String()) {
			hits, all = r.withDrawing(hits, r.draw(joined.String(), events, limit))
		}
		all = append(all, r.edits(slices.DeleteFunc(hits, func(h hit) bool { return h.start() >= limit }))...)
		slices.SortFunc(all, func(a, b edit) int { return a.start - b.start })
		for n, edits := range share(all, ends) {
			if event := &events[byStream[stream][n]]; len(edits) > 0 {
				event.Data = []byte(splice(string(event.Data), edits))
			}
		}
	}
	for _, event := range events[:ready] {
		if event.Stream == trace.Resize {
			r.size = string(event.Data)
		}
	}
}

func (r *Redactor) inStream(stream trace.Stream, text string) []hit {
	if !stream.IsShown() {
		// A replay feeds it to the agent, whose requests must come out as they were masked.
		r.where = "the input"
		return r.inValue(text, place{})
	}
	r.where = "the output"
	return r.inDisplay(text)
}
