package store

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// One catalog lives through runs that begin, end, die and are deleted, and must
// always agree with a plain reading of the store.
func TestCatalogKeepsUpWithTheStore(t *testing.T) {
	s, random := openIn(t, t.TempDir()), rand.New(rand.NewPCG(3, 4))
	catalog := s.Catalog()
	type liveRun struct {
		trace.Run
		writer *Writer
	}
	var live []liveRun
	for step := range 200 {
		all, err := s.Runs(0)
		check(t, err)
		switch dice := random.IntN(10); {
		case dice < 4 || len(all) == 0:
			run := trace.Run{Kind: trace.Record, Started: time.Now(), Command: []string{"/bin/agent", fmt.Sprint("Job", step%3)}}
			if dice == 0 {
				run.Kind = trace.Saved
			} else if dice == 1 && len(all) > 0 {
				run.Kind, run.Parent = trace.Fork, all[random.IntN(len(all))].ID
			}
			w, err := s.Begin(&run)
			check(t, err)
			live = append(live, liveRun{run, w})
		case dice < 8 && len(live) > 0:
			run := live[0]
			if live = live[1:]; dice > 4 {
				run.Status, run.ExitCode = trace.Finished, new(dice%2)
				check(t, run.writer.Update(run.Run))
			}
			check(t, run.writer.Close())
		default:
			_ = s.Remove(all[random.IntN(min(3, len(all)))].ID) // refused for a live run
		}
		if random.IntN(2) == 0 {
			wantCatalog(t, s, catalog)
			wantSameFirstPage(t, s, catalog)
		}
	}
	for _, run := range live {
		check(t, run.writer.Close())
	}
}

func wantCatalog(t *testing.T, s *Store, catalog *Catalog) {
	t.Helper()
	all, err := s.Runs(0)
	check(t, err)
	for filter, fits := range map[Filter]func(trace.Run) bool{
		{}:                                   func(trace.Run) bool { return true },
		{Text: "job1 AGENT", Agent: "agent"}: func(r trace.Run) bool { return strings.HasSuffix(r.Command[1], "1") },
		{Outcome: "interrupted"}:             func(r trace.Run) bool { return r.Status == trace.Interrupted },
		{Outcome: "failed", Kind: "record"}:  func(r trace.Run) bool { return r.Kind == trace.Record && r.ExitCode != nil && *r.ExitCode == 1 },
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(r trace.Run) bool { return !fits(r) })
		var got []trace.Run
		for more := true; more; more = filter.Before != 0 {
			page, err := catalog.List(filter, 7)
			check(t, err)
			if page.Matched != len(want) {
				t.Fatalf("%+v counts %d runs, want %d", filter, page.Matched, len(want))
			}
			for _, run := range page.Runs {
				children, err := s.Children(run.ID)
				check(t, err)
				if page.Children[run.ID] != len(children) || page.Parents[run.Parent].ID != run.Parent {
					t.Fatalf("run %s has the wrong family: %+v", run.ID, page)
				}
			}
			got, filter.Before = append(got, page.Runs...), page.Next
		}
		if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v lists\n%+v\nwant\n%+v", filter, got, want)
		}
	}
}

func wantSameFirstPage(t *testing.T, s *Store, catalog *Catalog) {
	t.Helper()
	want, err := catalog.Newest(3)
	check(t, err)
	unread := s.Catalog()
	got, err := unread.Newest(3)
	check(t, err)
	if !reflect.DeepEqual(got, want) || len(unread.entries) > 0 {
		t.Fatalf("having read %d runs, the first page is\n%+v\nwant\n%+v", len(unread.entries), got, want)
	}
}

func TestCatalogReadsNoRunAgainAfterADeletion(t *testing.T) {
	s := openIn(t, t.TempDir())
	add := func(id string) {
		w, err := s.BeginCopy(trace.Run{ID: id, Kind: trace.Record, Started: time.Now(), Command: []string{"agent", "Job"}})
		check(t, err)
		check(t, w.Close())
	}
	catalog := s.Catalog()
	for _, id := range []string{"a", "b", "c", "d"} {
		add(id)
	}
	wantCatalog(t, s, catalog)
	first := catalog.entries[0].run

	// The newest comes back with its id and its number, after a run that is new.
	check(t, s.Remove("b", "c", "d"))
	for _, id := range []string{"e", "f", "d"} {
		add(id)
	}
	check(t, s.Remove("e"))
	wantCatalog(t, s, catalog)
	if catalog.entries[0].run != first {
		t.Error("the run that stayed was read again")
	}
}
