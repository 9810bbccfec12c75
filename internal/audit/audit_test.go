package audit

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func all(Entry) bool { return true }

func TestLogIsBoundedAndKeepsTheNewestInOrder(t *testing.T) {
	log := In(t.TempDir())
	const count = 600
	for i := range count {
		if err := log.Add(Entry{Source: "test", Run: strconv.Itoa(i), Project: strings.Repeat("p", 16<<10), Detail: strings.Repeat("é", 9000)}); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{log.newer(), log.older()} {
		if info, err := os.Stat(path); err != nil || info.Size() > fileLimit || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	entries, err := log.Read(0, all)
	if err != nil || len(entries) < 200 || len(entries) == count {
		t.Fatalf("%d entries, %v", len(entries), err)
	}
	for i, e := range entries {
		if e.Run != strconv.Itoa(count-1-i) || len(e.Detail) > fieldLimit+len("…") {
			t.Fatalf("entry %d is run %s, with %d bytes of detail", i, e.Run, len(e.Detail))
		}
	}
}

func TestATornLineSpoilsNoOtherEntry(t *testing.T) {
	log := In(t.TempDir())
	if err := os.WriteFile(log.newer(), []byte(`{"source":"test"}`+"\n"+`{"source":"te`), 0o600); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if err := log.Add(Entry{Source: "test", Detail: "two\nlines"}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if entries, err := log.Read(0, all); err != nil || len(entries) != 21 {
		t.Errorf("%d entries, %v", len(entries), err)
	}
	if entries, _ := log.Read(3, all); len(entries) != 3 {
		t.Errorf("%d entries with a limit of 3", len(entries))
	}
}
