package runner

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/session"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/store"
)

// maxPrompt is below what Linux allows for one argument.
const maxPrompt = 120 << 10

// A Job is what an agent is to do with nobody at the keyboard.
type Job struct {
	Agent  []string // the command that starts it, with any options and no prompt
	Prompt string   // opens a conversation
	// After is the id of a run to go on from, or "". If that run kept a session
	// of this agent's, the agent resumes it, and gets FollowUp in place of Prompt.
	After    string
	FollowUp string
	AsTyped  bool // Agent is the whole command, and gets no prompt
}

// A resumption is the session that a recording goes on with.
type resumption struct {
	run     string
	session []byte
}

// ForJob completes a spec, which has its Store, so that it records a job in the
// sandbox. It returns the prompt that the agent will get, and starts nothing.
func ForJob(spec Spec, job Job) (_ Spec, prompt string, err error) {
	if spec.resumes, err = findSession(spec.Store, job); err != nil {
		return spec, "", fmt.Errorf("read the conversation of run %s: %w", job.After, err)
	}
	if prompt = job.Prompt; spec.resumes != nil {
		prompt = job.FollowUp
	}
	if len(prompt) > maxPrompt {
		return spec, "", SetupError{fmt.Errorf("the prompt has %d KiB, and an agent can be given %d: put the bulk in a file, and name that", len(prompt)>>10, maxPrompt>>10)}
	}
	spec.Command, spec.Sandbox, spec.NoInput = agent.Unattended(job.Agent, prompt), true, true
	if job.AsTyped {
		spec.Command = job.Agent
	}
	return spec, prompt, nil
}

// Resumes reports whether [ForJob] has found a conversation to go on with.
func (s *Spec) Resumes() bool { return s.resumes != nil }

// findSession returns nil if the job has to begin a new conversation.
func findSession(st *store.Store, job Job) (*resumption, error) {
	command, known := agent.ReadCommand(job.Agent)
	if job.After == "" || job.AsTyped || !known {
		return nil, nil
	}
	earlier, err := st.Find(job.After)
	if errors.Is(err, store.ErrNoRun) || err == nil && (earlier.Imported || earlier.Agent.Name != command.Agent.Name) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	history, err := session.Read(st, earlier)
	if errors.Is(err, session.ErrNotKept) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if text := history.End().Text; len(text) > 0 {
		return &resumption{earlier.ID, text}, nil
	}
	return nil, nil
}

// openStreams chooses the agent's standard streams, and returns what closes those that it opened.
func (r *run) openStreams() (closeAll func(), err error) {
	r.streams = [3]*os.File{os.Stdin, os.Stdout, os.Stderr}
	if r.Output != nil {
		r.streams[1], r.streams[2] = r.Output, r.Output
	}
	if !r.NoInput {
		return func() {}, nil
	}
	r.streams[0], err = os.Open(os.DevNull)
	return func() { r.streams[0].Close() }, err
}

// stopWith ends a process that nobody attends when ctx ends, until the result is called.
func (r *run) stopWith(ctx context.Context) (release func()) {
	forget := func() bool { return false }
	if r.NoInput {
		r.control.started = func(p *supervisor.Process) { forget = context.AfterFunc(ctx, p.Stop) }
	}
	return func() { forget() }
}
