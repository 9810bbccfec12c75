package store

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

func verify(t *testing.T, s *Store) Soundness {
	t.Helper()
	found, err := s.Verify(t.Context(), func(int, int) {})
	check(t, err)
	return found
}

// recordParts stores a run with output, a session and one file.
func recordParts(t *testing.T, s *Store) string {
	t.Helper()
	run := trace.Run{Kind: trace.Record, Started: time.Now()}
	w, err := s.Begin(&run)
	check(t, err)
	defer w.Close()
	check(t, w.AddOutput([]trace.Output{{Stream: trace.Stdout, Data: []byte("hello")}}))
	check(t, w.Transcripts().Append(trace.Transcript{Session: "s", Text: []byte("{}\n"), Marks: []trace.Mark{{Call: 1}}}))
	file, listing, files := chunk.Of([]byte("content")), chunk.Of([]byte("listing")), w.Snapshots()
	defer files.Abandon()
	check(t, files.PutLeaf(file))
	check(t, files.PutTree(chunk.Tree{Listing: listing, Leaves: []chunk.Sum{file.Sum}}))
	check(t, files.Commit(0, listing.Sum))
	return run.ID
}

func TestAWrongBitIsFoundWhereThereIsNoHash(t *testing.T) {
	s := openIn(t, t.TempDir())
	recordParts(t, s)
	slices.Repeat(talk{`{"content":""}`}, groupSize+1).mustRecord(t, s)
	for _, place := range []struct{ table, column, row string }{
		{"calls", "manifest", "n = 2"},
		{"chunks", "data", "id = (SELECT tree FROM snapshots)"},
		{"chunks", "data", fmt.Sprintf("id = (SELECT max(id) FROM chunks WHERE form = %d)", group)},
		{"output", "events", "TRUE"},
		{"transcripts", "marks", "TRUE"},
		{"transcripts", "tail", "TRUE"},
	} {
		var sound []byte
		check(t, s.db.QueryRow(fmt.Sprintf(`SELECT %s FROM %s WHERE %s`, place.column, place.table, place.row)).Scan(&sound))
		put := func(value []byte) {
			_, err := s.db.Exec(fmt.Sprintf(`UPDATE %s SET %s = ? WHERE %s`, place.table, place.column, place.row), value)
			check(t, err)
		}
		// The ends are what is stored as it is: a frame's header has bits that mean nothing.
		for i := max(0, len(sound)-7); i < len(sound); i++ {
			flipped := slices.Clone(sound)
			flipped[i] ^= 2
			if put(flipped); len(verify(t, s).Damaged) != 1 {
				t.Errorf("byte %d of %v: the damage is not found", i, place)
			}
		}
		put(sound)
	}
	if found := verify(t, s); len(found.Whole) != 2 {
		t.Errorf("with every bit back: %+v", found)
	}
}

func TestNothingIsSweptWhileATreeCannotBeRead(t *testing.T) {
	s := openIn(t, t.TempDir())
	id := recordParts(t, s)
	_, err := s.db.Exec(`UPDATE chunks SET data = x'0002' WHERE id = (SELECT tree FROM snapshots)`)
	check(t, err)
	const chunks = `SELECT count(*) FROM chunks`
	if _, err := s.Collect(Limits{}); !IsDamage(err) || count(t, s, chunks) != 3 {
		t.Errorf("gc left %d chunks of 3, with the error %v", count(t, s, chunks), err)
	}
	if check(t, s.Remove(id)); count(t, s, chunks) != 0 {
		t.Error("the damaged run's chunks have outlived it")
	}
}

func TestAValueOfTheWrongTypeIsDamage(t *testing.T) {
	if err := openIn(t, t.TempDir()).db.QueryRow(`SELECT NULL`).Scan(new(int)); !IsDamage(err) {
		t.Errorf("got %v", err)
	}
}

func TestFilesAreLostWithTheIndexOfSums(t *testing.T) {
	s := openIn(t, t.TempDir())
	files, calls := recordParts(t, s), newTalk(1, 2).mustRecord(t, s)
	page := count(t, s, `SELECT rootpage FROM sqlite_schema WHERE tbl_name = 'chunks' AND type = 'index'`)
	size := count(t, s, `PRAGMA page_size`)
	check(t, s.Close())
	content, err := os.ReadFile(s.path(databaseFile))
	check(t, err)
	clear(content[(page-1)*size:][:size])
	check(t, os.WriteFile(s.path(databaseFile), content, 0o600))

	found := verify(t, openIn(t, s.dir))
	if want := []Damage{{files, []int{}, []string{"files"}}}; !reflect.DeepEqual(found.Damaged, want) || !slices.Equal(found.Whole, []string{calls}) {
		t.Errorf("got %+v", found)
	}
}

func TestAFileThatHasLostItsEndIsReadAsFarAsItGoes(t *testing.T) {
	s := openIn(t, t.TempDir())
	early := newTalk(1, 2)
	id := early.mustRecord(t, s)
	newTalk(2, 40).mustRecord(t, s)
	check(t, s.Close())
	check(t, os.Truncate(s.path(databaseFile), s.fileSize(databaseFile)-8<<10))

	s = openIn(t, s.dir)
	early.wantWhole(t, s, id)
	if found := verify(t, s); len(found.Faults) == 0 || len(found.Damaged) != 1 || !slices.Equal(found.Whole, []string{id}) {
		t.Errorf("got %+v", found)
	}
	if _, err := early.record(s); !IsDamage(err) {
		t.Errorf("a new run got %v", err)
	}
}
