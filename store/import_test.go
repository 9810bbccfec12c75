package store

import (
	"errors"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

func addOneCall(w *Writer) error {
	return w.AddCall(trace.Call{N: 1}, chunk.Request{Body: chunk.Body{Outline: chunk.Of([]byte("question"))}}, chunk.Response{Body: []byte("answer")})
}

func TestAnImportIsListedOnlyOnceItIsWhole(t *testing.T) {
	t.Parallel()
	s := openIn(t, t.TempDir())
	run := trace.Run{ID: "0123456789ab", Name: "theirs", Kind: trace.Record, Status: trace.Finished, Started: time.Now()}
	check(t, s.Import(&run, func(w *Writer) error {
		err := addOneCall(w)
		if runs, _ := s.Runs(0); len(runs) != 0 {
			t.Errorf("listed while it was filled: %v", runs)
		}
		return err
	}))
	found, err := s.Find("theirs")
	check(t, err)
	if found.ID != "0123456789ab" || !found.Imported || found.Kind != trace.Record || found.Totals.Calls != 1 {
		t.Errorf("stored as %+v", found)
	}

	if err := s.Import(&run, addOneCall); !errors.Is(err, ErrBadName) {
		t.Errorf("with a name that is taken: %v", err)
	}
	run.Name = ""
	if check(t, s.Import(&run, addOneCall)); run.ID == found.ID {
		t.Error("two runs have one id")
	}
}

func TestAFailedImportLeavesNoRow(t *testing.T) {
	t.Parallel()
	s := openIn(t, t.TempDir())
	failure := errors.New("cut off")
	err := s.Import(&trace.Run{}, func(w *Writer) error { return errors.Join(addOneCall(w), failure) })
	var rows int
	check(t, s.db.QueryRow(`SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM calls) + (SELECT count(*) FROM chunks)`).Scan(&rows))
	if !errors.Is(err, failure) || rows != 0 {
		t.Errorf("%d rows after %v", rows, err)
	}
}

func TestWhatAKilledImportLeftGoesWithTheNextTryOrGC(t *testing.T) {
	t.Parallel()
	s := openIn(t, t.TempDir())
	for _, id := range []string{"0123456789ab", "ba9876543210"} {
		w, err := s.begin(trace.Run{ID: id, Kind: trace.Saved, Status: trace.Running, Started: time.Now()})
		check(t, err)
		check(t, errors.Join(addOneCall(w), w.Close()))
	}
	run := trace.Run{ID: "0123456789ab", Kind: trace.Record, Status: trace.Finished, Started: time.Now()}
	if check(t, s.Import(&run, addOneCall)); run.ID != "0123456789ab" {
		t.Error("the second try lost its id to the first")
	}
	_, err := s.Collect(Limits{})
	if check(t, err); count(t, s, `SELECT count(*) FROM runs`) != 1 || s.holder(run.ID) == "" {
		t.Error("gc should leave just the run that is whole")
	}
}
