package approval

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

func storeWithRun(t *testing.T) (*store.Store, string) {
	t.Helper()
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	run := trace.Run{Kind: trace.Record}
	w, err := st.Begin(&run)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return st, run.ID
}

// start returns once the question waits.
func start(ctx context.Context, t *testing.T, st *store.Store, q Question) (id string, decided func() Decision) {
	t.Helper()
	asked, done := make(chan string, 1), make(chan Decision, 1)
	q.Asked = func(a Approval) { asked <- a.ID }
	go func() {
		defer close(asked)
		decision, err := Ask(ctx, st, q)
		if err != nil {
			t.Error(err)
		}
		done <- decision
	}()
	return <-asked, func() Decision { return <-done }
}

func TestOfManyAnswersAtOnceOneCounts(t *testing.T) {
	t.Parallel()
	st, run := storeWithRun(t)
	id, decided := start(t.Context(), t, st, Question{Run: run, Text: "Delete it?"})
	var counted, yeses atomic.Int32
	var all sync.WaitGroup
	for i := range 10 {
		all.Go(func() {
			if _, err := Answer(st, id, i%2 == 1, CommandLine); err == nil {
				counted.Add(1)
				yeses.Add(int32(i % 2))
			} else if !errors.Is(err, ErrTooLate) {
				t.Error(err)
			}
		})
	}
	all.Wait()
	decision := decided()
	if counted.Load() != 1 || decision.Approved() != (yeses.Load() == 1) {
		t.Errorf("%d answers counted, %d of them yes, and it was %s", counted.Load(), yeses.Load(), decision.Outcome)
	}
	events, err := st.Events(run)
	if err != nil || len(events) != 1 || events[0].Outcome != decision.Outcome || events[0].By == "" || events[0].Code != id {
		t.Errorf("the timeline has %v, %v", events, err)
	}
}

func TestNoAnswerIsANo(t *testing.T) {
	t.Parallel()
	for name, wait := range map[string]time.Duration{"the time is up": time.Millisecond, "the asker leaves": 0} {
		st, run := storeWithRun(t)
		ctx, leave := context.WithCancel(t.Context())
		id, decided := start(ctx, t, st, Question{Run: run, Text: "Delete it?", Wait: wait})
		if wait == 0 {
			leave()
		}
		decision := decided()
		leave()
		_, late := Answer(st, id, true, Dashboard)
		if waiting, _ := Waiting(st); decision.Outcome != trace.Lapsed || !errors.Is(late, ErrTooLate) || len(waiting) > 0 {
			t.Errorf("%s: it was %s, a late yes got %v, and %d wait", name, decision.Outcome, late, len(waiting))
		}
	}
}

func TestARunCannotBuryAQuestionUnderOthers(t *testing.T) {
	t.Parallel()
	st, run := storeWithRun(t)
	ctx, leave := context.WithCancel(t.Context())
	var decisions []func() Decision
	for range mostForOneRun {
		_, decided := start(ctx, t, st, Question{Run: run, Text: "Again?"})
		decisions = append(decisions, decided)
	}
	if decision, err := Ask(ctx, st, Question{Run: run, Text: "Once more?"}); !errors.Is(err, ErrTooMany) || decision.Approved() {
		t.Errorf("one more got %v", err)
	}
	leave()
	for _, decided := range decisions {
		decided()
	}
}
