package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// measureRunList times the dashboard's list of runs in a large store and in a small
// one: by default of 10,000 runs and of 100.
func (b *bench) measureRunList(ctx context.Context) ([]row, error) {
	fill, err := b.build(ctx, "internal/bench/fill")
	if err != nil {
		return nil, err
	}
	sizes := [2]int{b.scaled(10_000), b.scaled(100)}
	var links [2]string
	var first [2]time.Duration
	for i, size := range sizes {
		dir := filepath.Join(b.scratch, "list-"+strconv.Itoa(i))
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, err
		}
		for _, args := range [][]string{
			{b.playhead, "record", "--", "true"},
			{fill, filepath.Join(dir, ".playhead"), strconv.Itoa(size - 1)},
		} {
			if _, err := timed(b.command(ctx, dir, args...)); err != nil {
				return nil, err
			}
		}
		var stop func()
		if links[i], stop, err = b.serveList(ctx, dir); err != nil {
			return nil, err
		}
		defer stop()
		if first[i], err = timeList(ctx, links[i], ""); err != nil {
			return nil, err
		}
	}

	against := fmt.Sprint(sizes[1], " runs")
	var rows []row
	for _, list := range []struct {
		what, query string
		target      float64
	}{
		{fmt.Sprintf("The run list, %d runs", sizes[0]), "", 2},
		{"  filtered by words that all of them have", "?text=flaky+mend", 0},
	} {
		var times [2][]time.Duration
		for n := range 40 * b.repetitions {
			took, err := timeList(ctx, links[n%2], list.query)
			if err != nil {
				return nil, err
			}
			times[n%2] = append(times[n%2], took)
		}
		rows = append(rows, row{list.what, against, milliseconds(median(times[0])), milliseconds(median(times[1])), "ms", list.target})
	}
	return append(rows, row{"  once, as the dashboard starts", against, milliseconds(first[0]), milliseconds(first[1]), "ms", 0}), nil
}

// serveList starts a dashboard, and returns its link.
func (b *bench) serveList(ctx context.Context, dir string) (link string, stop func(), err error) {
	cmd := b.command(ctx, dir, b.playhead, "dashboard", "--no-open")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}
	if link, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		stop()
		return "", nil, fmt.Errorf("%s printed no link: %w", cmd, err)
	}
	return strings.TrimSpace(link), stop, nil
}

func timeList(ctx context.Context, link, query string) (time.Duration, error) {
	origin, token, _ := strings.Cut(link, "/#token=")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+"/api/fragments/"+query, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	took := time.Since(start)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the run list: %s: %s", response.Status, page)
	}
	return took, err
}

// weighWithIndex has a project's runs indexed, and returns the size of its store.
func (b *bench) weighWithIndex(ctx context.Context, dir string) (int64, error) {
	if _, err := timed(b.command(ctx, dir, b.playhead, "search", "anything")); err != nil {
		return 0, err
	}
	return folderSize(filepath.Join(dir, ".playhead"))
}

func (t trial) indexRow() row {
	indexed := t.record.median(func(s sample) float64 { return float64(s.indexed) / 1e3 })
	return row{"  with the search index", "last request, zstd -19", indexed, float64(t.compressed) / 1e3, "kB", 6}
}
