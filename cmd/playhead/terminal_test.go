//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/pty"
)

// These tests sit at a real interactive bash. The agent is a script in a file,
// so that its words never appear in the echo of a typed command.

const (
	recordAgent = "playhead record -- bash agent"
	// hostPID is for an agent's script. Its parent is the supervisor.
	hostPID = "$(cut -d' ' -f4 /proc/$PPID/stat)"
	// hangLimit only ends a test that has already failed.
	hangLimit = time.Minute
)

// A userShell is a person's terminal, with bash on it.
type userShell struct {
	*testkit.Project
	t       *testing.T
	session *pty.Session
	output  io.ReadCloser
	unread  []byte
}

// newUserShell also makes a FIFO named gate, at which a script can wait.
func newUserShell(t *testing.T, agent string) *userShell {
	t.Helper()
	t.Parallel()
	s := &userShell{Project: testkit.NewProject(t), t: t}
	sandboxIfAsked(t, s.Project)
	s.WriteFile("agent", agent)
	if err := syscall.Mkfifo(s.Dir+"/gate", 0o600); err != nil {
		t.Fatal(err)
	}
	s.Setenv("PS1", "[status $?] ")
	s.Setenv("TERM", "vt100")
	s.Setenv("HISTFILE", "")
	bash := exec.Command(testkit.Need(t, "bash", "install it"), "--norc", "-i")
	bash.Dir, bash.Env = s.Dir, s.Env
	var err error
	if s.session, err = pty.Start(bash, pty.Size{Cols: 200, Rows: 30}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.session.Close() })
	s.output = testkit.Output(s.session)
	s.prompt(0)
	return s
}

func (s *userShell) press(keys string) {
	s.t.Helper()
	if _, err := io.WriteString(s.session, keys); err != nil {
		s.t.Fatal(err)
	}
}

func (s *userShell) enter(line string) { s.press(line + "\n") }

// expect waits for a pattern, and returns the output up to its end.
func (s *userShell) expect(pattern string) string {
	s.t.Helper()
	defer time.AfterFunc(hangLimit, func() { s.output.Close() }).Stop()
	want := regexp.MustCompile(pattern)
	for chunk := make([]byte, 4096); ; {
		if at := want.FindIndex(s.unread); at != nil {
			shown := string(s.unread[:at[1]])
			s.unread = s.unread[at[1]:]
			return shown
		}
		n, err := s.output.Read(chunk)
		if err != nil {
			s.t.Fatalf("waiting for %q, the terminal shows %q", pattern, s.unread)
		}
		s.unread = append(s.unread, chunk[:n]...)
	}
}

// prompt waits for the shell's prompt, which must show the given status.
func (s *userShell) prompt(status int) string {
	s.t.Helper()
	shown := s.expect(`\[status \d+\] `)
	if !strings.HasSuffix(shown, fmt.Sprintf("[status %d] ", status)) {
		s.t.Fatalf("want status %d, the terminal shows %q", status, shown)
	}
	return shown
}

func (s *userShell) run(command string, status int) string {
	s.t.Helper()
	s.enter(command)
	return s.prompt(status)
}

// openGate lets a script past `read <gate`, once it is there.
func (s *userShell) openGate() { s.WriteFile("gate", "\n") }

func (s *userShell) wantShown(shown string, wants ...string) {
	s.t.Helper()
	for _, want := range wants {
		if !strings.Contains(shown, want) {
			s.t.Errorf("want %q, the terminal shows %q", want, shown)
		}
	}
}

func (s *userShell) wantSameFiles(a, b string) {
	s.t.Helper()
	if s.ReadFile(a) != s.ReadFile(b) {
		s.t.Errorf("%s: %q\n%s: %q", a, s.ReadFile(a), b, s.ReadFile(b))
	}
}

func TestTerminalOnlyWhereTheUserHasOne(t *testing.T) {
	s := newUserShell(t, `for fd in 0 1 2; do [ -t $fd ] && kinds+=T || kinds+=-; done
		echo "streams $kinds." >/dev/tty`)
	for command, want := range map[string]string{
		recordAgent:                            "TTT",
		"echo | " + recordAgent:                "-TT",
		recordAgent + " | cat":                 "T-T",
		recordAgent + " 2>log":                 "TT-",
		recordAgent + " &>log":                 "T--",
		recordAgent + " </dev/null &>log":      "---",
		"echo | " + recordAgent + " </dev/tty": "TTT",
	} {
		s.wantShown(s.run(command, 0), "streams "+want+".\r\n")
	}
}

func TestTerminalHasTheUsersModeAndSize(t *testing.T) {
	s := newUserShell(t, `stty -g >inner; stty size
		trap 'stty size; exit' WINCH; echo waiting; while :; do sleep 0.05; done`)
	s.enter("stty erase ^H -ixon; stty -g >outer; " + recordAgent)
	s.expect("30 200\r\nwaiting")
	if err := s.session.Resize(pty.Size{Cols: 132, Rows: 40}); err != nil {
		t.Fatal(err)
	}
	s.expect("40 132")
	s.wantSameFiles("outer", "inner")
}

func TestTerminalPassesEveryByteInRawMode(t *testing.T) {
	s := newUserShell(t, `stty raw -echo; echo waiting; head -c 200000 | sha256sum`)
	paste := make([]byte, 200000)
	for i := range paste {
		paste[i] = byte(i)
	}
	for _, command := range []string{recordAgent, recordAgent + " >&2 2>&1", recordAgent + " </dev/tty"} {
		s.enter(command)
		s.expect("waiting\n")
		s.press(string(paste))
		s.wantShown(s.prompt(0), fmt.Sprintf("%x", sha256.Sum256(paste)))
	}
}

func TestTerminalKeepsWhatWasTypedAhead(t *testing.T) {
	s := newUserShell(t, `cat >typed`)
	s.enter(`echo wait""ing; read <gate; ` + recordAgent)
	s.expect("waiting")
	s.press("one\rtwo\x04\x04")
	s.expect("one\r\ntwo")
	s.openGate()
	if shown := s.prompt(0); strings.HasPrefix(shown, "one") {
		t.Errorf("the line was echoed again: %q", shown)
	}
	if got := s.ReadFile("typed"); got != "one\ntwo" {
		t.Errorf("the agent read %q", got)
	}
}

func TestTerminalCtrlC(t *testing.T) {
	s := newUserShell(t, `trap 'echo >>count' INT; echo waiting >&2
		until [ -e count ]; do sleep 0.05; done; echo again >&2; read; exit $(wc -l <count)`)
	for _, command := range []string{recordAgent, recordAgent + " >log"} {
		s.enter("rm -f count; " + command)
		s.expect("waiting")
		s.press("\x03")
		s.expect("again")
		s.enter("")
		s.prompt(1)
	}
}

func TestTerminalCtrlZAndFg(t *testing.T) {
	s := newUserShell(t, `echo waiting; exec sed -u 's/^/got /'`)
	for _, command := range []string{recordAgent, recordAgent + " | cat", "sh -c '" + recordAgent + "; true'"} {
		s.enter(command)
		s.expect("waiting")
		for range 2 {
			s.press("\x1a")
			s.wantShown(s.prompt(148), "Stopped")
			s.enter("fg")
			s.expect("bash agent")
			s.enter("more")
			s.expect("got more")
		}
		s.press("\x04")
		s.prompt(0)
	}
}

func TestTerminalCtrlZWithoutJobControlDoesNothing(t *testing.T) {
	s := newUserShell(t, `echo waiting; exec sed -u 's/^/got /'`)
	s.enter("exec " + recordAgent)
	s.expect("waiting")
	s.press("\x1amore\r")
	s.expect("got more")
}

func TestTerminalBg(t *testing.T) {
	s := newUserShell(t, `echo waiting; read <gate; echo finished; exit 5`)
	s.enter(recordAgent)
	s.expect("waiting")
	s.press("\x1a")
	s.prompt(148)
	s.run("bg", 0)
	s.wantShown(s.run("echo $((6*7))", 0), "42\r\n")
	s.wantShown(s.run("echo >gate; wait $!", 5), "finished\r\n")
}

func TestTerminalKillOfAStoppedJob(t *testing.T) {
	s := newUserShell(t, `echo waiting; exec cat`)
	s.enter(recordAgent)
	s.expect("waiting")
	s.press("\x1a")
	s.prompt(148)
	s.run("set -b; kill %1", 0)
	s.expect("Exit 143")
}

func TestTerminalBackgroundRunStopsToRead(t *testing.T) {
	s := newUserShell(t, `read line; echo "got $line"`)
	s.run(recordAgent+" & wait $!", 128+int(syscall.SIGTTIN))
	s.enter("fg")
	s.expect(`fg\r\n.*bash agent`)
	s.enter("more")
	s.wantShown(s.prompt(0), "got more")
}

func TestTerminalFgOfARunningJob(t *testing.T) {
	s := newUserShell(t, `echo >gate; host=`+hostPID+`
		in_foreground() { read -a stat </proc/$host/stat; [ ${stat[4]} = ${stat[7]} ]; }
		until in_foreground; do sleep 0.05; done
		stty raw; echo waiting; head -c1 | od -An -tx1`)
	s.run(recordAgent+" & read <gate", 0)
	s.enter("fg") // sends no signal, since the job is not stopped
	s.expect("waiting")
	s.press("\x03")
	s.wantShown(s.prompt(0), " 03")
}

func TestTerminalAgentWithJobControlOfItsOwn(t *testing.T) {
	s := newUserShell(t, `echo waiting; exec cat`)
	s.run("playhead record -- bash --norc -i", 0)
	s.enter("bash agent")
	s.expect("waiting")
	s.press("\x1a")
	s.prompt(148)
	s.run("disown; exit 9", 9)
}

func TestTerminalIsRestoredWhoeverIsKilled(t *testing.T) {
	for victim, pid := range map[string]string{
		"agent":      "$$",
		"supervisor": "$PPID",
		"host":       hostPID,
	} {
		t.Run(victim, func(t *testing.T) {
			s := newUserShell(t, `stty raw; printf '\e[?1049h\e[?25l\e[?1000hwaiting'
				read <gate; kill -9 `+pid+`; exec sleep 1000`)
			// In a script, since bash would mend the mode itself. cat ends when
			// the last process of the run has.
			s.WriteFile("script", "stty -g >before; "+recordAgent+" 2>&1 >/dev/tty | cat; stty -g >after")
			s.enter("sh script")
			s.expect("waiting")
			s.openGate()
			s.wantShown(s.prompt(0), "\x1b[?1000l\x1b[?25h\x1b[?1049l")
			s.wantSameFiles("before", "after")
		})
	}
}

func TestTerminalHangUpReachesTheAgent(t *testing.T) {
	s := newUserShell(t, `trap 'echo hung up >gate; exit' HUP; echo waiting; while :; do sleep 0.05; done`)
	s.enter(recordAgent)
	s.expect("waiting")
	s.session.Close()
	if got := s.ReadFile("gate"); got != "hung up\n" {
		t.Errorf("the agent said %q", got)
	}
}

func TestTerminalPromptsWorkInAPipeline(t *testing.T) {
	s := newUserShell(t, `read piped
		read -p 'name? ' name </dev/tty; read -sp 'password? ' password </dev/tty
		echo "got $piped $name ${#password}"`)
	s.enter("echo hi | " + recordAgent + " | cat")
	s.expect(`name\? `)
	s.enter("ada")
	if shown := s.expect(`password\? `); shown != "ada\r\npassword? " {
		t.Errorf("want one echo, the terminal shows %q", shown)
	}
	s.enter("secret")
	if shown := s.expect("got hi ada 6\r\n"); strings.Contains(shown, "secret") {
		t.Errorf("want no echo, the terminal shows %q", shown)
	}
	s.prompt(0)
}

func TestTerminalKeysOfAPagerAreLeftAlone(t *testing.T) {
	s := newUserShell(t, `echo started; read <gate`)
	s.WriteFile("pager", `exec 3</dev/tty; saved=$(stty -g <&3); stty -icanon -echo <&3; stty -g <&3 >before
		read; echo paging; for i in 1 2 3 4 5; do echo "key $(head -c1 <&3)"; done
		echo >gate; cat; stty -g <&3 >after; stty "$saved" <&3`)
	s.enter(recordAgent + " | bash pager")
	s.expect("paging")
	for _, key := range "abcde" {
		s.press(string(key))
		s.expect("key " + string(key))
	}
	s.prompt(0)
	s.wantSameFiles("before", "after")
}

func TestTerminalKeysOfTheProgramBeforeUsAreLeftAlone(t *testing.T) {
	s := newUserShell(t, `echo waiting; exec sed -u 's/^/got /'`)
	s.enter("cat | " + recordAgent)
	s.expect("waiting")
	for i := range 5 {
		s.enter(fmt.Sprint("line ", i))
		s.expect(fmt.Sprint("got line ", i))
	}
	s.press("\x04")
	s.prompt(0)
}
