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

// Files says what a run's snapshots are of.
type Files struct {
	Root    string `json:"root,omitempty"`    // the checkout around the workspace, as the agent saw it
	Missing string `json:"missing,omitempty"` // why the run has no snapshots, or none after some call
	// Packed is set while they are as a pack brought them.
	Packed *Packed `json:"packed,omitempty"`
}

// ArePartial reports whether the snapshots hold only what differs from the run's
// first commit. They cannot stand for a checkout until they have been rebuilt.
func (f Files) ArePartial() bool { return f.Packed != nil && f.Packed.Partial }

// Packed says what a pack's files lack to be a checkout.
type Packed struct {
	// Partial says that they are only those which differ from the run's first commit at some time.
	Partial bool   `json:"partial,omitempty"`
	Branch  string `json:"branch,omitempty"`
	// Replaced has git's ids for the files of that commit which were changed or gone at the start.
	Replaced map[string]string `json:"replaced,omitempty"`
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

// Agent identifies the program that ran.
type Agent struct {
	Name    string // claude, codex, gemini or opencode; empty for any other program
	Path    string
	Version string // empty when unknown
}

// Wiring is what a replay must know to start an agent as its recording did.
type Wiring struct {
	// Keys names the provider key variables that were set. Values are never kept.
	Keys []string `json:"keys,omitempty"`
	// Variables are the harmless ones that were set, such as a region or a model.
	Variables map[string]string `json:"variables,omitempty"`
	// Proxied names the base URLs that the agent was not given, so that it
	// reached the real host names through the proxy.
	Proxied []string `json:"proxied,omitempty"`
	// AsOutside says that the run's sandbox only contained the repeat of one that had none.
	AsOutside bool `json:"as_outside,omitempty"`
	// Settled has the answers that an agent at a terminal had to its opening
	// questions, such as whether to trust the folder. An open one is "".
	Settled map[string]string `json:"settled,omitempty"`
	// Declared is the hosts that the settings had the sidecar read.
	Declared []Declared `json:"declared,omitempty"`
	// Servers names the agent's MCP servers that were wrapped.
	Servers []string `json:"servers,omitempty"`
	// Board says that the agent was given the board's tools.
	Board bool `json:"board,omitempty"`
	// Hooks names the agents whose settings had playhead's hooks.
	Hooks []string `json:"hooks,omitempty"`
	// Signed names the providers whose requests were signed with SigV4, and so
	// cannot be edited.
	Signed []string `json:"signed,omitempty"`
	// StandIns are the vault's secrets that the run had, so that a replay needs no vault.
	StandIns []StandIn `json:"stand_ins,omitempty"`
}

// A StandIn names a secret, and where it could go. It has neither the value nor what stood in for it.
type StandIn struct {
	Name       string   `json:"name"`
	Hosts      []string `json:"hosts,omitempty"`
	Registries []string `json:"npm,omitempty"`
	Variable   bool     `json:"variable,omitempty"` // the run's command had it in its environment
	Ask        bool     `json:"ask,omitempty"`      // a person decided at each use
	Later      bool     `json:"later,omitempty"`    // it was granted only during the run
}

// Declared is an origin whose calls are recorded because the settings say so.
type Declared struct {
	Scheme   string `json:"scheme"`
	Pattern  string `json:"host"`
	Port     string `json:"port"`
	Provider string `json:"format,omitempty"` // empty for tool calls
}

// A Host is a destination whose traffic was not recorded.
type Host struct {
	Address     string `json:"address"` // host:port
	Connections int    `json:"connections"`
	Blocked     bool   `json:"blocked"`
}

// Totals sums a run's calls.
type Totals struct {
	Calls        int
	InputTokens  int64
	CachedTokens int64
	OutputTokens int64
	KnownCost    float64 // dollars, over the calls that have a cost
	Priced       int     // calls that have a cost
	Unpriced     int     // calls that were answered in full and have none
}

// Add counts one more call.
func (t *Totals) Add(c Call) {
	t.Calls++
	t.InputTokens += orZero(c.Usage.Input)
	t.CachedTokens += orZero(c.Usage.Cached)
	t.OutputTokens += orZero(c.Usage.Output)
	switch {
	case c.Cost != nil:
		t.Priced++
		t.KnownCost += *c.Cost
	case c.Kind == ModelCall && c.Complete() && c.Succeeded():
		t.Unpriced++
	}
}

// Cost returns the run's cost in dollars, or nil when it is unknown.
func (t Totals) Cost() *float64 {
	if t.Unpriced > 0 || t.Priced == 0 {
		return nil
	}
	return &t.KnownCost
}

func orZero(n *int64) int64 {
	if n == nil {
		return 0
	}
	return *n
}
