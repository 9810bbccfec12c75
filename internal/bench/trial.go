package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// fakeKey is in the environment so that playhead has a secret to look for.
const fakeKey = "sk-ant-bench-0123456789abcdefghijklmnopqrstuvwxyz"

// A workload is what the agent and the provider are asked to do.
type workload struct {
	turns, parallel int
	pace            time.Duration
}

// A sample is one run of the agent. CPU and memory are its wrapper's alone.
type sample struct {
	report
	whole, cpu   time.Duration
	memory, disk int64
	indexed      int64 // the disk, once it has the search index
}

// A series holds the repetitions of one command.
type series []sample

// A trial holds one workload's series, which were run by turns.
type trial struct {
	floor, record, replay  series
	peerRecord, peerReplay series // mitmproxy's
	lastRequest            int64  // its size
	compressed             int64  // the same under zstd -19; 0 without zstd
}

// repeat adds one sample to each series of a trial.
func (b *bench) repeat(ctx context.Context, t *trial, work workload, withReplay bool) error {
	upstream, stop, err := serve(provider{pace: work.pace})
	if err != nil {
		return err
	}
	defer stop()
	dir, err := os.MkdirTemp(b.scratch, "project")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	env := []string{baseURLVar + "=" + upstream, "ANTHROPIC_API_KEY=" + fakeKey}

	floor, err := b.sample(ctx, dir, env, slices.Concat([]string{b.self, "floor"}, b.agent(work)))
	if err != nil {
		return err
	}
	record, err := b.sample(ctx, dir, env, slices.Concat([]string{b.playhead, "record", "--"}, b.agent(work)))
	if err != nil {
		return err
	}
	if record.Digest != floor.Digest {
		return fmt.Errorf("the recorded agent got other answers than through the floor, at %+v", work)
	}
	if record.disk, err = folderSize(filepath.Join(dir, ".playhead")); err != nil {
		return err
	}
	if withReplay {
		if record.indexed, err = b.weighWithIndex(ctx, dir); err != nil {
			return err
		}
	}
	t.floor, t.record = append(t.floor, floor), append(t.record, record)
	if !withReplay {
		return nil
	}
	if err := b.samplePeer(ctx, t, dir, upstream, work, floor.Digest); err != nil {
		return err
	}
	stop()
	replay, err := b.sample(ctx, dir, nil, []string{b.playhead, "replay", "--strict", "last"})
	if err != nil {
		return err
	}
	if replay.Digest != floor.Digest {
		return fmt.Errorf("the replayed agent got other answers than were recorded, at %+v", work)
	}
	t.replay = append(t.replay, replay)
	return nil
}

func (b *bench) agent(work workload) []string {
	return []string{b.self, "agent", "-turns", strconv.Itoa(work.turns), "-parallel", strconv.Itoa(work.parallel)}
}

func (b *bench) sample(ctx context.Context, dir string, env, command []string) (sample, error) {
	cmd := b.command(ctx, dir, command...)
	cmd.Env = append(cmd.Env, env...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr

	start := time.Now()
	if err := cmd.Start(); err != nil {
		return sample{}, err
	}
	peak := watchMemory(cmd.Process.Pid)
	err := cmd.Wait()
	s := sample{whole: time.Since(start), memory: peak()}
	if err == nil {
		err = json.Unmarshal(stdout.Bytes(), &s.report)
	}
	if err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	s.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime() - s.CPU
	if s.Parent == cmd.Process.Pid {
		s.memory = max(s.memory, s.ParentPeak)
	} else {
		s.memory += s.ParentOwn
	}
	return s, nil
}

// weigh measures the workload's last request, which holds all of its text once.
func (b *bench) weigh(ctx context.Context, t *trial, work workload) error {
	upstream, stop, err := serve(provider{})
	if err != nil {
		return err
	}
	defer stop()
	file := filepath.Join(b.scratch, "request.json")
	if _, err := b.sample(ctx, b.scratch, []string{baseURLVar + "=" + upstream}, append(b.agent(work), "-last-request", file)); err != nil {
		return err
	}
	if t.lastRequest, err = folderSize(file); err != nil {
		return err
	}
	compressed, err := exec.CommandContext(ctx, "zstd", "-19", "--stdout", file).Output()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench: the disk's target needs the zstd program:", err)
	}
	t.compressed = int64(len(compressed))
	return nil
}
