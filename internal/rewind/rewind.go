// Package rewind takes a person back to a moment of a run: its files, and its
// agent with the conversation so far.
//
// [Turns] and [Chain] list the prompts to choose from. [Open] checks a [Request]
// and changes nothing. The caller then has [Job.SaveFiles] keep the checkout, and
// the job's [restore.Job] change it, and runs [Job.Spec].
// Nothing is run again, and the session of the run is only read.
package rewind

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/restore"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// End stands for a call's number, and means after the run's last answer.
const End = snapshot.End

// A Request says where to go back to.
type Request struct {
	Run       trace.Run
	At        int      // a main call's number, or End
	Command   []string // starts the same agent; empty for the run's own
	Say       string   // the next prompt; empty to offer the old one
	KeepFiles bool     // only the conversation goes back

	Sandbox, NoSandbox bool // with neither, it is as the run had it

	Here     string // where the person stands
	Env      environ.Env
	Terminal bool // they are at one
}

// A Job is a request that has been checked. Close it.
type Job struct {
	Request
	Files     *restore.Job // prepared; nil with KeepFiles
	Prompt    string       // the one that the run had at that point, if any
	Headless  bool         // the agent will take one prompt, and end
	Sandboxed bool
	Notes     []string // for the person

	store    *store.Store
	command  agent.Command
	session  []byte
	checkout string
	dir      string // where the agent is to start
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
	err := cmp.Or(j.chooseCommand(), j.chooseSandbox(), j.planFiles())
	if err = cmp.Or(<-cut, err); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	j.dropLongPrompt()
	return j, nil
}

func (j *Job) notef(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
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

// Spec returns the run that goes on from that moment. Ask for it once the files are back.
func (j *Job) Spec() runner.Spec {
	spec := runner.Spec{
		Store: j.store, Dir: j.startDir(), Sandbox: j.Sandboxed,
		Rewind: &runner.Rewind{Run: j.Run.ID, External: j.Run.External, Session: j.session},
	}
	if j.At != End {
		spec.Rewind.At = j.At
	}
	spec.Command, spec.Rewind.Typed = j.command.With(agent.Opening{Text: cmp.Or(j.Say, j.Prompt), Send: j.Say != "", Headless: j.Headless})
	return spec
}
