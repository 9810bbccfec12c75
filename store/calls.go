package store

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

const callColumns = `n, kind, role, follows, old_turns, provider, model, origin, method, path, status, stream, ending,
	started, first_byte, duration, source, match, matched,
	input_tokens, cached_tokens, output_tokens, cache_writes, long_cache_writes, reasoning, web_searches, cost`

// callFields points at c's fields in the order of callColumns, to read or write them.
func callFields(c *trace.Call) []any {
	u := &c.Usage
	return []any{
		&c.N, &c.Kind, &c.Role, &c.Follows, &c.OldTurns, &c.Provider, &c.Model, &c.Origin, &c.Method, &c.Path,
		&c.Status, &c.Stream, &c.Ending,
		(*micros)(&c.Started), (*micros)(&c.FirstByte), (*micros)(&c.Duration), &c.Source, &c.Match, &c.Matched,
		&u.Input, &u.Cached, &u.Output, &u.CacheWrites, &u.LongCacheWrites, &u.Reasoning, &u.WebSearches, &c.Cost,
	}
}

func insertCallSQL() string {
	return `INSERT INTO calls (run, manifest, ` + callColumns + `) VALUES (?, ?, ?` +
		strings.Repeat(", ?", strings.Count(callColumns, ",")) + `)`
}

// Calls returns a run's calls in the order of their numbers.
func (s *Store) Calls(runID string) ([]trace.Call, error) { return s.CallsAfter(runID, 0) }

// CallsAfter returns those of a run's calls whose numbers are above n, in order.
func (s *Store) CallsAfter(runID string, n int) ([]trace.Call, error) {
	var calls []trace.Call
	err := eachRow(s.db, func(rows *sql.Rows) error {
		calls = append(calls, trace.Call{})
		return rows.Scan(callFields(&calls[len(calls)-1])...)
	}, `SELECT `+callColumns+` FROM calls WHERE run = (SELECT seq FROM runs WHERE id = ?) AND n > ? ORDER BY n`, runID, n)
	return calls, err
}

// ErrNoCall means that a run has no call with the given number.
var ErrNoCall = errors.New("no such call")

// Call returns one of a run's calls.
func (s *Store) Call(runID string, n int) (call trace.Call, err error) {
	err = s.db.QueryRow(`SELECT `+callColumns+` FROM calls WHERE run = (SELECT seq FROM runs WHERE id = ?) AND n = ?`, runID, n).Scan(callFields(&call)...)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNoCall
	}
	return call, err
}

// micros is a duration that is stored in microseconds.
type micros time.Duration

func (m *micros) Value() (driver.Value, error) { return time.Duration(*m).Microseconds(), nil }

func (m *micros) Scan(stored any) error {
	count, ok := stored.(int64)
	if !ok {
		return errDamaged
	}
	*m = micros(time.Duration(count) * time.Microsecond)
	return nil
}
