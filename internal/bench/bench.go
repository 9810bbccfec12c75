package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const module = "github.com/playhead/playhead"

type bench struct {
	repetitions, turns int
	long               bool
	playhead           string

	self, bare, scratch string
}

// results is everything that a benchmark measured.
type results struct {
	single, paced, parallel, long trial
	version, bare                 []time.Duration
	sandbox                       sandboxStarts
}

func (b *bench) run(ctx context.Context) ([]row, error) {
	var err error
	if b.scratch, err = os.MkdirTemp("", "playhead-bench-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.prepare(ctx); err != nil {
		return nil, err
	}

	var r results
	type entry struct {
		trial         *trial
		work          workload
		replay, weigh bool
	}
	plan := []entry{
		{trial: &r.single, work: workload{turns: b.turns, parallel: 1}, replay: true, weigh: true},
		// A paced answer takes half a second, so there are few of them.
		{trial: &r.paced, work: workload{turns: max(1, b.turns/20), parallel: 1, pace: 2 * time.Millisecond}},
		{trial: &r.parallel, work: workload{turns: b.turns, parallel: 8}},
	}
	if b.long {
		plan = append(plan, entry{trial: &r.long, work: workload{turns: 10 * b.turns, parallel: 1}, weigh: true})
	}
	for _, e := range plan {
		if e.weigh {
			if err := b.weigh(ctx, e.trial, e.work); err != nil {
				return nil, err
			}
		}
	}
	// Going round, rather than finishing one command first, spreads the
	// machine's moods over all of them.
	for n := range b.repetitions {
		fmt.Fprintf(os.Stderr, "repetition %d of %d\n", n+1, b.repetitions)
		for _, e := range plan {
			if err := b.repeat(ctx, e.trial, e.work, e.replay); err != nil {
				return nil, err
			}
		}
		if err := b.timeStarts(ctx, &r); err != nil {
			return nil, err
		}
		if err := b.timeSandbox(ctx, &r.sandbox); err != nil {
			return nil, err
		}
	}
	return r.rows(), nil
}

func (b *bench) prepare(ctx context.Context) (err error) {
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.bare, err = b.build(ctx, "internal/bench/bare"); err != nil {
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

func (b *bench) timeStarts(ctx context.Context, r *results) error {
	once := func(times *[]time.Duration, program string, args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		start := time.Now()
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", cmd, err)
		}
		*times = append(*times, time.Since(start))
		return nil
	}
	for range 30 {
		if err := once(&r.bare, b.bare); err != nil {
			return err
		}
		if err := once(&r.version, b.playhead, "version"); err != nil {
			return err
		}
	}
	return nil
}
