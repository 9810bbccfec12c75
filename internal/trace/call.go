package trace

import "time"

// A Call is one request and its answer, without their bytes.
type Call struct {
	N       int // from 1, in order of arrival
	Kind    CallKind
	Role    Role
	Follows int // the call whose conversation this one continues; 0 for none
	// OldTurns counts the request's leading turns that the followed call had
	// already sent.
	OldTurns int

	Provider string // anthropic, openai, google, azure, vertex or bedrock; empty for a tool call
	Model    string // the answer's, else the request's
	Origin   string // the upstream's scheme and host
	Method   string
	Path     string // escaped, with its query, without credentials
	Status   int    // 0 when no answer began
	Stream   bool
	Ending   Ending

	Started   time.Duration // since the run's start
	FirstByte time.Duration // since the call's start
	Duration  time.Duration

	Source  Source
	Match   Match // empty for a live call
	Matched int   // the parent run's call that answered; 0 for none

	Usage Usage
	Cost  *float64 // dollars; nil when the price or the usage is unknown
}

// Complete reports whether the whole answer reached the agent.
func (c Call) Complete() bool { return c.Ending == Clean }

// Succeeded reports whether the answer's status was a success.
func (c Call) Succeeded() bool { return c.Status >= 200 && c.Status < 300 }

// IsValue reports whether the call read the clock or drew a random value.
func (c Call) IsValue() bool { return c.Kind == ClockCall || c.Kind == RandomCall }

// CallKind says what was called.
type CallKind string

// The kinds of call.
const (
	ModelCall  CallKind = "model"
	ToolCall   CallKind = "tool"
	ClockCall  CallKind = "clock"
	RandomCall CallKind = "random"
	OtherCall  CallKind = "other" // token counts, embeddings, uploads
)

// Role says which of an agent's conversations a call belongs to.
type Role string

// The roles of a call.
const (
	Main     Role = "main"
	Subagent Role = "subagent"
	Side     Role = "side" // a title, a routing question or the like
)

// An Ending says how an answer ended.
type Ending string

// The endings of an answer.
const (
	Clean       Ending = "clean"
	Broken      Ending = "broken"      // the upstream died or stalled
	Abandoned   Ending = "abandoned"   // the agent hung up
	Unreachable Ending = "unreachable" // the answer is playhead's own 502
)

// Source says where an answer came from.
type Source string

// The sources of an answer.
const (
	Live     Source = "live"
	Recorded Source = "recorded"
)

// A Match says how a request compares with the recorded one that answered it.
type Match string

// The matches, from best to worst.
const (
	Exact Match = "exact"
	Drift Match = "drift"
	Miss  Match = "miss"
)

// Usage counts a call's tokens, the same way for every provider. A nil count
// was not reported, which is not the same as 0.
type Usage struct {
	Input  *int64 // the whole prompt, cache reads and writes included
	Cached *int64 // cache reads
	Output *int64 // reasoning included

	CacheWrites     int64 // part of Input
	LongCacheWrites int64 // the part of CacheWrites that is kept for an hour
	Reasoning       int64 // part of Output
	WebSearches     int64 // searches that the provider ran, and bills by the piece
}
