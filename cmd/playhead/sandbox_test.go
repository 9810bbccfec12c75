//go:build linux

package main

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// nobodyID is the ordinary user that a test run by root also acts as.
const nobodyID = 65534

// A boxedProject is a project whose commands run as one user. Its files are
// dummies, in a scratch home.
type boxedProject struct {
	*testkit.Project
	t      *testing.T
	base   string // holds the project, the home and bin, which is on PATH
	isRoot bool
	user   *syscall.Credential // nil for the test's own

	disguised bool // see need
}

// forEachUser runs a test as an ordinary user, and as root too if it can.
func forEachUser(t *testing.T, test func(*testing.T, *boxedProject)) {
	t.Parallel()
	for _, name := range testUsers() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newBoxedProject(t, testkit.NewProject(t), name))
		})
	}
}

func testUsers() []string {
	if os.Geteuid() == 0 {
		return []string{"root", "user"}
	}
	return []string{"user"}
}

func newBoxedProject(t *testing.T, p *testkit.Project, user string) *boxedProject {
	b := &boxedProject{Project: p, t: t, base: filepath.Dir(p.Dir), isRoot: user == "root"}
	if os.Geteuid() == 0 && !b.isRoot {
		b.user = &syscall.Credential{Uid: nobodyID, Gid: nobodyID}
	}
	// The built binary is in a folder that only its builder may enter.
	bin := filepath.Join(b.base, "bin")
	if err := errors.Join(os.Mkdir(bin, 0o755), os.Link(testkit.Binary(t), filepath.Join(bin, "playhead"))); err != nil {
		t.Fatal(err)
	}
	b.addToPath(bin)
	b.Setenv("BASE", b.base)
	b.WriteFile(b.Home+"/.gitconfig", "[user]\n\tname = Ada\n\temail = ada@example.com\n[init]\n\tdefaultBranch = main\n")
	return b
}

func (b *boxedProject) addToPath(dir string) {
	i := slices.IndexFunc(b.Env, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") })
	b.Setenv("PATH", dir+":"+strings.TrimPrefix(b.Env[i], "PATH="))
}

// configure writes the user's own settings, which need no consent.
func (b *boxedProject) configure(sandboxTable string) {
	b.WriteFile(b.Home+"/.config/playhead/config.toml", "[sandbox]\n"+sandboxTable+"\n")
}

// shell returns a script that runs as the user, who first gets the test's files.
func (b *boxedProject) shell(script string, args ...string) *exec.Cmd {
	if b.user != nil {
		_ = filepath.WalkDir(b.base, func(path string, _ fs.DirEntry, _ error) error {
			if path != b.base+"/bin/playhead" {
				_ = os.Lchown(path, nobodyID, nobodyID) // a running agent may have removed it
			}
			return nil
		})
	}
	cmd := exec.CommandContext(b.t.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = b.Dir, slices.Clone(b.Env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: b.user, Setsid: true}
	if b.disguised {
		asNobody := []syscall.SysProcIDMap{{ContainerID: nobodyID, HostID: 0, Size: 1}}
		cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.UidMappings, cmd.SysProcAttr.GidMappings = syscall.CLONE_NEWUSER, asNobody, asNobody
	}
	return cmd
}

func (b *boxedProject) try(script string, args ...string) testkit.Result {
	var stdout, stderr strings.Builder
	cmd := b.shell(script, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// outside runs a script that must succeed, without playhead.
func (b *boxedProject) outside(script string, args ...string) testkit.Result {
	b.t.Helper()
	result := b.try(script, args...)
	if result.Code != 0 {
		b.t.Fatalf("%s %q: %v", script, args, result)
	}
	return result
}

const recordInSandbox = `exec playhead record --sandbox -- sh -ec "$1"`

// inside runs a script that must succeed, in the sandbox.
func (b *boxedProject) inside(script string) testkit.Result {
	b.t.Helper()
	return b.outside(recordInSandbox, script)
}

// wantDenied checks that each script fails in the sandbox, and then that it
// succeeds in a run without one.
func (b *boxedProject) wantDenied(scripts ...string) {
	b.t.Helper()
	for _, script := range scripts {
		if result := b.try(recordInSandbox, "echo started; "+script); result.Code == 0 || !strings.HasPrefix(result.Stdout, "started\n") {
			b.t.Errorf("in the sandbox, want a failure of %s: %v", script, result)
		}
	}
	for _, script := range scripts {
		b.outside(`exec playhead record -- sh -ec "$1"`, script)
	}
}

// A heldRun is a sandboxed script that says "waiting", and reads a line to go on.
type heldRun struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr strings.Builder
}

func (b *boxedProject) hold(script string) *heldRun {
	b.t.Helper()
	r := &heldRun{t: b.t, cmd: b.shell(recordInSandbox, script)}
	r.stdin, r.stdout, r.cmd.Stderr = must(r.cmd.StdinPipe())(b.t), bufio.NewReader(must(r.cmd.StdoutPipe())(b.t)), &r.stderr
	if err := r.cmd.Start(); err != nil {
		b.t.Fatal(err)
	}
	if line, _ := r.stdout.ReadString('\n'); line != "waiting\n" {
		b.t.Fatalf("the script said %q: %v", line, r.release())
	}
	return r
}

func (r *heldRun) release() testkit.Result {
	_, _ = io.WriteString(r.stdin, "\n")
	rest, _ := io.ReadAll(r.stdout)
	_ = r.cmd.Wait()
	return testkit.Result{Stdout: string(rest), Stderr: r.stderr.String(), Code: r.cmd.ProcessState.ExitCode()}
}

func TestSandboxedRunIsMarkedAndReplaysInTheSandbox(t *testing.T) {
	t.Parallel()
	p, upstream := withUpstream(t, echoModel)
	testkit.Need(t, "curl", "install it")
	p.WriteFile(p.Home+"/diary", "dummy")
	agent := `test ! -e ~/diary && curl -sf "$ANTHROPIC_BASE_URL/v1/messages" -d '` + promptBody("hi") + `'`
	wantText(t, p.MustRun("record", "--sandbox", "--name", "job", "--", "sh", "-c", agent).Stdout, "re: hi")
	upstream.Close()
	wantText(t, p.MustRun("replay", "--strict", "job").Stdout, "re: hi")
	p.MustRun("record", "--", "true")
	for i, run := range listedRuns(t, p) {
		wantEqual(t, "sandboxed, of the "+string(run.Kind), run.Sandboxed, i > 0)
	}

	p.WriteFile("playhead.toml", "[sandbox]\nread = [\"~\"]\n")
	if result := p.Run("replay", "job"); result.Code != 2 {
		t.Errorf("want a refusal of settings that nobody has trusted: %v", result)
	}
}

func TestSandboxIsNeverSilentlyOff(t *testing.T) {
	testkit.Need(t, "bwrap", "install bubblewrap")
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		if !strings.Contains(b.outside("bwrap --help").Stdout, "--disable-userns") {
			testkit.Unavailable(t, "this test needs bubblewrap 0.8 or later")
		}
		result := b.try("bwrap --unshare-user --disable-userns --dev-bind / / playhead record --sandbox -- touch ran")
		wantEqual(t, "the exit code", result.Code, 2)
		wantText(t, result.Stderr, "nothing was run", "namespaces: start a process", "user namespaces")
		b.outside(`test ! -e ran; test "$(playhead runs --json)" = "[]"`)

		result = b.try("cd; playhead record --sandbox -- touch ran")
		wantEqual(t, "the exit code in home", result.Code, 2)
		wantText(t, result.Stderr, "holds too much to be a workspace", "project's folder")
	})
}

func TestSandboxExitsAsTheAgentDid(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside(`echo 'exit 9' >plain; printf '#!/absent\n' >orphan; chmod +x plain orphan`)
		for command, want := range map[string]int{"sh -c 'exit 7'": 7, "sh -c 'kill -9 $$'": 137, "./plain": 9, "./orphan": 127, "absent": 127} {
			wantEqual(t, "the exit code of "+command, b.try("playhead record --sandbox -- "+command).Code, want)
		}
	})
}

func TestSandboxScrubsTheEnvironment(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.configure(`env = ["LISTED_TOKEN"]`)
		b.outside(`printf '#!/bin/sh\nexec env\n' >$BASE/bin/codex; chmod +x $BASE/bin/codex`)
		gone := []string{"CLAUDECODE", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "SSH_AUTH_SOCK", "DATABASE_URL"}
		for _, name := range append([]string{"LISTED_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"}, gone...) {
			b.Setenv(name, "dummy")
		}
		b.Setenv("DATABASE_URL", "postgres://ada:dummy@db.example/app")
		b.Setenv("GIT_AUTHOR_NAME", "Ada")
		for _, name := range gone {
			b.wantDenied("cat /proc/self/environ /proc/$PPID/environ | grep -az ^" + name + "=")
		}
		b.inside("printenv LISTED_TOKEN ANTHROPIC_API_KEY OPENAI_API_KEY GIT_AUTHOR_NAME PLAYHEAD_URL")
		if env := b.outside("playhead record --sandbox -- codex").Stdout; !strings.Contains(env, "OPENAI_API_KEY=") || strings.Contains(env, "ANTHROPIC_API_KEY=") {
			t.Errorf("want Codex to have its own key and no other:\n%s", env)
		}
	})
}

func TestSandboxClosesInheritedDescriptors(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("echo dummy >~/diary")
		for script, redirection := range map[string]string{"cat <&7": "7<~/diary", "cat /dev/fd/7/diary": "7<~"} {
			b.outside(`playhead record -- sh -c "$1" `+redirection, script)
			if result := b.try(`playhead record --sandbox -- sh -c "$1" `+redirection, script); strings.Contains(result.Stdout, "dummy") {
				t.Errorf("%s: %v", script, result)
			}
		}
		wantEqual(t, "the agent's descriptors", b.inside("ls /proc/$$/fd; true").Stdout, "0\n1\n2\n")

		const overwrite = ` -- sh -c 'cat; echo changed >/dev/stdin' <~/diary; cat ~/diary`
		wantEqual(t, "standard input, and its file", b.outside("playhead record --sandbox"+overwrite).Stdout, "dummy\ndummy\n")
		wantEqual(t, "the same without a sandbox", b.outside("playhead record"+overwrite).Stdout, "dummy\nchanged\n")
	})
}

func TestSandboxCannotBeLiftedFromInside(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("git init -q; echo dummy >.env")
		status := b.inside(`sh -c 'grep -E "^(Cap|NoNewPrivs|Seccomp:)" /proc/self/status'`).Stdout
		wantText(t, status, "CapPrm:\t0000000000000000", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2")
		b.inside(`for command in "umount .env" "rm .env" "ln .env other" "mount -o remount,rw .git/config" "cat /proc/1/environ" "readlink /proc/1/fd/2"
			do if $command; then echo "$command worked"; exit 1; fi; done; test ! -s .env`)
		if b.isRoot {
			b.wantDenied("test -w /proc/sys/kernel/hostname")
		}
	})
}

func TestSandboxHidesTheHostsProcesses(t *testing.T) {
	forEachUser(t, func(_ *testing.T, b *boxedProject) {
		b.outside(`sleep 1000 >/dev/null 2>&1 & trap "kill $!" EXIT
			find="grep -q sleep /proc/$!/comm && kill -0 $!"
			playhead record -- sh -c "$find"
			if playhead record --sandbox -- sh -c "$find"; then exit 1; fi`)
	})
}

func TestSandboxLeavesNothingBehind(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		const list = "find . -name .playhead -prune -o -print | sort; git --no-optional-locks status --porcelain"
		b.outside("git init -q; echo .env >.gitignore; echo dummy >.env; git add .; git commit -qm first")
		before := b.outside(list).Stdout
		wantEqual(t, "the files inside", b.inside(list).Stdout, before)

		// The FIFO stays open for as long as anything that was started inside lives.
		b.outside("mkfifo $BASE/lifeline")
		b.configure(`write = ["` + b.base + `/lifeline"]`)
		lifeline := must(os.OpenFile(b.base+"/lifeline", os.O_RDONLY|syscall.O_NONBLOCK, 0))(t)
		defer lifeline.Close()
		run := b.hold(`exec 3>$BASE/lifeline; trap "" TERM HUP; setsid sleep 1000 & echo waiting; sleep 1000`)
		wantEqual(t, "the files meanwhile", b.outside(list).Stdout, before)
		if err := run.cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		must(io.ReadAll(lifeline))(t)
		run.release()
		wantEqual(t, "the files after a kill", b.outside(list).Stdout, before)
	})
}
