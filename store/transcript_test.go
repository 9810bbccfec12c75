package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// growTranscript appends whole to a new run in steps of chance sizes.
func growTranscript(t *testing.T, s *Store, whole []byte, seed uint64, finish bool) (string, trace.Transcript) {
	t.Helper()
	run := trace.Run{Kind: trace.Record, Started: time.Now()}
	w, err := s.Begin(&run)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	random, writer := rand.New(rand.NewPCG(seed, 0)), w.Transcripts()
	want := trace.Transcript{Session: "s", Text: whole}
	for lines, done := bytes.SplitAfter(whole, []byte("\n")), 0; done < len(lines); {
		count := min(len(lines)-done, random.IntN(1<<random.IntN(9)))
		mark := trace.Mark{Call: len(want.Marks) + 1, Arrived: time.UnixMicro(time.Now().UnixMicro()), Lines: done}
		if err := writer.Append(trace.Transcript{Session: "s", Text: bytes.Join(lines[done:done+count], nil), Marks: []trace.Mark{mark}}); err != nil {
			t.Fatal(err)
		}
		want.Marks, done = append(want.Marks, mark), done+count
	}
	if finish {
		if err := writer.Finish(); err != nil {
			t.Fatal(err)
		}
	}
	return run.ID, want
}

func TestTranscriptsComeBackAndShareTheirPast(t *testing.T) {
	s, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var whole []byte
	for i := range 600 {
		whole = fmt.Appendf(whole, "{\"n\":%d,\"text\":\"%s\"}\n", i, bytes.Repeat([]byte("x"), i*7%4000))
	}
	countChunks := func() (n int) {
		if err := s.db.QueryRow(`SELECT count(*) FROM chunks`).Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}
	check := func(id string, want trace.Transcript) {
		t.Helper()
		if got, err := s.Transcripts(id); err != nil || len(got) != 1 || !reflect.DeepEqual(got[0], want) {
			t.Fatalf("run %s does not have its transcript: %v", id, err)
		}
	}
	first, want := growTranscript(t, s, whole, 1, true)
	check(first, want)
	alone := countChunks()

	killed, want := growTranscript(t, s, append(whole, "{}\n"...), 2, false)
	check(killed, want)
	if both := countChunks(); both != alone {
		t.Errorf("the same lines, in other steps, took the chunks from %d to %d", alone, both)
	}
	if id, err := s.LastInSession("s", killed); id != first {
		t.Errorf("the run before is %q (%v), want %s", id, err, first)
	}

	if err := s.Remove(first); err != nil {
		t.Fatal(err)
	}
	check(killed, want)
	if err := s.Remove(killed); err != nil || countChunks() != 0 {
		t.Errorf("%d chunks outlived their runs (%v)", countChunks(), err)
	}
}
