// Package playhead makes an agent's tools, clock and randomness replay under the
// playhead command. Outside a run, everything here calls through.
//
// [Tool] wraps a function, so that a recorded call is answered from the
// recording and never run. [Now], [Random] and [UUID] give the recorded values
// again, and [Mark] names a point on the timeline. All are safe for concurrent use.
//
// Their context tells a call that a tool makes from one that the agent makes, so
// a tool must pass its own on. If the run cannot be reached, a tool fails, and
// the others say so in the standard log and go on as outside a run.
package playhead

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	mathrand "math/rand/v2"
	"time"
)

// Now returns the time in UTC, or in a replay the recorded one.
func Now(ctx context.Context) time.Time {
	return taped(ctx, "now", func() time.Time { return time.Now().UTC() })
}

// Random returns a number in [0, 1), or in a replay the recorded one.
func Random(ctx context.Context) float64 { return taped(ctx, "random", mathrand.Float64) }

// UUID returns a version 4 UUID, or in a replay the recorded one.
func UUID(ctx context.Context) string { return taped(ctx, "uuid", newUUID) }

// Mark puts a named mark on the run's timeline.
func Mark(ctx context.Context, name string) {
	if run, found := findRun(); found {
		if err := run.ask(context.WithoutCancel(ctx), "mark", named{name}, &struct{}{}); err != nil {
			log.Print(err)
		}
	}
}

type named struct {
	Name string `json:"name"`
}

func taped[T any](ctx context.Context, name string, fresh func() T) T {
	run, found := findRun()
	if !found || enclosingTool(ctx) != "" {
		return fresh()
	}
	var value struct{ Result T }
	if err := run.ask(context.WithoutCancel(ctx), "value", named{name}, &value); err != nil {
		log.Print(err)
		return fresh()
	}
	return value.Result
}

func newUUID() string {
	var b [16]byte
	if _, err := rand.Read(b[:]); err != nil {
		panic(err)
	}
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80 // version 4, and RFC 9562's variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
