package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// measureTerminals compares the dashboard's terminals with ttyd's, where that is on PATH.
func (b *bench) measureTerminals(ctx context.Context) ([]row, error) {
	// The target of 0.9 times ttyd's speed is stated as a time, like all others.
	rows := []row{
		{what: "A terminal's output, for each MB", against: "ttyd", unit: "ms", target: 1.11},
		{what: "A key's echo", against: "ttyd", unit: "µs", target: 1.25},
	}
	dir := filepath.Join(b.scratch, "terminals")
	const line = "2026-01-02T15:04:05Z INFO  compiled internal/some/package/file.go in 0.25s (cached)\n"
	flood := strings.Repeat(line, b.scaled(400_000))
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "flood"), []byte(flood), 0o600)); err != nil {
		return nil, err
	}
	viewer, err := b.build(ctx, "internal/bench/viewer")
	if err != nil {
		return nil, err
	}
	link, stop, err := serveShell(b.command(ctx, dir, b.playhead, "dashboard", "--no-open"), `(http://\S+)`)
	if err != nil {
		return nil, err
	}
	defer stop() // its terminals end when the scratch folder goes
	links := []string{link}
	if port, stop, err := serveShell(b.command(ctx, dir, "ttyd", "-W", "-i", "127.0.0.1", "-p", "0", "sh"), `on port: (\d+)`); err != nil {
		fmt.Fprintln(os.Stderr, "bench: the terminals' rows need ttyd:", err)
	} else {
		defer stop()
		links = append(links, "http://127.0.0.1:"+port)
	}

	var outputs, echoes [2][]float64
	for range b.repetitions {
		cmd := b.command(ctx, dir, viewer)
		cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(links, "\n")), os.Stderr
		printed, err := cmd.Output()
		figures := strings.NewReader(string(printed))
		for i := range links {
			var perByte, echo float64
			if _, bad := fmt.Fscan(figures, &perByte, &echo); bad != nil {
				return nil, errors.Join(err, bad)
			}
			outputs[i], echoes[i] = append(outputs[i], perByte), append(echoes[i], echo/1e3)
		}
	}
	if len(links) == 2 {
		rows[0].ours, rows[0].base = median(outputs[0]), median(outputs[1])
		rows[1].ours, rows[1].base = median(echoes[0]), median(echoes[1])
	}
	return rows, nil
}

// serveShell starts a server, and returns what the pattern's group finds in its output.
func serveShell(cmd *exec.Cmd, pattern string) (found string, stop func(), err error) {
	output, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	cmd.Stderr, cmd.Env = cmd.Stdout, append(cmd.Env, "SHELL=/bin/sh")
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if groups := regexp.MustCompile(pattern).FindStringSubmatch(lines.Text()); groups != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return groups[1], stop, nil
		}
	}
	return "", nil, fmt.Errorf("%s did not start: %w", cmd, cmd.Wait())
}
