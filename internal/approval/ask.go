package approval

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

const (
	mostForOneRun = 20             // so that an agent cannot bury one question under many
	longestText   = 500            // columns
	longestDetail = 4000           // likewise
	remembered    = 24 * time.Hour // so that a late answer is told what came first
)

// ErrTooMany means that a question was not asked, since its run has enough waiting.
var ErrTooMany = fmt.Errorf("%d questions of this run wait for an answer already", mostForOneRun)

// A Question is what a person is asked. It is stored, so it holds no secret.
type Question struct {
	Run    string        // the run whose timeline gets the decision; empty for none
	Kind   string        // one word for scripts, such as "call", "secret", "step" or "note"
	Text   string        // one line that names the consequence of a yes
	Detail string        // such as the request that is held
	Wait   time.Duration // as a rule the setting approval_timeout; 0 to wait until the context ends

	Asked func(Approval) // hears of the question once it can be answered; may be nil
}

// A Decision is an approval that has ended. Its zero value is a no.
type Decision struct {
	Approval
	Took time.Duration
}

// Approved reports whether a person said yes.
func (d Decision) Approved() bool { return d.Outcome == trace.Approved }

// Event returns the decision as a run's timeline has it.
func (d Decision) Event() trace.Event {
	return trace.Event{Kind: trace.ApprovalEvent, Time: d.Asked, Duration: d.Took, Name: d.Text, Outcome: d.Outcome, Detail: d.Detail, By: d.By, Code: d.ID}
}

// Ask waits for a person's answer, and puts it on the run's timeline. The
// question lapses when its time is up or ctx ends. An error comes with a no.
func Ask(ctx context.Context, st *store.Store, q Question) (Decision, error) {
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return Decision{}, err
	}
	a := q.approval()
	lock, err := filelock.Acquire(lockPath(st, a.ID))
	if err != nil {
		return Decision{}, err
	}
	defer lock.Close()
	defer os.Remove(lock.Name())

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	changed := st.Watch(ctx) // before the question, or its answer could come unseen
	if err := tables.Write(func(tx *sql.Tx) error { return insert(st, tx, a) }); err != nil {
		return Decision{}, err
	}
	if q.Asked != nil {
		q.Asked(a)
	}
	awaitAnswer(tables, a, changed)

	// If an answer has come, it stands. If not, none can from now on.
	err = tables.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE approvals SET outcome = ? WHERE id = ? AND outcome = ''`, trace.Lapsed, a.ID)
		if err == nil {
			a, err = find(tx, a.ID)
		}
		return err
	})
	decision := Decision{a, time.Since(a.Asked)}
	if err == nil && q.Run != "" {
		err = st.AddEvent(q.Run, decision.Event())
	}
	if err != nil {
		return Decision{}, fmt.Errorf("keep the answer to approval %s: %w", a.ID, err)
	}
	return decision, nil
}

func (q Question) approval() Approval {
	var id [4]byte
	rand.Read(id[:])
	a := Approval{
		ID: hex.EncodeToString(id[:]), Run: q.Run, Kind: q.Kind, Asked: time.Now().Round(0),
		Text: termtext.Line(q.Text, longestText), Detail: termtext.Shorten(termtext.Escape(q.Detail), longestDetail),
	}
	if q.Wait > 0 {
		a.Lapses = new(a.Asked.Add(q.Wait))
	}
	return a
}

func insert(st *store.Store, tx *sql.Tx, a Approval) error {
	if err := forgetOld(st, tx); err != nil {
		return err
	}
	waiting, err := selectWaiting(st, tx)
	if err != nil {
		return err
	}
	others := 0
	for _, other := range waiting {
		if a.Run != "" && other.Run == a.Run {
			others++
		}
	}
	if others >= mostForOneRun {
		return ErrTooMany
	}
	var lapses *int64
	if a.Lapses != nil {
		lapses = new(a.Lapses.UnixMicro())
	}
	_, err = tx.Exec(`INSERT INTO approvals (id, run, kind, text, detail, asked, lapses) VALUES (?, nullif(?, ''), ?, ?, ?, ?, ?)`,
		a.ID, a.Run, a.Kind, a.Text, a.Detail, a.Asked.UnixMicro(), lapses)
	return err
}

// forgetOld also removes the locks of askers that were killed.
func forgetOld(st *store.Store, tx *sql.Tx) error {
	old, err := selectApprovals(tx, `asked < ?`, time.Now().Add(-remembered).UnixMicro())
	for _, a := range old {
		if a.isAbandoned(st) {
			_ = os.Remove(lockPath(st, a.ID)) // an asker that ended well has removed its own
			_, failure := tx.Exec(`DELETE FROM approvals WHERE id = ?`, a.ID)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// awaitAnswer returns when there is no point in waiting any longer.
func awaitAnswer(tables *store.Tables, a Approval, changed <-chan struct{}) {
	clock := time.NewTicker(time.Second / 4) // a timer would not count the machine's sleep
	defer clock.Stop()
	for !a.isOverdue() && a.Outcome == "" {
		select {
		case <-clock.C:
		case _, watching := <-changed:
			if !watching || tables.Read(func(tx *sql.Tx) (err error) { a, err = find(tx, a.ID); return err }) != nil {
				return
			}
		}
	}
}
