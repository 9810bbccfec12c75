package testkit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A Project is an empty folder to run playhead in, with a home of its own and
// none of the developer's keys, proxies or settings.
type Project struct {
	Dir  string
	Home string
	Temp string   // TMPDIR
	Env  []string // the whole environment of each command

	t testing.TB
}

// NewProject returns a project that is removed when the test ends.
func NewProject(t testing.TB) *Project {
	t.Helper()
	base, err := os.MkdirTemp("", "ph")
	if err == nil {
		base, err = filepath.EvalSymlinks(base)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(base) })
	p := &Project{
		Dir:  filepath.Join(base, "project"),
		Home: filepath.Join(base, "home"),
		Temp: filepath.Join(base, "tmp"),
		t:    t,
	}
	for _, dir := range []string{p.Dir, p.Home, p.Temp} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	path := slices.Concat([]string{filepath.Dir(Binary(t))}, toolDirs(t), []string{os.Getenv("PATH")})
	p.Env = []string{
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
		"HOME=" + p.Home,
		"TMPDIR=" + p.Temp,
		"LANG=C.UTF-8",
		"GIT_CEILING_DIRECTORIES=" + base,
	}
	if options, set := os.LookupEnv("GORACE"); set { // for the binary that `make race` builds
		p.Setenv("GORACE", options)
	}
	return p
}

// Setenv sets a variable for the commands to come.
func (p *Project) Setenv(name, value string) {
	p.Unsetenv(name)
	p.Env = append(p.Env, name+"="+value)
}

// Unsetenv removes a variable for the commands to come.
func (p *Project) Unsetenv(name string) {
	p.Env = slices.DeleteFunc(p.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// WriteFile writes a file and the folders above it. A relative name is in Dir.
func (p *Project) WriteFile(name, text string) {
	p.t.Helper()
	path := p.resolve(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

// ReadFile returns a file's text. A relative name is in Dir.
func (p *Project) ReadFile(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(p.resolve(name))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(text)
}

func (p *Project) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Command returns playhead with the arguments, not yet started. If it still
// runs when the test ends, it gets SIGTERM.
func (p *Project) Command(args ...string) *exec.Cmd {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), Binary(p.t), args...)
	cmd.Dir = p.Dir
	cmd.Env = slices.Clone(p.Env)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// Run runs playhead to its end. Any exit code is a result, not a failure.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	var stdout, stderr strings.Builder
	cmd := p.Command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			p.t.Fatalf("playhead %s: %v\n%s", strings.Join(args, " "), err, &stderr)
		}
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// MustRun is Run for a command that has to exit 0.
func (p *Project) MustRun(args ...string) Result {
	p.t.Helper()
	result := p.Run(args...)
	if result.Code != 0 {
		p.t.Fatalf("playhead %s: %v", strings.Join(args, " "), result)
	}
	return result
}

// A Result is what a command printed, and how it exited.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 after a signal
}

// String lays the result out for a failure's message.
func (r Result) String() string {
	return fmt.Sprintf("exit code %d\n[stdout]\n%s\n[stderr]\n%s", r.Code, r.Stdout, r.Stderr)
}
