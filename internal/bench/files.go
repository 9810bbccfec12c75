package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func (b *bench) measureFiles(ctx context.Context) (rows []row, err error) {
	for _, size := range []int{b.scaled(5000), b.scaled(50_000)} {
		dir, err := os.MkdirTemp(b.scratch, "project")
		if err != nil {
			return nil, err
		}
		paths, err := plantTree(dir, size)
		if err != nil {
			return nil, err
		}
		first := row{what: fmt.Sprintf("The first snapshot, %d files", size), against: "git add -A", unit: "ms", target: 0.5}
		if first.ours, first.base, err = b.timeFirstSnapshot(ctx, dir); err != nil {
			return nil, err
		}
		step := row{what: "  a step's snapshot", against: "git status", unit: "ms", target: 1}
		if step.ours, step.base, err = b.timeSteps(ctx, dir, paths); err != nil {
			return nil, err
		}
		if err := os.RemoveAll(dir); err != nil {
			return nil, err
		}
		rows = append(rows, first, step)
	}
	return rows, nil
}

// plantTree writes a project of source files, 0.5 to 8 kB each and 25 to a folder.
func plantTree(dir string, size int) (paths []string, err error) {
	text := newWriter(1)
	for i := range size {
		path := filepath.Join(dir, fmt.Sprintf("area%d/package%d/%s%d.go", i/500, i/25, text.word(), i))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(text.code(500+text.random.IntN(7500))), 0o644); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("node_modules/\n*.log\n/build\n.playhead/\n"), 0o644)
}

// timeFirstSnapshot times a whole recording of `true` into a new store, and so counts the last snapshot too.
func (b *bench) timeFirstSnapshot(ctx context.Context, dir string) (ours, git float64, err error) {
	var recordings, additions []time.Duration
	for range min(b.repetitions, 3) {
		if _, err := timed(b.command(ctx, dir, "sh", "-ec", "rm -rf .git .playhead; git init -q; sync")); err != nil {
			return 0, 0, err
		}
		recording, err := timed(b.command(ctx, dir, b.playhead, "record", "--", "true"))
		if err != nil {
			return 0, 0, err
		}
		addition, err := timed(b.command(ctx, dir, "git", "add", "-A"))
		if err != nil {
			return 0, 0, err
		}
		recordings, additions = append(recordings, recording), append(additions, addition)
	}
	return milliseconds(median(recordings)), milliseconds(median(additions)), nil
}

// timeSteps edits a file, and times a whole call to a provider that answers at
// once, since the answer waits for the snapshot.
func (b *bench) timeSteps(ctx context.Context, dir string, paths []string) (ours, git float64, err error) {
	// git reads again each file that is no older than its index, so it gets a newer one.
	const commit = "sleep 1; git -c user.name=bench -c user.email=bench@example.com -c gc.auto=0 -c maintenance.auto=false commit -qm all; git status; sync"
	if _, err := timed(b.command(ctx, dir, "sh", "-ec", commit)); err != nil {
		return 0, 0, err
	}
	address, end, err := b.recordIdle(ctx, dir)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, end()) }()
	var calls, statuses []time.Duration
	text := newWriter(2)
	for range 5 * b.repetitions {
		if err := os.WriteFile(paths[text.random.IntN(len(paths))], []byte(text.code(4000)), 0o644); err != nil {
			return 0, 0, err
		}
		call, err := timeCall(ctx, address, text.prose(100))
		if err != nil {
			return 0, 0, err
		}
		status, err := timed(b.command(ctx, dir, "git", "status", "--porcelain"))
		if err != nil {
			return 0, 0, err
		}
		calls, statuses = append(calls, call), append(statuses, status)
	}
	return milliseconds(median(calls)), milliseconds(median(statuses)), nil
}

// recordIdle records an agent that only gives its base URL away, and waits for end.
func (b *bench) recordIdle(ctx context.Context, dir string) (address string, end func() error, err error) {
	upstream, stop, err := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, `{"type":"message","model":%q,"content":[{"type":"text","text":"Go on."}],"stop_reason":"end_turn"}`, model)
	}))
	if err != nil {
		return "", nil, err
	}
	cmd := b.command(ctx, dir, b.playhead, "record", "--", "sh", "-c", "echo $"+baseURLVar+"; cat")
	cmd.Env = append(cmd.Env, baseURLVar+"="+upstream, "ANTHROPIC_API_KEY="+fakeKey)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		stop()
		return "", nil, err
	}
	end = func() error {
		defer stop()
		return errors.Join(stdin.Close(), cmd.Wait())
	}
	if address, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		return "", nil, errors.Join(err, end())
	}
	return strings.TrimSpace(address), end, nil
}

func timeCall(ctx context.Context, address, prompt string) (time.Duration, error) {
	body := fmt.Sprintf(`{"model":%q,"messages":[{"role":"user","content":%q}]}`, model, prompt)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+"/v1/messages", strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
		return 0, errors.Join(err, fmt.Errorf("the call got %s", response.Status))
	}
	return time.Since(start), nil
}
