// Package trace holds playhead's nouns: a [Run] is made of [Call]s and of
// terminal [Output], and a model call's bytes are read as [Turn]s and an
// [Answer].
//
// It has no behaviour to speak of, and imports nothing of ours.
package trace

import (
	"strings"
	"time"
)

// A Run is one execution of an agent.
type Run struct {
	ID      string
	Name    string // empty unless a person gave one
	Kind    RunKind
	Parent  string // the id of the run that this one replays, forks, rewinds or resumes
	Command []string
	Title   string // the start of the first prompt

	ForkedAt int    // the parent's call at which a fork goes live, or that a rewind went back to; 0 for its end
	Edits    []Edit // in the order of their calls; a replay or a fork inherits those that it passes

	External bool // it came from a pack or a capture, or descends from a run that did
	Imported bool // it is External, or its store is not one that the user made or has trusted

	Files Files
	// Redactions are the rules that have masked the run, or the one that it replays.
	Redactions []Redaction

	Agent       Agent
	Wiring      Wiring
	Workspace   string // the folder that the agent started in
	Home        string
	Sandboxed   bool
	StartCommit string // empty outside git, or before the first commit
	EndCommit   string

	Status   Status
	Started  time.Time
	Ended    time.Time // zero until the run has ended
	Received time.Time // when it was unpacked or imported; zero for a run that was made here
	ExitCode *int
	Verdict  Verdict  // replays only
	Findings []string // why a replay got its verdict, one line each
	Problem  string   // why playhead stopped the run, or stopped recording it
	Hosts    []Host   // what the agent reached, or tried to, without being recorded

	Totals Totals
}

// RunFailed is the outcome of a run that finished with an exit code other than 0.
const RunFailed = "failed"

// Outcome says in one word how the run went: its status until it has finished,
// then a replay's verdict, else [RunFailed] or "finished".
func (r Run) Outcome() string {
	switch {
	case r.Status != Finished:
		return string(r.Status)
	case r.Verdict != "":
		return string(r.Verdict)
	case r.ExitCode != nil && *r.ExitCode != 0:
		return RunFailed
	}
	return string(Finished)
}

// NoCommand is the whole command of a run that was imported from a capture.
const NoCommand = "<no-recorded-command>"

// HasCommand reports whether the run can be started without being given a command.
func (r Run) HasCommand() bool { return len(r.Command) > 0 && r.Command[0] != NoCommand }

// RunKind says where a run's answers came from.
type RunKind string

// The kinds of run.
const (
	Record RunKind = "record"
	Replay RunKind = "replay"
	Fork   RunKind = "fork"
	Import RunKind = "import" // from another recorder's capture
	Rewind RunKind = "rewind"
	// Saved is the files that a restore was about to overwrite. It has no calls,
	// and is in no list: only its id finds it.
	Saved RunKind = "saved"
)

// Status says whether a run is over, and whether its recording is whole.
type Status string

// The statuses of a run.
const (
	Running     Status = "running"
	Finished    Status = "finished"
	Interrupted Status = "interrupted" // playhead was killed, or could no longer write
)

// A Verdict says how a replay compares with its recording.
type Verdict string

// The verdicts, from best to worst.
const (
	Identical Verdict = "identical"
	Drifted   Verdict = "drifted"
	Diverged  Verdict = "diverged"
)

// An Edit is what a fork changes in its agent's requests, from one call on. The
// stored requests are the agent's own, without it.
type Edit struct {
	Call  int    `json:"call"` // of the run that has the edit
	Model string `json:"model,omitempty"`
	Say   string `json:"say,omitempty"` // the person's words, at the end of that call's conversation
}

// A Redaction is a rule that has put placeholders in a run. A replay needs it to
// know its own values for those.
type Redaction struct {
	Pattern string `json:"pattern"`        // email, uuid, secrets or /REGEX/
	Path    string `json:"path,omitempty"` // the JSON path that it is confined to

	// A rule of a gitleaks file has its id, and may have the rest.
	Gitleaks string   `json:"gitleaks,omitempty"`
	Group    int      `json:"group,omitempty"`
	Entropy  float64  `json:"entropy,omitempty"`
	Keywords []string `json:"keywords,omitempty"`
}

// WasConfined reports whether the run, or the recording that it goes back to, was made in a sandbox.
func (r Run) WasConfined() bool { return r.Sandboxed && !r.Wiring.AsOutside }

// AgentName returns a known agent's name, else the program's.
func (r Run) AgentName() string {
	if r.Agent.Name != "" || len(r.Command) == 0 {
		return r.Agent.Name
	}
	if !r.HasCommand() {
		return "no command"
	}
	return r.Command[0][strings.LastIndexByte(r.Command[0], '/')+1:]
}
