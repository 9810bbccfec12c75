package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// measureRunPage times the page of a long run and of a short one, by default of
// 2,000 calls and of 20, and weighs the long one's export.
func (b *bench) measureRunPage(ctx context.Context) ([]row, error) {
	sizes := [2]int{b.scaled(2000), b.scaled(20)}
	against := fmt.Sprint(sizes[1], " calls")
	open := row{what: fmt.Sprintf("Opening a run of %d calls", sizes[0]), against: against, unit: "ms", target: 2}
	move := row{what: "  moving to a step", against: against, unit: "ms", target: 2}
	file := row{what: "  its exported page", against: "its store", unit: "kB"}
	var links []string
	for i, size := range sizes {
		dir, err := b.recordWork(ctx, size)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			if file.ours, file.base, err = b.weighExport(ctx, dir); err != nil {
				return nil, err
			}
		}
		link, stop, err := b.serveList(ctx, dir)
		if err != nil {
			return nil, err
		}
		defer stop()
		links = append(links, link)
	}
	if _, err := exec.LookPath("chromium"); err != nil {
		fmt.Fprintln(os.Stderr, "bench: the run page's times need Chromium:", err)
		return []row{open, move, file}, nil
	}
	browse, err := b.build(ctx, "internal/bench/browse")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, browse, strconv.Itoa(b.repetitions))
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(links, "\n")), os.Stderr
	out, err := cmd.Output()
	var times [2]struct{ Open, Move []float64 }
	if err == nil {
		err = json.Unmarshal(out, &times)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	open.ours, open.base = median(times[0].Open), median(times[1].Open)
	move.ours, move.base = median(times[0].Move), median(times[1].Move)
	return []row{open, move, file}, nil
}

// recordWork returns a new project that has one run of [runWorker].
func (b *bench) recordWork(ctx context.Context, calls int) (dir string, err error) {
	if dir, err = os.MkdirTemp(b.scratch, "project"); err != nil {
		return "", err
	}
	upstream, stop, err := serve(provider{})
	if err != nil {
		return "", err
	}
	defer stop()
	cmd := b.command(ctx, dir, b.playhead, "record", "--", b.self, "worker", strconv.Itoa(calls))
	cmd.Env = append(cmd.Env, baseURLVar+"="+upstream)
	_, err = timed(cmd)
	return dir, err
}

func (b *bench) weighExport(ctx context.Context, dir string) (page, store float64, err error) {
	file, err := b.command(ctx, dir, b.playhead, "export", "html", "last", "-o", "-").Output()
	if err != nil {
		return 0, 0, fmt.Errorf("export: %w", err)
	}
	size, err := folderSize(filepath.Join(dir, ".playhead"))
	return float64(len(file)) / 1e3, float64(size) / 1e3, err
}

// runWorker is an agent with something for each pane: it prints at every call, and
// rewrites a file at every fourth. Its tool's results are short, to record quickly.
func runWorker(count string) error {
	calls, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	client, text, t := &http.Client{Transport: newTransport()}, newWriter(2), talk{conversation: newConversation(0, 0)}
	for n := range calls {
		t.files = []string{strconv.Quote(text.code(500))}
		if err := t.turn(client); err != nil {
			return err
		}
		fmt.Printf("\x1b[1mStep %d\x1b[0m\n%s\n", n+1, text.code(1500))
		if n%4 == 0 {
			if err := os.WriteFile(fmt.Sprintf("file%d.go", n%40), []byte(text.code(800)), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}
