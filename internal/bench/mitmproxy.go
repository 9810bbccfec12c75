package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// samplePeer adds a recording and a replay by mitmproxy to a trial, if that is installed.
func (b *bench) samplePeer(ctx context.Context, t *trial, dir, upstream string, work workload, digest string) error {
	if _, err := exec.LookPath("mitmdump"); err != nil {
		return nil // its rows then say that it was not measured
	}
	flows := filepath.Join(dir, "flows")
	defer os.Remove(flows)
	record, err := b.throughMitmproxy(ctx, dir, upstream, work, "--save-stream-file", flows)
	if err != nil {
		return err
	}
	if record.disk, err = folderSize(flows); err != nil {
		return err
	}
	replay, err := b.throughMitmproxy(ctx, dir, upstream, work, "--server-replay", flows, "--set", "server_replay_extra=kill", "--set", "connection_strategy=lazy")
	if err != nil {
		return err
	}
	if record.Digest != digest || replay.Digest != digest {
		return fmt.Errorf("the agent got other answers through mitmproxy than through the floor, at %+v", work)
	}
	t.peerRecord, t.peerReplay = append(t.peerRecord, record), append(t.peerReplay, replay)
	return nil
}

// throughMitmproxy counts the proxy's start and end into the whole command, as playhead's are.
func (b *bench) throughMitmproxy(ctx context.Context, dir, upstream string, work workload, options ...string) (sample, error) {
	proxy := b.command(ctx, dir, append([]string{"mitmdump", "--mode", "reverse:" + upstream + "@127.0.0.1:0", "--flow-detail", "0"}, options...)...)
	proxy.Env = append(proxy.Env, "PYTHONUNBUFFERED=1")
	log, err := proxy.StdoutPipe()
	if err != nil {
		return sample{}, err
	}
	start := time.Now()
	if err := proxy.Start(); err != nil {
		return sample{}, err
	}
	peak := watchMemory(proxy.Process.Pid)
	var s sample
	address, err := listeningAt(log)
	if err == nil {
		s, err = b.sample(ctx, dir, []string{baseURLVar + "=http://" + address}, b.agent(work))
	}
	s.memory = peak()
	_ = proxy.Process.Signal(os.Interrupt) // it may have ended already
	_, _ = io.Copy(io.Discard, log)
	_ = proxy.Wait() // the digest shows whether it did its job
	s.whole, s.cpu = time.Since(start), proxy.ProcessState.UserTime()+proxy.ProcessState.SystemTime()
	return s, err
}

func listeningAt(log io.Reader) (string, error) {
	announcement := regexp.MustCompile(`listening at (127\.0\.0\.1:\d+)`)
	var last string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		last = lines.Text()
		if found := announcement.FindStringSubmatch(last); found != nil {
			return found[1], nil
		}
	}
	return "", fmt.Errorf("mitmdump ended before it listened: %s", last)
}
