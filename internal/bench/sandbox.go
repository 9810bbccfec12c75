package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// sandboxStarts holds the times of three ways to run `true`.
type sandboxStarts struct {
	plain, sandboxed, bubblewrap []time.Duration
}

// timeSandbox measures nothing on a machine where either sandbox cannot be had.
func (b *bench) timeSandbox(ctx context.Context, s *sandboxStarts) error {
	dir, home := filepath.Join(b.scratch, "sandbox-project"), filepath.Join(b.scratch, "sandbox-home")
	for _, folder := range []string{dir, home} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
	}
	commands := []struct {
		times *[]time.Duration
		args  []string
	}{
		{&s.bubblewrap, []string{"bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"}},
		{&s.sandboxed, []string{b.playhead, "record", "--sandbox", "--", "true"}},
		{&s.plain, []string{b.playhead, "record", "--", "true"}},
	}
	for round := range 11 {
		for _, command := range commands {
			cmd := exec.CommandContext(ctx, command.args[0], command.args[1:]...)
			cmd.Dir = dir
			cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "PLAYHEAD_DIR=" + filepath.Join(dir, ".playhead")}
			start := time.Now()
			out, err := cmd.CombinedOutput()
			switch {
			case err != nil && round == 0:
				fmt.Fprintf(os.Stderr, "bench: the sandbox's row needs %s: %v\n%s", cmd, err, out)
				return nil
			case err != nil:
				return fmt.Errorf("%s: %w\n%s", cmd, err, out)
			case round > 0: // the first makes the store
				*command.times = append(*command.times, time.Since(start))
			}
		}
	}
	return nil
}

func (s sandboxStarts) row() row {
	r := row{what: "What --sandbox adds to a start", against: "bwrap --unshare-all true", unit: "ms", target: 2.5}
	if s.plain != nil {
		r.ours, r.base = milliseconds(median(s.sandboxed)-median(s.plain)), milliseconds(median(s.bubblewrap))
	}
	return r
}
