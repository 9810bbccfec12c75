package telemetry

import (
	"fmt"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

// patience is how long a run's end waits for its courier in CI, where the
// machine may be gone a moment later.
const patience = time.Second

// Dispatch has a courier send what is new, and returns what a person should
// hear, a line each. It waits only in CI, and only while nothing is behind: a
// destination that is down costs that once.
func (t *Team) Dispatch(st *store.Store, root string) (notices []string, err error) {
	if t.IsIdle() {
		return nil, nil
	}
	if !trust.HasStore(st) {
		return nil, outbox.ErrUntrusted
	}
	behind, err := t.Waiting(st)
	if err != nil {
		return nil, err
	}
	done, err := outbox.Dispatch(st, root)
	if err != nil {
		return nil, err
	}
	if inCI, _ := strconv.ParseBool(t.env["CI"]); inCI && len(t.Destinations) > 0 && len(behind) == 0 {
		select {
		case <-done:
			behind, err = t.Waiting(st)
		case <-time.After(patience):
			return []string{"the run is still being sent: end the job with `playhead telemetry push`, which waits for that"}, nil
		}
	}
	for _, q := range behind {
		if q.Problem != "" {
			notices = append(notices, Describe(q)+". `playhead telemetry push` tries again")
		}
	}
	return notices, err
}

// Describe says in a line what has not reached a destination, and why.
func Describe(q outbox.Queue) string {
	return fmt.Sprintf("not yet sent to %s: %s (%d in all)", q.Destination, q.Problem, q.Waiting+q.Refused)
}
