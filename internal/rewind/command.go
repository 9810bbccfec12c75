package rewind

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/trace"
)

func (j *Job) chooseCommand() error {
	name, args := j.Run.Agent.Name, j.Command
	if len(args) == 0 {
		args = j.Run.Command
	}
	var known bool
	j.command, known = agent.ReadCommand(args)
	switch {
	case known && j.command.Agent.Name == name:
	case len(j.Command) > 0:
		return fmt.Errorf("the session of run %s is %s's: the command after -- must start %[2]s", j.Run.ID, name)
	default:
		args = []string{name}
		j.command, _ = agent.ReadCommand(args)
		j.notef("another program started %s in that run, so it now starts with no options; give them as `-- %[1]s ...`", name)
	}
	j.noteWhatIsLost()
	j.Headless = j.command.Headless() || !j.Terminal
	if _, err := exec.LookPath(args[0]); err != nil && !errors.Is(err, exec.ErrDot) && (filepath.IsAbs(args[0]) || !strings.Contains(args[0], "/")) {
		return fmt.Errorf("cannot start %q: install it, or give the command that starts %s after --", args[0], name)
	}
	return nil
}

// noteWhatIsLost names what the run had, and its command cannot bring back.
func (j *Job) noteWhatIsLost() {
	name := j.Run.Agent.Name
	for _, edit := range j.Run.Edits {
		if edit.Model != "" && len(j.Command) == 0 {
			j.notef("the fork used the model %s without the agent knowing; to go on with it, give `-- %s --model NAME`", edit.Model, name)
		}
	}
	if args, _ := j.command.With(agent.Opening{}); strings.Contains(strings.Join(args, " "), secret.CredentialMarker) {
		j.notef("the command has %s in place of a value; if that matters, give the command after --", secret.CredentialMarker)
	}
	if j.command.LosesWorktree() {
		j.notef("--worktree is left out, as it would make a new one: %s now works in the checkout itself", name)
	}
}

func (j *Job) chooseSandbox() error {
	j.Sandboxed = j.Sandbox || !j.NoSandbox && j.wasSandboxed()
	if j.Run.Imported && !j.Sandboxed && len(j.Command) == 0 {
		return fmt.Errorf("run %s is imported, so its command runs only in the sandbox: leave out --no-sandbox, or give a command of your own after --", j.Run.ID)
	}
	return nil
}

// wasSandboxed reports whether the person had the agent in the sandbox. A fork always is, so its recording counts.
func (j *Job) wasSandboxed() bool {
	run := j.Run
	for seen := map[string]bool{}; (run.Kind == trace.Fork || run.Kind == trace.Replay) && !seen[run.ID]; {
		parent, err := j.store.Find(run.Parent)
		if seen[run.ID] = true; err == nil {
			run = parent
		}
	}
	return run.Sandboxed || run.Imported || j.Run.Imported
}
