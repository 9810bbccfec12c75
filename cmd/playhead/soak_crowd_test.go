//go:build linux && full

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/view"
)

func TestSoakCrowd(t *testing.T) {
	if !testkit.Isolate(t) {
		return
	}
	s := newSoak(t)
	runs, calls := scaled(32), scaled(100)
	s.record(talk{name: "first", topic: "first", calls: 1})

	// Each run waits at its middle call for the rest, so all are live at once.
	var arrived atomic.Int64
	together := make(chan struct{})
	s.beforeAnswer = func(r *http.Request, n int) {
		if r.Header.Get("Talk") == "" || n != calls/2 {
			return
		}
		if arrived.Add(1) == int64(runs) {
			close(together)
		}
		select {
		case <-together:
			s.count(1, "runs recording at once")
		case <-r.Context().Done():
		}
	}

	d := startDashboard(t, s.Project, "--no-open")
	busy, rest := context.WithCancel(t.Context())
	var bystanders, crowd sync.WaitGroup
	bystanders.Go(func() {
		for busy.Err() == nil && !t.Failed() {
			s.browse(d)
		}
	})
	bystanders.Go(func() {
		for i := 0; busy.Err() == nil && !t.Failed(); i++ {
			var collected struct{ Removed []string }
			_ = json.Unmarshal([]byte(s.wantSuccess(s.Command("gc", "--older-than", "0s", "--json")).Stdout), &collected)
			s.count(1, "gcs beside them")
			s.count(len(collected.Removed), "runs that those deleted")
			s.record(talk{topic: fmt.Sprint("chaff", i), calls: 2})
		}
	})
	for i := range runs {
		crowd.Go(func() {
			// The second says what the first did, and so takes up the chunks that gc is deleting.
			topic := fmt.Sprint("topic", i)
			s.record(talk{topic: topic, calls: calls / 4})
			s.record(talk{name: topic, topic: topic, calls: calls, sandboxed: i%2 == 1})
		})
	}
	crowd.Wait()
	rest()
	bystanders.Wait()
	d.stop()
	s.wantNothingLostOrLeft()
}

// browse reads the list, and then the pages of one run in it.
func (s *soak) browse(d *dashboard) {
	read := func(path string, mayBeGone bool) string {
		status, answer := d.ask("GET /api"+path, "")
		if s.count(1, "pages that the dashboard served"); status != http.StatusOK && (status != http.StatusNotFound || !mayBeGone) {
			s.t.Errorf("%s got %d %.500s", path, status, answer)
		}
		return answer
	}
	read("/fragments/", false)
	read("/fragments/search?q=compressing", false)
	var runs []view.Run
	if err := json.Unmarshal([]byte(read("/runs", false)), &runs); err != nil || len(runs) == 0 {
		s.t.Errorf("the dashboard lists no runs: %v", err)
		return
	}
	run := runs[rand.IntN(len(runs))]
	pages := []string{"", "/timeline", "/output", "/files", "/changed"}
	if run.CallCount > 0 {
		call := fmt.Sprint("/calls/", 1+rand.IntN(run.CallCount))
		pages = append(pages, call+"/step", call+"/request", call+"/files")
	}
	read("/runs/"+run.ID, run.Name == "")
	for _, page := range pages {
		read("/fragments/runs/"+run.ID+page, run.Name == "")
	}
}
