package view

import (
	"math"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// In bytes of output.
const (
	reelSize = 64 << 10  // what is read ahead
	farthest = 256 << 10 // a longer way to a time is skipped
	runUp    = 16 << 10  // what is played of a way that is skipped
)

// A Reel is a stretch of a run's output, for a terminal to play.
type Reel struct {
	Events []ReelEvent `json:"events"`
	Next   int64       `json:"next"` // the place to ask for what follows
	Last   bool        `json:"last"` // nothing follows, for now
	// Skipped is set if the events begin later than at the place that was asked for.
	Skipped bool `json:"skipped"`
}

// A ReelEvent is a [trace.Output].
type ReelEvent struct {
	At     float64 `json:"at"` // milliseconds since the run's start
	Stream string  `json:"stream"`
	Data   []byte  `json:"data"`
}

// ReadReel returns the output that follows a place (0 is the start), up to a
// time or a little beyond. If that is far, it returns only the end of the way,
// so its cost does not depend on the length of the run.
func ReadReel(st *store.Store, runID string, place int64, until time.Duration) (Reel, error) {
	reader, err := st.Read(runID)
	if err != nil {
		return Reel{}, err
	}
	defer reader.Close()
	way, skipped, err := wayTo(reader, place, until)
	if err != nil {
		return Reel{}, err
	}
	reel := Reel{Events: []ReelEvent{}, Next: place, Skipped: skipped}
	if skipped && place == 0 {
		if reel.Events, err = firstSize(reader); err != nil {
			return Reel{}, err
		}
	}
	size := 0
	add := func(batch store.OutputBatch) {
		for _, event := range batch.Events {
			reel.Events = append(reel.Events, reelEvent(event))
		}
		reel.Next, size = batch.Place, size+sizeOf(batch.Events...)
	}
	for _, batch := range way {
		add(batch)
	}
	for batch, err := range reader.OutputAfter(reel.Next) {
		passed := len(reel.Events) > 0 && reel.Events[len(reel.Events)-1].At > milliseconds(until)
		if err != nil || passed && (skipped || size >= reelSize) {
			return reel, err
		}
		add(batch)
	}
	reel.Last = true
	return reel, nil
}

func reelEvent(event trace.Output) ReelEvent {
	return ReelEvent{milliseconds(event.At), string(rune(event.Stream)), event.Data}
}

// firstSize returns the event with which a terminal's output starts. Output to pipes has none.
func firstSize(reader *store.Reader) ([]ReelEvent, error) {
	for batch, err := range reader.OutputAfter(0) {
		if err != nil || batch.Events[0].Stream != trace.Resize {
			return nil, err
		}
		return []ReelEvent{reelEvent(batch.Events[0])}, nil
	}
	return nil, nil
}

// wayTo returns the batches between a place and a time, or the last of them.
func wayTo(reader *store.Reader, place int64, until time.Duration) (way []store.OutputBatch, skipped bool, err error) {
	if until <= 0 {
		return nil, false, nil
	}
	size := 0
	for batch, err := range reader.OutputBackFrom(until) {
		if err != nil {
			return nil, false, err
		}
		if batch.Place <= place {
			break
		}
		if skipped = size > farthest; skipped {
			way = endOfWay(way, until)
			break
		}
		way, size = append(way, batch), size+sizeOf(batch.Events...)
	}
	slices.Reverse(way)
	return way, skipped, nil
}

// endOfWay cuts batches, the latest first, to the run-up to a time and what follows it.
func endOfWay(way []store.OutputBatch, until time.Duration) []store.OutputBatch {
	size := 0
	for i, batch := range way {
		for j, event := range slices.Backward(batch.Events) {
			if event.At <= until {
				size += sizeOf(event)
			}
			if size >= runUp {
				way[i].Events = batch.Events[j:]
				return way[:i+1]
			}
		}
	}
	return way
}

func sizeOf(events ...trace.Output) int {
	const perEvent = 32 // many small writes cost as much as a large one
	size := 0
	for _, event := range events {
		size += len(event.Data) + perEvent
	}
	return size
}

// Length returns how long a run has lasted, which for one that was cut off is
// until the last thing that it stored.
func Length(st *store.Store, run trace.Run, calls []trace.Call) (time.Duration, error) {
	var length time.Duration
	if len(calls) > 0 {
		length = calls[len(calls)-1].Started + calls[len(calls)-1].Duration
	}
	switch {
	case run.Status == trace.Running:
		return max(length, time.Since(run.Started)), nil
	case !run.Ended.IsZero():
		return max(length, run.Ended.Sub(run.Started)), nil
	}
	reader, err := st.Read(run.ID)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	for batch, err := range reader.OutputBackFrom(math.MaxInt64) {
		if err != nil {
			return 0, err
		}
		return max(length, batch.Events[len(batch.Events)-1].At), nil
	}
	return length, nil
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e3 }
