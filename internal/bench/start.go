package main

import (
	"context"
	"fmt"
	"os"
)

func (b *bench) measureStart(ctx context.Context) ([]row, error) {
	bare, err := b.build(ctx, "internal/bench/bare")
	if err != nil {
		return nil, err
	}
	times, err := b.timeByTurns(ctx, 30*b.repetitions, []string{b.playhead, "version"}, []string{bare})
	if err != nil {
		return nil, err
	}
	return []row{{"playhead version", "a bare Go binary", times[0], times[1], "ms", 2.5}}, nil
}

// measureSandbox measures nothing on a machine where either sandbox cannot be had.
func (b *bench) measureSandbox(ctx context.Context) ([]row, error) {
	r := row{what: "What --sandbox adds to a start", against: "bwrap --unshare-all true", unit: "ms", target: 2.5}
	times, err := b.timeByTurns(ctx, 10*b.repetitions,
		[]string{b.playhead, "record", "--sandbox", "--", "true"},
		[]string{b.playhead, "record", "--", "true"},
		[]string{"bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"})
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench: the sandbox's row needs", err)
	} else {
		r.ours, r.base = times[0]-times[1], times[2]
	}
	return []row{r}, nil
}

// timeByTurns returns each command's median in milliseconds, in an empty project.
func (b *bench) timeByTurns(ctx context.Context, rounds int, commands ...[]string) ([]float64, error) {
	dir, err := os.MkdirTemp(b.scratch, "project")
	if err != nil {
		return nil, err
	}
	times := make([][]float64, len(commands))
	for range rounds + 1 {
		for i, command := range commands {
			took, err := timed(b.command(ctx, dir, command...))
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], milliseconds(took))
		}
	}
	medians := make([]float64, len(commands))
	for i := range commands {
		medians[i] = median(times[i][1:]) // the first round makes the store
	}
	return medians, nil
}
