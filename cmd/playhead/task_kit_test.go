//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/testkit"
)

// atGate is a script's way to wait for [taskRepo.release]. Git ignores both of its files.
const atGate = `touch gate.waiting; until [ -e gate.open ]; do sleep 0.05; done; rm gate.open`

// A taskRepo is a project with one commit.
type taskRepo struct {
	*testkit.Project
	t *testing.T
}

func newTaskRepo(t *testing.T) taskRepo { return asTaskRepo(t, testkit.NewProject(t)) }

func asTaskRepo(t *testing.T, project *testkit.Project) taskRepo {
	p := taskRepo{project, t}
	p.WriteFile(".gitignore", "gate.*\n")
	p.WriteFile("a.txt", "one\n")
	p.sh("git init -qb main; git config user.name Tester; git config user.email tester@example.com; git add .; git commit -qm First")
	t.Cleanup(func() { closeTerminals(t, project) })
	return p
}

// sh runs a script as the person, in the main checkout.
func (p taskRepo) sh(script string, args ...string) string {
	p.t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p taskRepo) configure(tasksTable string) {
	p.WriteFile("playhead.toml", "[tasks]\n"+tasksTable+"\n")
	p.MustRun("trust", "--yes")
}

func (p taskRepo) add(title, script string, flags ...string) {
	p.t.Helper()
	p.MustRun(slices.Concat([]string{"task", "add", title}, flags, []string{"--", "sh", "-ec", script})...)
}

// finish adds a task, and runs it until it awaits acceptance.
func (p taskRepo) finish(title, script string, flags ...string) board.Task {
	p.t.Helper()
	p.add(title, script, flags...)
	p.MustRun("task", "run", title)
	return p.task(title)
}

func (p taskRepo) decode(into any, args ...string) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.MustRun(append(args, "--json")...).Stdout), into); err != nil {
		p.t.Fatal(err)
	}
}

func (p taskRepo) task(title string) (task board.Task) {
	p.t.Helper()
	p.decode(&task, "task", "show", title)
	return task
}

func (p taskRepo) await(title, what string, holds func(board.Task) bool) board.Task {
	p.t.Helper()
	for limit := time.Now().Add(2 * hangLimit); ; time.Sleep(50 * time.Millisecond) {
		if task := p.task(title); holds(task) {
			return task
		} else if time.Now().After(limit) {
			p.t.Fatalf("%s never came to %s: %+v", title, what, task)
		}
	}
}

func (p taskRepo) awaitState(title string, state board.State) board.Task {
	p.t.Helper()
	return p.await(title, "be "+state.Words(), func(task board.Task) bool { return task.State == state })
}

// awaitGate returns once the task's script has come to [atGate] anew.
func (p taskRepo) awaitGate(title string) board.Task {
	p.t.Helper()
	p.await(title, "its gate", func(task board.Task) bool {
		return task.Worktree != "" && os.Remove(filepath.Join(task.Worktree, "gate.waiting")) == nil
	})
	return p.task(title)
}

func (p taskRepo) release(task board.Task) {
	p.WriteFile(filepath.Join(task.Worktree, "gate.open"), "")
}

// start runs playhead in the background. It must be waited for.
func (p taskRepo) start(args ...string) *exec.Cmd {
	p.t.Helper()
	cmd := p.Command(args...)
	cmd.Stderr = p.t.Output()
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	return cmd
}

func (p taskRepo) wantExit(cmd *exec.Cmd, code int) {
	p.t.Helper()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v ended with %v, and not with exit %d", cmd.Args[1:], err, code)
	}
}

// wantFailure runs playhead, and wants an exit code and some words.
func (p taskRepo) wantFailure(code int, words string, args ...string) {
	p.t.Helper()
	if result := p.Run(args...); result.Code != code || !strings.Contains(result.Stderr, words) {
		p.t.Errorf("%q: want exit %d and %q, got %v", args, code, words, result)
	}
}

func (p taskRepo) terminalOf(task board.Task) terminal.Info {
	p.t.Helper()
	var all []terminal.Info
	p.decode(&all, "terminals")
	at := slices.IndexFunc(all, func(info terminal.Info) bool { return info.ID == task.Latest().Terminal })
	if at < 0 {
		p.t.Fatalf("the terminal of %+v is not among %+v", task, all)
	}
	return all[at]
}

func (p taskRepo) onBranch(task board.Task, file string) string {
	p.t.Helper()
	return p.sh(`git show "$1"`, task.Branch+":"+file)
}
