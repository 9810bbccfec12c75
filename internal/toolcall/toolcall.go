// Package toolcall is the protocol by which a program in a run asks its sidecar
// about a tool call, and reports the result. docs/sdk-protocol.md describes it.
//
// A [Call] gets a [Reply]. If that says to run the tool, an [End] follows.
// [Handler] is the sidecar's side, and a [Client] the program's.
package toolcall

import (
	"encoding/json"

	"github.com/playhead/playhead/internal/trace"
)

// Service is the protocol's name in its URLs: $PLAYHEAD_URL/_playhead/sdk/v1/begin.
const Service = "sdk"

// A Call is a tool call that is about to be made. All but Effect and Side must
// agree with a recorded one for that to answer it.
type Call struct {
	Server    string          `json:"server,omitempty"` // an MCP server's name; empty for a function of the program's
	Method    string          `json:"method,omitempty"` // MCP's, such as tools/call
	Name      string          `json:"name,omitempty"`   // the tool's
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Within    string          `json:"within,omitempty"` // the running tool that makes this call

	Effect Effect `json:"effect,omitempty"`
	// Side marks a call that only sets up or keeps up a connection, such as
	// initialize or tools/list. It is a read, and never decides a verdict.
	Side bool `json:"side,omitempty"`
}

// An Effect says whether a tool changes anything. One that does not say, writes.
type Effect string

// The effects.
const (
	Read  Effect = "read"
	Write Effect = "write"
)

// A Reply says what becomes of a call.
type Reply struct {
	Action  Action `json:"action"`
	ID      int    `json:"id,omitempty"` // for Run and Wait, to be named in what follows
	Outcome        // for Replay
	// Message is for the agent: why the call is blocked, or has no result.
	Message string `json:"message,omitempty"`
	// WaitMS is how long an unfinished call is to stay open before it fails with Message.
	WaitMS int64 `json:"wait_ms,omitempty"`
}

// An Action is what a program is to do about a call.
type Action string

// The actions.
const (
	Run    Action = "run"
	Replay Action = "replay"
	Block  Action = "block"
	Wait   Action = "wait" // only for a recorded call that was Async
)

// An Outcome is how a call ended: with a result, with an error, or not at all.
type Outcome struct {
	Result     json.RawMessage `json:"result,omitempty"`
	Error      json.RawMessage `json:"error,omitempty"`      // an object with a "message"
	Unfinished bool            `json:"unfinished,omitempty"` // it was cancelled, or its server died
	// Async says that the program did other things while the tool ran.
	Async bool `json:"async,omitempty"`
	// Messages is whatever came along, such as MCP's progress notifications.
	Messages []json.RawMessage `json:"messages,omitempty"`
}

// An End reports a call that has run.
type End struct {
	ID int `json:"id"`
	Outcome
}

// A callList is the answer to a request for side calls.
type callList struct {
	Calls []Call `json:"calls"`
}

// Status describes the run.
type Status struct {
	Run  string        `json:"run"`
	Mode trace.RunKind `json:"mode"` // Record, Replay or Fork
	Live bool          `json:"live"` // it is a recording, or a fork that has passed its point
}

// A Named is the request for a value or a mark.
type Named struct {
	Name string `json:"name"`
}

// The names of the values.
const (
	Now    = "now"
	Random = "random"
	UUID   = "uuid"
)
