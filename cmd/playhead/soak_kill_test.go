//go:build linux && full

package main

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/testkit"
)

func TestSoakKills(t *testing.T) {
	if !testkit.Isolate(t) {
		return
	}
	s := newSoak(t)
	s.kill("record", s.recording())
	s.kill("unpack", s.unpacking())
	s.kill("gc", s.collecting())
	s.kill("restore", s.restoring())
	s.kill("vault rotate", s.rotating())
	s.wantNothingLostOrLeft()
}

// kill counts only the kills that came before the command's own end.
func (s *soak) kill(name string, begin chore) {
	kills := scaled(40)
	usual := hangLimit // the first round is there to be timed
	for round, landed := 0, 0; landed < kills; round++ {
		if s.t.Failed() || round > 10*kills {
			s.t.Fatalf("%s: stopped after %d kills in %d rounds", name, landed, round)
		}
		cmd, check := begin(fmt.Sprint("round", round))
		// The sum of two draws favours the middle, where the work is, over the program's start.
		moment := time.Duration((s.random.Float64() + s.random.Float64()) * 0.6 * float64(usual))
		if round == 0 {
			moment = usual
		}
		ended, took, hit := s.killAt(s.start(cmd), moment, name == "record" && round%4 == 3)
		s.wantNoProcess()
		if !hit && ended.Code != 0 {
			s.t.Errorf("%s failed by itself: %v", name, ended)
		}
		outcome := check(ended)
		s.MustRun("doctor", "--store")
		if hit {
			landed++
			usual += usual / 20 // in case the machine has slowed
			s.count(1, "kills")
			s.count(1, "kills of "+name+": "+outcome)
		} else {
			usual = took
		}
	}
}

// killAt kills a command, or its supervisor if that is asked for and has started.
func (s *soak) killAt(r *running, moment time.Duration, supervisor bool) (ended testkit.Result, took time.Duration, hit bool) {
	began := time.Now()
	// A descriptor names the process even once its number is free again.
	process := must(unix.PidfdOpen(r.Process.Pid, 0))(s.t)
	defer unix.Close(process)
	for left := moment; left > 0; left = moment - time.Since(began) {
		if n, _ := unix.Ppoll([]unix.PollFd{{Fd: int32(process), Events: unix.POLLIN}}, new(unix.NsecToTimespec(left.Nanoseconds())), nil); n > 0 {
			return s.wait(r), time.Since(began), false
		}
	}
	if children := childrenOf(r.Process.Pid); supervisor && len(children) > 0 {
		_ = unix.Kill(children[0], unix.SIGKILL)
	} else {
		_ = r.Process.Kill()
	}
	ended = s.wait(r)
	return ended, time.Since(began), ended.Code != 0
}
