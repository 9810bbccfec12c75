package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	module       = "github.com/playhead/playhead"
	defaultTurns = 200
)

type bench struct {
	repetitions, turns int
	long               bool
	playhead           string

	self, scratch string
}

// A part is a group of rows that can be measured by itself.
type part struct {
	name    string
	measure func(*bench, context.Context) ([]row, error)
}

func parts() []part {
	return []part{
		{"calls", (*bench).measureCalls},
		{"start", (*bench).measureStart},
		{"sandbox", (*bench).measureSandbox},
		{"telemetry", (*bench).measureTelemetry},
		{"integrations", (*bench).measureIntegrations},
		{"files", (*bench).measureFiles},
		{"rewind", (*bench).measureRewind},
		{"list", (*bench).measureRunList},
		{"page", (*bench).measureRunPage},
		{"terminals", (*bench).measureTerminals},
	}
}

func (b *bench) run(ctx context.Context, chosen []part) (rows []row, err error) {
	if b.scratch, err = os.MkdirTemp("", "playhead-bench-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.prepare(ctx); err != nil {
		return nil, err
	}
	for _, p := range chosen {
		fmt.Fprintln(os.Stderr, "measuring", p.name)
		more, err := p.measure(b, ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

// scaled returns a size of the targets', made as much smaller as the turns have been.
func (b *bench) scaled(size int) int { return max(2, size*b.turns/defaultTurns) }

func (b *bench) prepare(ctx context.Context) (err error) {
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(b.scratch, "home"), 0o700); err != nil {
		return err
	}
	if b.playhead == "" {
		b.playhead, err = b.build(ctx, "cmd/playhead")
	} else {
		b.playhead, err = filepath.Abs(b.playhead)
	}
	return err
}

func (b *bench) build(ctx context.Context, pkg string) (string, error) {
	binary := filepath.Join(b.scratch, filepath.Base(pkg))
	cmd := exec.CommandContext(ctx, "go", "build", "-o", binary, module+"/"+pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", pkg, err, out)
	}
	return binary, nil
}

// command returns a program that runs in dir, with its own store there and none of the person's settings.
func (b *bench) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = []string{"HOME=" + filepath.Join(b.scratch, "home"), "PATH=" + os.Getenv("PATH"), "PLAYHEAD_DIR=" + filepath.Join(dir, ".playhead")}
	return cmd
}

// timed runs a command to its end.
func timed(cmd *exec.Cmd) (time.Duration, error) {
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return time.Since(start), nil
}
