//go:build linux

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/testkit"
)

// These tests run an agent with no terminal, as CI does.

// A pipedRun is a shell command that runs playhead.
type pipedRun struct {
	*testkit.Project
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	// lifeline is a pipe whose other end every process inherits, as descriptor 3.
	lifeline *os.File
}

func startPiped(t *testing.T, command, agent string) *pipedRun {
	t.Helper()
	t.Parallel()
	r := &pipedRun{Project: testkit.NewProject(t), t: t}
	sandboxIfAsked(t, r.Project)
	r.WriteFile("agent", agent)
	stdout, stdoutEnd := pipeForTest(t)
	lifeline, lifelineEnd := pipeForTest(t)
	defer stdoutEnd.Close()
	defer lifelineEnd.Close()
	r.stdout, r.lifeline = bufio.NewReader(stdout), lifeline

	r.cmd = exec.CommandContext(t.Context(), testkit.Need(t, "bash", "install it"), "-c", command)
	r.cmd.Dir, r.cmd.Env = r.Dir, r.Env
	r.cmd.Stdout, r.cmd.ExtraFiles = stdoutEnd, []*os.File{lifelineEnd}
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var err error
	if r.stdin, err = r.cmd.StdinPipe(); err == nil {
		err = r.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func pipeForTest(t *testing.T) (readEnd, writeEnd *os.File) {
	t.Helper()
	readEnd, writeEnd, err := os.Pipe()
	if err == nil {
		err = readEnd.SetReadDeadline(time.Now().Add(hangLimit))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { readEnd.Close() })
	return readEnd, writeEnd
}

func (r *pipedRun) wantLine(want string) {
	r.t.Helper()
	if got, err := r.stdout.ReadString('\n'); got != want+"\n" {
		r.t.Fatalf("stdout has %q (%v), want %q", got, err, want)
	}
}

func (r *pipedRun) signal(sig syscall.Signal) {
	r.t.Helper()
	if err := r.cmd.Process.Signal(sig); err != nil {
		r.t.Fatal(err)
	}
}

func (r *pipedRun) wantExit(want int) {
	r.t.Helper()
	defer time.AfterFunc(hangLimit, func() { _ = r.cmd.Process.Kill() }).Stop()
	if err := r.cmd.Wait(); r.cmd.ProcessState.ExitCode() != want {
		r.t.Fatalf("the run ended with %v, want exit code %d", err, want)
	}
}

func (r *pipedRun) wantAllGone(within time.Duration) {
	r.t.Helper()
	fds := []unix.PollFd{{Fd: int32(r.lifeline.Fd()), Events: unix.POLLIN}}
	for {
		if n, err := unix.Poll(fds, int(within.Milliseconds())); err == nil {
			if n == 0 {
				r.t.Error("a process has outlived the run")
			}
			return
		}
	}
}

func TestPipesAreApartAndByteForByte(t *testing.T) {
	r := startPiped(t, "head -c 3000000 /dev/urandom >in; "+recordAgent+" <in >out 2>err", `cat; printf 'a\r\n\0' >&2; exit 3`)
	r.wantExit(3)
	if r.ReadFile("out") != r.ReadFile("in") {
		t.Error("stdout differs from what the agent wrote")
	}
	if got := r.ReadFile("err"); !strings.HasPrefix(got, "a\r\n\x00") {
		t.Errorf("stderr = %q", got)
	}
}

func TestPipesKeepTheirOrderWhenJoined(t *testing.T) {
	r := startPiped(t, recordAgent+" 2>&1", `for i in {1..200}; do echo out; echo err >&2; done`)
	for range 200 {
		r.wantLine("out")
		r.wantLine("err")
	}
	r.wantExit(0)
}

func TestPipesLeaveUnreadInputForTheNextCommand(t *testing.T) {
	r := startPiped(t, "printf 'one\\ntwo\\n' | { "+recordAgent+"; cat; }", `read`)
	r.wantLine("two")
	r.wantExit(0)
}

func TestPipesThatCloseEndTheAgentAndNotTheHost(t *testing.T) {
	r := startPiped(t, recordAgent+` 2>&1 | head -1; exit ${PIPESTATUS[0]}`, `yes; exit $(($? - 100))`)
	r.wantLine("y")
	r.wantExit(128 + int(syscall.SIGPIPE) - 100)
}

func TestPipesThatStallDoNotOutlastASignal(t *testing.T) {
	r := startPiped(t, "exec "+recordAgent, `head -c 100000 /dev/zero; echo >&3; exec yes`)
	if _, err := r.lifeline.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	r.signal(syscall.SIGTERM)
	r.wantExit(143)
}

func TestAgentHasTheUsersDescriptorsAndNoneOfOurs(t *testing.T) {
	r := startPiped(t, "exec 4</dev/null 9</dev/null; bash agent >bare; "+recordAgent+" >recorded", `exec ls /proc/self/fd`)
	r.wantExit(0)
	if bare, recorded := r.ReadFile("bare"), r.ReadFile("recorded"); bare != recorded {
		t.Errorf("descriptors = %q, want %q", recorded, bare)
	}
}

func TestAgentMayBeAScriptWithNoInterpreterLine(t *testing.T) {
	r := startPiped(t, "chmod +x agent; playhead record -- ./agent 'a b'", `echo "got $1"`)
	r.wantLine("got a b")
	r.wantExit(0)
}

func TestSignalsReachTheAgentOnce(t *testing.T) {
	r := startPiped(t, "exec env --default-signal "+recordAgent, `ulimit -c 0
		for name in INT TERM HUP QUIT USR1 USR2; do trap "echo SIG$name" $name; done
		echo waiting; while :; do sleep 0.05; [ -e enough ] && break; done; echo end`)
	r.wantLine("waiting")
	for _, sig := range []syscall.Signal{
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2,
	} {
		r.signal(sig)
		r.wantLine(unix.SignalName(sig))
	}
	r.WriteFile("enough", "")
	r.wantLine("end")
	r.wantExit(0)
}

func TestSignalsIgnoredAtLaunchStayIgnored(t *testing.T) {
	r := startPiped(t, "trap '' HUP INT; exec "+recordAgent, `kill -HUP $$; kill -INT $$; echo waiting; exec cat`)
	r.wantLine("waiting")
	r.signal(syscall.SIGHUP)
	r.signal(syscall.SIGINT)
	r.signal(syscall.SIGTERM)
	r.wantExit(143)
}

func TestNoProcessOutlivesTheRun(t *testing.T) {
	const children = `sleep 1000 &
		(setsid sleep 1000 &)
		read < <(setsid bash -c 'trap "" TERM HUP; echo; sleep 1000; :')
		echo waiting; read last; eval "$last"`
	for name, test := range map[string]struct {
		last   string
		code   int
		within time.Duration
	}{
		"the agent exits":          {"exit 4", 4, 0},
		"the supervisor is killed": {"kill -9 $PPID; sleep 1000", 125, 0},
		"the host is killed":       {"kill -9 " + hostPID + "; sleep 1000", -1, hangLimit},
	} {
		t.Run(name, func(t *testing.T) {
			r := startPiped(t, "exec "+recordAgent, children)
			r.wantLine("waiting")
			if _, err := io.WriteString(r.stdin, test.last+"\n"); err != nil {
				t.Fatal(err)
			}
			r.wantExit(test.code)
			r.wantAllGone(test.within)
		})
	}
}
