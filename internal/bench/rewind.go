package main

import (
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

// measureRewind goes back to the end of a long run, to near its start, and to the end
// of a short one. It stops the clock as the agent's process starts.
func (b *bench) measureRewind(ctx context.Context) ([]row, error) {
	upstream, stop, err := serve(provider{})
	if err != nil {
		return nil, err
	}
	defer stop()
	program, err := b.installStandIn()
	if err != nil {
		return nil, err
	}
	playhead := func(dir string, args ...string) ([]byte, error) {
		cmd := b.command(ctx, dir, append([]string{b.playhead}, args...)...)
		cmd.Env = append(cmd.Env, baseURLVar+"="+upstream, "ANTHROPIC_API_KEY="+fakeKey)
		out, err := cmd.Output()
		if err != nil {
			err = fmt.Errorf("%s: %w", cmd, err)
		}
		return out, err
	}
	calls := []int{b.scaled(2000), b.scaled(20)}
	var dirs []string
	for _, n := range calls {
		dir, err := os.MkdirTemp(b.scratch, "project")
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, dir)
		if _, err := playhead(dir, "record", "--name", "run", "--", program, "-p", strconv.Itoa(n)); err != nil {
			return nil, err
		}
	}
	calls, dirs = append(calls, calls[1]), append(dirs, dirs[0])
	times := make([][]float64, len(calls))
	for range 3 * b.repetitions {
		for i, n := range calls {
			start := time.Now()
			out, err := playhead(dirs[i], "rewind", "run", "--at", strconv.Itoa(n), "--yes", "--say", "Go on.")
			if err != nil {
				return nil, err
			}
			started, err := time.Parse(time.RFC3339Nano, string(out))
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], milliseconds(started.Sub(start)))
		}
	}
	what := fmt.Sprintf("rewind to the agent's start, at call %d", calls[0])
	return []row{
		{what, fmt.Sprintf("call %d of the same run", calls[1]), median(times[0]), median(times[2]), "ms", 2},
		{what, fmt.Sprintf("call %d of a run of %[1]d", calls[1]), median(times[0]), median(times[1]), "ms", 2},
	}, nil
}

// installStandIn lays out this program as npm lays out Claude Code.
func (b *bench) installStandIn() (string, error) {
	dir := filepath.Join(b.scratch, "node_modules", "@anthropic-ai", "claude-code")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte(`{"version": "0.0.0"}`), 0o600); err != nil {
		return "", err
	}
	program := filepath.Join(dir, "claude")
	return program, os.WriteFile(program, fmt.Appendf(nil, "#!/bin/sh\nexec %q claude \"$@\"\n", b.self), 0o700)
}

// runStandIn keeps a session as Claude Code does, with the turns of the other
// benchmarks. It sends only the newest, since a rewind reads no others and all of
// them would be 10 GB. Resumed, it only says when it started.
func runStandIn(args []string) error {
	if args[0] == "--resume" {
		_, err := fmt.Print(time.Now().Format(time.RFC3339Nano))
		return err
	}
	turns, err := strconv.Atoi(args[len(args)-1])
	if err != nil {
		return err
	}
	session := fmt.Sprintf("session-of-%d", turns)
	path := filepath.Join(os.Getenv("HOME"), ".claude", "projects", "bench", session+".jsonl")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	transcript, err := os.Create(path)
	if err != nil {
		return err
	}
	defer transcript.Close()
	lines, text := 0, newWriter(1)
	say := func(role, block string) string {
		message := fmt.Sprintf(`{"role":%q,"content":[%s]}`, role, block)
		lines++
		fmt.Fprintf(transcript, `{"parentUuid":"%036d","type":%q,"message":%s,"uuid":"%036d","timestamp":%q}`+"\n",
			lines-1, role, message, lines, time.Now().UTC().Format(time.RFC3339Nano))
		return message
	}
	messages := say("user", `{"type":"text","text":"Read it all."}`)
	for turn := 0; turn < turns && err == nil; turn++ {
		if err = askAsClaude(session, messages); err == nil && turn%4 == 3 {
			err = os.WriteFile(fmt.Sprintf("file%d.go", turn%20), []byte(text.code(3450)), 0o600)
		}
		messages = say("assistant", fmt.Sprintf(`{"type":"text","text":%q},{"type":"tool_use","id":"toolu_%d","name":"Read","input":{}}`, text.prose(1300), turn)) +
			"," + say("user", fmt.Sprintf(`{"type":"tool_result","tool_use_id":"toolu_%d","content":%q}`, turn, text.code(3450)))
	}
	return err
}

func askAsClaude(session, messages string) error {
	body := fmt.Sprintf(`{"model":%q,"messages":[%s],"tools":[{"name":"Read"}],"stream":true}`, model, messages)
	request, err := http.NewRequest(http.MethodPost, os.Getenv(baseURLVar)+"/v1/messages", strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"User-Agent": {"claude-cli/0.0.0"}, "X-Claude-Code-Session-Id": {session}, "X-Api-Key": {fakeKey}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
