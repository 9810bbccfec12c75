// Package rewind takes a person back to a moment of a run: its files, and its
// agent with the conversation so far.
//
// [Turns] and [Chain] list the prompts to choose from. [Open] checks a [Request]
// and changes nothing. The caller then has the job's [restore.Job] put back the
// files, and runs [Job.Spec]. Nothing is run again, and the session of the run
// is only read.
package rewind

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/restore"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/session"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// End stands for a call's number, and means after the run's last answer.
const End = snapshot.End

// A Request says where to go back to.
type Request struct {
	Run       trace.Run
	At        int      // a main call's number, or End
	Command   []string // starts the same agent; empty for the run's own
	KeepFiles bool     // only the conversation goes back

	Here     string // where the person stands
	Env      environ.Env
	Terminal bool // they are at one
}

// A Job is a request that has been checked. Close it.
type Job struct {
	Request
	Files    *restore.Job // prepared; nil with KeepFiles
	Prompt   string       // the one that the run had at that point, if any
	Headless bool         // the agent will take one prompt, and end
	Notes    []string     // for the person

	store   *store.Store
	command agent.Command
	session []byte
	dir     string
}

// Check says why a run cannot be rewound at all, if it cannot.
func Check(run trace.Run) error {
	switch {
	case !agent.ByName(run.Agent.Name).HasSessions():
		return fmt.Errorf("run %s is not of a known agent (%s), so it has no session to go on from: "+
			"`playhead fork %[1]s --at N` replays any program to a call, and goes live there", run.ID, strings.Join(agent.Names(), ", "))
	case run.Status == trace.Running:
		return fmt.Errorf("run %s is still running: end its agent first", run.ID)
	case run.Kind == trace.Replay:
		return fmt.Errorf("run %s is a replay, and has no session of its own: rewind its recording %s", run.ID, run.Parent)
	}
	return nil
}

// Open checks a request, cuts the session and plans the files.
func Open(st *store.Store, request Request) (*Job, error) {
	j := &Job{Request: request, store: st}
	if err := Check(j.Run); err != nil {
		return nil, err
	}
	cut := make(chan error)
	go func() { cut <- j.cut() }() // a long session takes as long as all the files
	err := cmp.Or(j.chooseCommand(), j.planFiles())
	if err = cmp.Or(<-cut, err); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// Close releases the job.
func (j *Job) Close() error {
	if j.Files == nil {
		return nil
	}
	return j.Files.Close()
}

// When names the moment.
func (j *Job) When() string {
	if j.At == End {
		return "its end"
	}
	return fmt.Sprintf("call %d", j.At)
}

func (j *Job) cut() error {
	history, err := session.Read(j.store, j.Run)
	if errors.Is(err, session.ErrNotKept) {
		cause := "the agent saved none, or made no call"
		if j.Run.External {
			cause = "a pack has it only with --session"
		}
		return fmt.Errorf("run %s does not have its agent's session (%s): `playhead fork %[1]s --at N` needs none", j.Run.ID, cause)
	} else if err != nil {
		return err
	}
	if j.At == End {
		j.session = history.End().Text
		return nil
	}
	call, err := mainCall(j.store, j.Run, j.At)
	if err != nil {
		return err
	}
	cut, err := history.At(j.At)
	if err == nil {
		err = j.checkWhole(cut, call)
	}
	if errors.Is(err, session.ErrNotKept) {
		return fmt.Errorf("%w as far as call %d of run %s: choose an earlier call, or use `playhead fork`", err, j.At, j.Run.ID)
	}
	j.session, j.Prompt = cut.Text, cut.Prompt
	return err
}

func mainCall(st *store.Store, run trace.Run, n int) (trace.Call, error) {
	call, err := st.Call(run.ID, n)
	switch {
	case errors.Is(err, store.ErrNoCall):
		return call, fmt.Errorf("run %s has no call %d: `playhead show %[1]s --turns` lists its prompts, and `playhead show %[1]s` all its calls", run.ID, n)
	case err == nil && (call.Role != trace.Main || call.Kind != trace.ModelCall):
		return call, fmt.Errorf("call %d of run %s is not in the agent's main conversation: choose a model call that `playhead show %[2]s` lists as main", n, run.ID)
	}
	return call, err
}

// checkWhole makes sure that a cut has the last tool results that its call sent.
// A run that was killed may lack them, and its files would not fit its conversation.
func (j *Job) checkWhole(cut session.Cut, call trace.Call) error {
	steps, err := view.Steps(j.store, j.Run, []trace.Call{call})
	if err != nil || cut.Prompt != "" {
		return err
	}
	for _, turn := range slices.Backward(steps[0].Turns) {
		if turn.Speaker == trace.System {
			continue
		}
		for _, block := range turn.Blocks {
			if block.Kind == trace.ToolResult && bytes.LastIndex(cut.Text, []byte(block.CallID)) < 0 {
				return session.ErrNotKept
			}
		}
		break
	}
	return nil
}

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
		j.Notes = append(j.Notes, fmt.Sprintf("another program started %s in that run, so it now starts with no options; give them as `-- %[1]s ...`", name))
	}
	for _, edit := range j.Run.Edits {
		if edit.Model != "" && len(j.Command) == 0 {
			j.Notes = append(j.Notes, fmt.Sprintf("the fork used the model %s without the agent knowing; to go on with it, give `-- %s --model NAME`", edit.Model, name))
		}
	}
	j.Headless = j.command.Headless() || !j.Terminal
	if _, err := exec.LookPath(args[0]); err != nil && !errors.Is(err, exec.ErrDot) && (filepath.IsAbs(args[0]) || !strings.Contains(args[0], "/")) {
		return fmt.Errorf("cannot start %q: install it, or give the command that starts %s after --", args[0], name)
	}
	return nil
}

func (j *Job) planFiles() (err error) {
	checkout := restore.Checkout(j.Run, j.Here, j.Env)
	j.dir = j.Here
	if way, err := filepath.Rel(j.Run.Files.Root, j.Run.Workspace); err == nil && filepath.IsLocal(way) {
		j.dir = filepath.Join(checkout, way)
	}
	if was, _ := filepath.EvalSymlinks(j.Run.Files.Root); j.Run.Files.Root != "" && was != checkout {
		j.Notes = append(j.Notes, fmt.Sprintf("the conversation took place in %s, and may name paths there; the agent now works in %s", j.Run.Files.Root, checkout))
	}
	if j.KeepFiles {
		return nil
	}
	j.Files, err = restore.Open(j.store, restore.Request{
		Run: j.Run, At: j.At, Here: j.Here, Env: j.Env, Outputs: []*os.File{os.Stdout, os.Stderr},
	})
	if err != nil {
		return fmt.Errorf("%w; --keep-files rewinds the conversation alone", err)
	}
	return j.Files.Prepare()
}

// Sandboxed reports whether the person had the agent in the sandbox. A fork always is, so its recording counts.
func (j *Job) Sandboxed() bool {
	run := j.Run
	for seen := map[string]bool{}; (run.Kind == trace.Fork || run.Kind == trace.Replay) && !seen[run.ID]; {
		parent, err := j.store.Find(run.Parent)
		if seen[run.ID] = true; err == nil {
			run = parent
		}
	}
	return run.Sandboxed || run.Imported || j.Run.Imported
}

// Spec returns the run that goes on from that moment. It sends say, if there is
// any, and otherwise offers the old prompt.
func (j *Job) Spec(say string) runner.Spec {
	opening := agent.Opening{Text: say, Send: true, Headless: j.Headless}
	if say == "" {
		opening.Text, opening.Send = j.Prompt, false
	}
	spec := runner.Spec{Store: j.store, Dir: j.dir, Rewind: &runner.Rewind{Run: j.Run.ID, External: j.Run.External, Session: j.session}}
	if j.At != End {
		spec.Rewind.At = j.At
	}
	if info, err := os.Stat(j.dir); err != nil || !info.IsDir() {
		spec.Dir = j.Here
	}
	spec.Command, spec.Rewind.Typed = j.command.With(opening)
	return spec
}
