package tape

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
)

const (
	// orderPatience is how much later than in the recording a call may come, and still be waited for.
	orderPatience = 2 * time.Second
	// headStart lets a program take in one answer before the next of a parallel call.
	headStart = 10 * time.Millisecond
)

// An order has parallel tools end as they did in the recording. With all answers
// at hand they would end as they arrive, and a program that takes results as they
// come, or reads the clock after each, would go another way.
type order struct {
	beats []*beat // by time; the list never changes
	begin map[int]*beat
	end   map[int]*beat

	mu   sync.Mutex
	over int // the beats before this one have passed
}

// A beat is the start or the end of a recorded call.
type beat struct {
	at     time.Duration
	index  int
	isEnd  bool
	passed chan struct{}
	once   sync.Once
}

func (b *beat) pass() {
	if b != nil {
		b.once.Do(func() { close(b.passed) })
	}
}

// newOrder takes the calls that will be answered from the recording.
func newOrder(calls []trace.Call) *order {
	o := &order{begin: map[int]*beat{}, end: map[int]*beat{}}
	for _, call := range calls {
		if !toolcall.IsRow(call) || call.Role == trace.Side && !call.IsValue() {
			continue
		}
		o.begin[call.N] = &beat{at: call.Started}
		o.beats = append(o.beats, o.begin[call.N])
		if !call.IsValue() && call.Complete() {
			o.end[call.N] = &beat{at: call.Started + call.Duration, isEnd: true}
			o.beats = append(o.beats, o.end[call.N])
		}
	}
	slices.SortStableFunc(o.beats, func(a, b *beat) int { return cmp.Compare(a.at, b.at) })
	for i, b := range o.beats {
		b.index, b.passed = i, make(chan struct{})
	}
	return o
}

// await returns once all has happened that came before a call's end, or is
// overdue. The caller calls answered when it has the answer ready.
func (o *order) await(ctx context.Context, call trace.Call) (answered func()) {
	end := o.end[call.N]
	if end == nil {
		return func() {}
	}
	o.mu.Lock()
	earlier := o.beats[min(o.over, end.index):end.index]
	o.mu.Unlock()
	due := time.Now()
	for _, b := range earlier {
		select {
		case <-b.passed:
			due = time.Now()
		case <-ctx.Done():
			return end.pass
		case <-time.After(time.Until(due) + max(b.at-call.Started, 0) + orderPatience):
			b.pass() // nobody need wait for it again
		}
	}
	o.mu.Lock()
	o.over = max(o.over, end.index)
	o.mu.Unlock()
	if o.beats[end.index-1].isEnd {
		time.Sleep(headStart)
	}
	return end.pass
}
