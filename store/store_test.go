package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openIn(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// A talk is a conversation that grows by a turn with each call.
type talk []string

func newTalk(seed uint64, turns int) talk {
	r := rand.New(rand.NewPCG(seed, 0))
	words := strings.Fields("the test fails because err is nil when func returns a value of this type")
	conversation := make(talk, turns)
	for i := range conversation {
		var text strings.Builder
		for range 400 {
			text.WriteString(words[r.IntN(len(words))] + " ")
		}
		conversation[i] = `{"content":"` + text.String() + `"}`
	}
	return conversation
}

func (c talk) request(n int) []byte {
	history := strings.Join(c[:n], ",")
	return []byte(`{"messages":[` + strings.TrimSuffix(history, "}") + `,"cache_control":{"type":"ephemeral"}}]}`)
}

func (c talk) response(n int) []byte { return []byte("data: " + c[n-1]) }

func (c talk) record(s *Store) (string, error) {
	run := trace.Run{Kind: trace.Record, Started: time.Now()}
	w, err := s.Begin(&run)
	if err != nil {
		return "", err
	}
	splitter := chunk.NewSplitter(func(b []byte) []byte { return b })
	for n := 1; n <= len(c) && err == nil; n++ {
		err = w.AddCall(trace.Call{N: n, Follows: n - 1}, chunk.Request{Body: splitter.Split(c.request(n))}, chunk.Response{Body: c.response(n)})
	}
	return run.ID, errors.Join(err, w.Close())
}

func (c talk) mustRecord(t *testing.T, s *Store) string {
	t.Helper()
	id, err := c.record(s)
	check(t, err)
	return id
}

func (c talk) wantWhole(t *testing.T, s *Store, id string) {
	t.Helper()
	r, err := s.Read(id)
	check(t, err)
	defer r.Close()
	for n := 1; n <= len(c); n++ {
		request, err := r.Request(n)
		check(t, err)
		response, err := r.Response(n)
		check(t, err)
		if !bytes.Equal(request.Body.Bytes(), c.request(n)) || !bytes.Equal(response.Body, c.response(n)) {
			t.Fatalf("call %d has other bytes than it was given", n)
		}
	}
}

func count(t *testing.T, s *Store, query string) (n int) {
	t.Helper()
	check(t, s.db.QueryRow(query).Scan(&n))
	return n
}

func TestEveryFieldComesBack(t *testing.T) {
	s := openIn(t, t.TempDir())
	run := trace.Run{
		Name: "n", Kind: trace.Replay, Parent: talk{}.mustRecord(t, s), Command: []string{"a", "b c"}, Title: "t",
		Agent: trace.Agent{Name: "a", Path: "/a", Version: "1"}, Wiring: trace.Wiring{Keys: []string{"K"}, Proxied: []string{"p"}},
		Workspace: "/w", Home: "/h", StartCommit: "c1", Started: time.UnixMicro(5),
	}
	w, err := s.Begin(&run)
	check(t, err)
	call := trace.Call{
		N: 2, Kind: trace.ModelCall, Role: trace.Side, Follows: 1, OldTurns: 3, Provider: "p", Model: "m", Origin: "o", Method: "PUT", Path: "/p",
		Status: 201, Stream: true, Ending: trace.Broken, Started: time.Second, FirstByte: time.Millisecond, Duration: time.Minute,
		Source: trace.Recorded, Match: trace.Drift, Matched: 4, Cost: new(0.5),
		Usage: trace.Usage{Input: new(int64(9)), Output: new(int64(0)), CacheWrites: 5, LongCacheWrites: 6, Reasoning: 7, WebSearches: 8},
	}
	request := chunk.Request{Header: http.Header{"A": {"1", "", "x: y"}}, Body: chunk.Body{Outline: chunk.Of([]byte{}), Lists: []chunk.List{}}}
	response := chunk.Response{Header: http.Header{"B": {"\xff"}}, Body: bytes.Repeat([]byte("ab"), 3*sliceSize)}
	output := []trace.Output{
		{At: time.Second, Stream: trace.Resize, Data: []byte("1x2")},
		{At: time.Minute, Stream: trace.Stdout, Data: make([]byte, sliceSize)},
		{At: time.Hour, Stream: trace.Stderr, Data: []byte("\xff")},
	}
	run.Status, run.Ended, run.ExitCode, run.EndCommit = trace.Finished, time.UnixMicro(6), new(3), "c2"
	run.Verdict, run.Findings, run.Problem, run.Hosts = trace.Drifted, []string{"f"}, "p", []trace.Host{{Address: "h:1", Connections: 2, Blocked: true}}
	run.Totals.Add(call)
	check(t, errors.Join(w.AddCall(call, request, response), w.AddOutput(output), w.Update(run), w.Close()))

	gotRun, err := s.Find(run.ID[:10])
	check(t, err)
	calls, err := s.Calls(run.ID)
	check(t, err)
	r, err := s.Read(run.ID)
	check(t, err)
	defer r.Close()
	gotRequest, err := r.Request(2)
	check(t, err)
	gotResponse, err := r.Response(2)
	check(t, err)
	var gotOutput []trace.Output
	check(t, r.Output(func(event trace.Output) error { gotOutput = append(gotOutput, event); return nil }))
	for _, pair := range [][2]any{
		{gotRun, run}, {calls, []trace.Call{call}}, {gotRequest.Header, request.Header}, {gotRequest.Body.Bytes(), []byte{}}, {gotResponse, response}, {gotOutput, output},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("got  %.400s\nwant %.400s", fmt.Sprintf("%+v", pair[0]), fmt.Sprintf("%+v", pair[1]))
		}
	}
}

func TestAHistoryIsStoredOnceHoweverOftenItIsSent(t *testing.T) {
	s := openIn(t, t.TempDir())
	conversation := newTalk(1, 5*groupSize)
	conversation.wantWhole(t, s, conversation.mustRecord(t, s))
	chunks := count(t, s, `SELECT count(*) FROM chunks`)
	if most := 2*len(conversation) + 10; chunks > most {
		t.Errorf("there are %d chunks, want at most %d", chunks, most)
	}
	if longest := count(t, s, `SELECT max(length(manifest)) FROM calls`); longest > 2*groupSize {
		t.Errorf("a manifest has %d bytes", longest)
	}
	conversation.wantWhole(t, s, conversation.mustRecord(t, s))
	if again := count(t, s, `SELECT count(*) FROM chunks`); again != chunks {
		t.Errorf("the same run again took the chunks from %d to %d", chunks, again)
	}
}

func TestALargeBodyMayShareASliceWithAnEarlierAnswer(t *testing.T) {
	s := openIn(t, t.TempDir())
	file := strings.Repeat(newTalk(4, 1)[0], 1000)
	files := talk{newTalk(5, 1)[0] + file[:primerSize], file[:sliceSize-len("data: ")], file}
	run := trace.Run{}
	w, err := s.Begin(&run)
	check(t, err)
	for n := 1; n <= len(files); n++ {
		check(t, w.AddCall(trace.Call{N: n}, chunk.Request{Body: chunk.Body{Outline: chunk.Of(nil)}}, chunk.Response{Body: files.response(n)}))
	}
	check(t, w.Close())
	r, err := s.Read(run.ID)
	check(t, err)
	defer r.Close()
	if got, err := r.Response(3); err != nil || !bytes.Equal(got.Body, files.response(3)) {
		t.Errorf("got %d bytes, %v", len(got.Body), err)
	}
}

func TestRemovingARunKeepsWhatOthersShareAndNothingElse(t *testing.T) {
	s, alone := openIn(t, t.TempDir()), openIn(t, t.TempDir())
	first := newTalk(1, 100)
	id := first.mustRecord(t, s)
	second := first[60:] // compressed against turns that only the first run has
	secondID := second.mustRecord(t, s)
	if count(t, s, fmt.Sprintf(`SELECT count(*) FROM chunks WHERE form = %d`, primed)) < 100 {
		t.Fatal("the first run used no primer")
	}
	check(t, s.Remove(id))
	second.wantWhole(t, s, secondID)
	second.mustRecord(t, alone)
	const query = `SELECT count(*) FROM chunks`
	if got, want := count(t, s, query), count(t, alone, query); got != want {
		t.Errorf("%d chunks are left, and the run alone has %d", got, want)
	}
	check(t, s.Remove(secondID))
	if left := count(t, s, query) + count(t, s, `SELECT count(*) FROM calls`) + count(t, s, `PRAGMA freelist_count`); left > 0 {
		t.Errorf("%d chunks, calls and free pages are left", left)
	}
}

// A run may take up the very chunks that a removal is about to delete.
func TestRunsRecordWhileOthersAreRemoved(t *testing.T) {
	dir := t.TempDir()
	conversation := newTalk(2, 70)
	var stores sync.WaitGroup
	for i := range 3 {
		stores.Go(func() {
			t.Run("store", func(t *testing.T) {
				s := openIn(t, dir)
				for range 4 {
					id := conversation[i*10:].mustRecord(t, s)
					conversation[i*10:].wantWhole(t, s, id)
					check(t, s.Remove(id))
				}
			})
		})
	}
	stores.Wait()
}

func TestDamageIsReportedAndNeverServed(t *testing.T) {
	for _, damage := range []string{
		`UPDATE chunks SET data = x'00' WHERE form = 0`,
		`UPDATE chunks SET data = substr(data, 1, 20) WHERE form = 1`,
		`UPDATE chunks SET form = 2`,
		`DELETE FROM chunks WHERE id = 1`,
		`UPDATE calls SET manifest = substr(manifest, 1, length(manifest) - 2)`,
		`UPDATE calls SET manifest = x'ffffffffffffffff7f'`,
	} {
		s := openIn(t, t.TempDir())
		r, err := s.Read(newTalk(3, 1).mustRecord(t, s))
		check(t, err)
		_, err = s.db.Exec(damage)
		check(t, err)
		if _, err := r.Request(1); !errors.Is(err, errDamaged) {
			t.Errorf("after %s, got %v", damage, err)
		}
		r.Close()
	}
}

func TestAnAmbiguousPrefixNamesItsRuns(t *testing.T) {
	s := openIn(t, t.TempDir())
	seen := map[byte]string{}
	for {
		id := talk{}.mustRecord(t, s)
		if other, taken := seen[id[0]]; taken {
			if _, err := s.Find(id[:1]); err == nil || !strings.Contains(err.Error(), id) || !strings.Contains(err.Error(), other) {
				t.Errorf("got %v", err)
			}
			return
		}
		seen[id[0]] = id
	}
}

func TestWatchSeesWritesAndADeath(t *testing.T) {
	dir := t.TempDir()
	watcher := openIn(t, dir)
	changed := watcher.Watch(t.Context())
	await := func(want trace.Status) {
		for range changed {
			if run, err := watcher.Find("last"); err == nil && run.Status == want {
				return
			}
		}
		t.Fatal("the watch ended")
	}
	w, err := openIn(t, dir).Begin(&trace.Run{})
	check(t, err)
	await(trace.Running)
	check(t, w.lock.Close())
	await(trace.Interrupted)
}

func TestAWriteGivesUpOnlyOnAStoreInWhichNothingMoves(t *testing.T) {
	s := openIn(t, t.TempDir())
	s.db.SetMaxOpenConns(1)
	_, err := s.db.Exec(`PRAGMA busy_timeout = 1`)
	check(t, err)
	holder, err := openIn(t, s.dir).awaitTurn()
	check(t, err)
	write := func(lastChange time.Duration) error {
		check(t, os.Chtimes(s.path(databaseFile+"-wal"), time.Time{}, time.Now().Add(lastChange)))
		return s.write(func(*sql.Tx) error { return nil })
	}
	if write(-time.Hour) == nil {
		t.Error("two writers had the store")
	}
	time.AfterFunc(50*time.Millisecond, func() { _ = holder.Rollback() })
	check(t, write(time.Hour))
}
