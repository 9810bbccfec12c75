//go:build linux && full

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/testkit"
)

// A soak is a project under strain, in a test process that has only loopback
// and that inherits every orphan of the commands which it starts.
type soak struct {
	*testkit.Project
	t      *testing.T
	random *rand.Rand // for the test's own goroutine
	// beforeAnswer, if set, is called by the provider with a call's number.
	beforeAnswer func(r *http.Request, n int)

	mu     sync.Mutex
	counts map[string]int
	ledger []talk // the runs that must be there at the end
}

// scaled returns SOAK_PERCENT of a size, and at least 2.
func scaled(size int) int {
	percent, _ := strconv.Atoi(os.Getenv("SOAK_PERCENT"))
	return max(2, size*cmp.Or(percent, 100)/100)
}

// newSoak is for a test that [testkit.Isolate] has let through. SOAK_SEED repeats its choices, but not its timing.
func newSoak(t *testing.T) *soak {
	t.Helper()
	testkit.Need(t, "curl", "install it")
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	seed, _ := strconv.ParseUint(os.Getenv("SOAK_SEED"), 10, 64)
	seed = cmp.Or(seed, uint64(rand.Uint32()))
	s := &soak{t: t, random: rand.New(rand.NewPCG(seed, 0)), counts: map[string]int{}}
	s.Project, _ = withUpstream(t, s.answer)
	t.Cleanup(func() {
		report := fmt.Append(nil, "SOAK_SEED=", seed)
		for _, what := range slices.Sorted(maps.Keys(s.counts)) {
			report = fmt.Appendf(report, "\n%7d  %s", s.counts[what], what)
		}
		t.Log(string(report))
	})
	return s
}

func (s *soak) count(n int, what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what] += n
}

func (s *soak) storeDir() string { return filepath.Join(s.Dir, ".playhead") }

// A running command has its output collected.
type running struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func (s *soak) start(cmd *exec.Cmd) *running {
	r := &running{Cmd: cmd}
	cmd.Stdout, cmd.Stderr = &r.stdout, &r.stderr
	if err := cmd.Start(); err != nil {
		s.t.Error(err)
	}
	return r
}

// wait fails the test if the command hangs or crashes, whatever was done to it.
func (s *soak) wait(r *running) testkit.Result {
	watchdog := time.AfterFunc(10*hangLimit, func() { _ = r.Process.Signal(syscall.SIGABRT) })
	_ = r.Wait()
	ended := testkit.Result{Stdout: r.stdout.String(), Stderr: r.stderr.String(), Code: r.ProcessState.ExitCode()}
	if !watchdog.Stop() || strings.Contains(ended.Stderr, "\ngoroutine ") {
		s.t.Errorf("%q hung or crashed: %v", r.Args[1:], ended)
	}
	return ended
}

func (s *soak) run(cmd *exec.Cmd) testkit.Result { return s.wait(s.start(cmd)) }

// wantSuccess is MustRun for any goroutine.
func (s *soak) wantSuccess(cmd *exec.Cmd) testkit.Result {
	ended := s.run(cmd)
	if ended.Code != 0 {
		s.t.Errorf("%q: %v", cmd.Args[1:], ended)
	}
	return ended
}

func childrenOf(pid int) (children []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, thread := range threads {
		list, _ := os.ReadFile(thread)
		for word := range strings.FieldsSeq(string(list)) {
			child, _ := strconv.Atoi(word)
			children = append(children, child)
		}
	}
	return children
}

// wantNoProcess reaps the orphans, which must end by themselves. No command may be running.
func (s *soak) wantNoProcess() {
	s.t.Helper()
	for deadline := time.Now().Add(hangLimit); time.Now().Before(deadline); {
		switch pid, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil); {
		case errors.Is(err, unix.ECHILD):
			return
		case pid > 0:
			s.count(1, "orphans that ended by themselves")
		default:
			time.Sleep(5 * time.Millisecond)
		}
	}
	for _, pid := range childrenOf(os.Getpid()) {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		s.t.Errorf("process %d is left: %q", pid, command)
		_ = unix.Kill(pid, unix.SIGKILL)
	}
	s.t.FailNow()
}

// wantNothingLostOrLeft is the end of every soak. disks are the mounts that the test itself made.
func (s *soak) wantNothingLostOrLeft(disks ...string) {
	s.t.Helper()
	s.wantNoProcess()
	for line := range strings.Lines(s.ReadFile("/proc/self/mountinfo")) {
		if place := strings.Fields(line)[4]; strings.HasPrefix(place, filepath.Dir(s.Dir)+"/") && !slices.Contains(disks, place) {
			s.t.Errorf("a mount is left: %s", line)
		}
	}
	// A lock that is new may be one that its maker is about to take, so only old ones are cleared.
	litter := func() []string {
		return slices.Concat(must(filepath.Glob(s.Temp+"/*"))(s.t), must(filepath.Glob(s.storeDir()+"/live/*"))(s.t))
	}
	for _, path := range litter() {
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
	}
	s.MustRun("gc")
	if left := litter(); len(left) > 0 {
		s.t.Errorf("left after a gc: %q", left)
	}
	db := openDatabase(s.t, s.Project)
	var halves int
	if err := db.QueryRow(`SELECT count(*) FROM runs WHERE kind = 'saved' AND status = 'running'`).Scan(&halves); err != nil || halves > 0 {
		s.t.Errorf("left after a gc: %d runs that were half unpacked or half saved (%v)", halves, err)
	}
	db.Close()
	_ = filepath.WalkDir(s.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), ".") && entry.Type().IsRegular() {
			s.t.Errorf("a draft is left: %s", path)
		}
		return err
	})
	s.MustRun("doctor", "--store")
	for _, k := range s.ledger {
		s.wantWhole(k)
		s.count(k.answered, "finished calls read back at the end, each with its file")
	}
}
