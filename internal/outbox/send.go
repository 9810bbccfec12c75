package outbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/store"
)

// A Sender takes one delivery to its destination. After an error it is called
// again later, unless that came from [Refuse] or is a [StatusError] for which
// there is no hope. The error's text is stored, so it holds no secret.
type Sender func(context.Context, Delivery) error

// Senders are the destinations that can be reached, by name.
type Senders map[string]Sender

// ErrUntrusted means that a store may have come with a clone, and so sends nothing.
var ErrUntrusted = errors.New("this store counts as imported, so nothing is sent from it until `playhead trust`")

// Send sends what is due to each destination, side by side, until nothing is.
// It leaves alone one that another process is sending to. A failed delivery is
// no error: [Queues] tells of it.
func Send(ctx context.Context, st *store.Store, senders Senders) error {
	if len(senders) == 0 || !st.HasTables(tablesName) {
		return nil
	}
	if !trust.HasStore(st) {
		return ErrUntrusted
	}
	b, err := Open(st)
	if err != nil {
		return err
	}
	failures := make(chan error, len(senders))
	var all sync.WaitGroup
	for destination, sender := range senders {
		all.Go(func() { failures <- b.sendDue(ctx, destination, sender) })
	}
	all.Wait()
	for range senders {
		err = errors.Join(err, <-failures)
	}
	return err
}

// Flush is Send for a person who waits: all is tried now, also what was refused,
// and it returns only when another process that is sending has finished too.
func Flush(ctx context.Context, st *store.Store, senders Senders) error {
	if !st.HasTables(tablesName) {
		return nil
	}
	b, err := Open(st)
	if err != nil {
		return err
	}
	for destination := range senders {
		if err := b.Retry(destination); err != nil {
			return err
		}
	}
	for {
		if err := Send(ctx, st, senders); err != nil {
			return err
		}
		if !b.anyInHand(senders) {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// anyInHand reports whether a delivery is on its way, or due and not yet taken.
func (b *Box) anyInHand(senders Senders) bool {
	for destination := range senders {
		if e, err := b.first(destination); err == nil && e.isDue() {
			return true
		}
	}
	return false
}

// Ready reports whether a delivery is due that no process has in hand. It makes no outbox.
func Ready(st *store.Store, destination string) bool {
	if !st.HasTables(tablesName) {
		return false
	}
	b, err := Open(st)
	if err != nil {
		return false
	}
	e, err := b.first(destination)
	return err == nil && e.isDue() && !filelock.Held(b.lockPath(destination))
}

func (b *Box) lockPath(destination string) string {
	sum := sha256.Sum256([]byte(destination))
	return filepath.Join(b.st.Dir(), fmt.Sprintf("outbox-%x.lock", sum[:6]))
}

// sendDue looks again after it has let go of the lock: whoever added a delivery
// just before that has found the lock taken, and left.
func (b *Box) sendDue(ctx context.Context, destination string, sender Sender) error {
	for ctx.Err() == nil {
		if e, err := b.first(destination); err != nil || !e.isDue() {
			return err
		}
		lock, err := filelock.Try(b.lockPath(destination))
		if errors.Is(err, filelock.ErrHeld) {
			return nil
		} else if err != nil {
			return err
		}
		if err := errors.Join(b.sendFirst(ctx, destination, sender), lock.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (b *Box) sendFirst(ctx context.Context, destination string, sender Sender) error {
	e, err := b.first(destination) // another process may have sent the one that was seen
	if err != nil || !e.isDue() {
		return err
	}
	var failure error
	if !e.hasExpired() {
		failure = sender(ctx, e.Delivery)
	}
	_, isFinal := errors.AsType[finalError](failure)
	switch {
	case failure == nil:
		_, err = b.change(`DELETE FROM deliveries WHERE id = ?`, e.id)
	case isFinal:
		_, err = b.change(`UPDATE deliveries SET final = 1, refused = 1, due = 0, expires = ?, problem = ? WHERE id = ?`,
			time.Now().Add(24*time.Hour).UnixMicro(), termtext.Line(failure.Error(), 400), e.id)
	case ctx.Err() == nil: // else it is no fault of the destination's
		var due int64
		wait, again := nextAttempt(failure, e.attempts+1)
		if again {
			due = time.Now().Add(wait).UnixMicro()
		}
		_, err = b.change(`UPDATE deliveries SET attempts = attempts + 1, due = ?, refused = ?, problem = ? WHERE id = ?`,
			due, !again, termtext.Line(failure.Error(), 400), e.id)
	}
	return err
}
