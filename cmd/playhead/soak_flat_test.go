//go:build linux && full

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// A gauge is what a process holds.
type gauge struct{ mebibytes, goroutines, descriptors int }

var (
	memoryPattern    = regexp.MustCompile(`RssAnon:\s*(\d+) kB`)
	goroutinePattern = regexp.MustCompile(`(?m)^goroutine [1-9]`)
)

// lastGauge ends a process, since Go lists its goroutines only as it aborts.
func (s *soak) lastGauge(cmd *exec.Cmd, stderr fmt.Stringer) (g gauge) {
	proc := fmt.Sprint("/proc/", cmd.Process.Pid)
	g.mebibytes = must(strconv.Atoi(memoryPattern.FindStringSubmatch(s.ReadFile(proc + "/status"))[1]))(s.t) >> 10
	g.descriptors = len(must(os.ReadDir(proc + "/fd"))(s.t))
	_ = cmd.Process.Signal(syscall.SIGABRT)
	_ = cmd.Wait()
	if g.goroutines = len(goroutinePattern.FindAllString(stderr.String(), -1)); g.goroutines == 0 {
		s.t.Fatalf("no goroutines are listed in: %s", stderr)
	}
	return g
}

// wantFlat compares a process that did some work with one that did ten times as much.
// Whatever leaks once in a round is far above the slack, which is for work in progress.
func (s *soak) wantFlat(name string, rounds int, work func(rounds int) gauge) {
	young, old := work(rounds/10), work(rounds)
	s.t.Logf("%s after %d rounds, and after %d: %d and %d MiB, %d and %d goroutines, %d and %d descriptors", name, rounds/10, rounds,
		young.mebibytes, old.mebibytes, young.goroutines, old.goroutines, young.descriptors, old.descriptors)
	const slack, memorySlack = 10, 16
	if old.mebibytes > young.mebibytes+memorySlack || old.goroutines > young.goroutines+slack || old.descriptors > young.descriptors+slack {
		s.t.Errorf("%s grows", name)
	}
}

func TestSoakStaysFlat(t *testing.T) {
	if !testkit.Isolate(t) {
		return
	}
	s := newSoak(t)
	s.wantFlat("a recording", scaled(5000), s.wearRecording)
	s.MustRun("gc", "--older-than", "0s")
	s.record(talk{name: "first", topic: "first", calls: 20})
	s.wantFlat("the dashboard", scaled(300), s.wearDashboard)
	s.wantNothingLostOrLeft()
}

// In a round, a file changes and a call brings 32 KiB that are new, on a connection of its own.
func (s *soak) wearRecording(rounds int) gauge {
	agent := recordPuppet(s.t, s.Project)
	for range rounds {
		prompt := randomText(16 << 10)
		s.WriteFile("changing", prompt[:100])
		request := agent.request(messagesURL, promptBody(prompt))
		request.Close = true
		wantEqual(s.t, "the answer", agent.do(request).body, anthropicStream("re: ", prompt))
	}
	return s.lastGauge(agent.cmd, &agent.stderr)
}

// In a round, a run is recorded, a browser comes and goes, and now and then gc runs.
func (s *soak) wearDashboard(rounds int) gauge {
	cmd := s.Command("dashboard", "--no-open")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout := bufio.NewReader(must(cmd.StdoutPipe())(s.t))
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	d := dashboardAt(s.t, must(stdout.ReadString('\n'))(s.t))
	for round := range rounds {
		changes := d.dial("/api/changes")
		s.record(talk{topic: "passing", calls: 2})
		s.browse(d)
		_ = changes.CloseNow()
		if round%5 == 4 {
			s.MustRun("gc", "--older-than", "0s")
		}
	}
	return s.lastGauge(cmd, &stderr)
}
