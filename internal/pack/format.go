// Package pack reads and writes runs as files that people share.
//
// [Write] exports a run, and [Open] and [Pack.Import] bring one in. A pack may
// come from anyone, so Open checks all of it before any of it can be stored.
// [Rebuild] makes whole trees of the files that a pack had only the changes to.
// docs/pack-format.md is the format's specification.
package pack

import (
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// version is raised only for a change that an older reader must not overlook.
// It skips fields that it does not know.
const version = 1

// What a pack holds.
const (
	runName   = "run.json"
	callsName = "calls.jsonl"
	blobsName = "blobs"
)

// The limits. Sizes are in bytes, as unpacked.
const (
	maxRunSize  = 16 << 20
	maxLineSize = 16 << 20
	maxBlobSize = 256 << 20
	maxPackSize = 4 << 30
	// leastCounted is what a blob counts for at least, since to open one takes time too.
	leastCounted = 2 << 10

	maxBlobs  = 500_000
	maxCalls  = 100_000
	maxValues = 600_000 // in one JSON text, whose decoded form is many times its size
	maxItems  = 250_000 // in one request
	// maxAllItems bounds the time that ranges can ask for. A conversation of 16,000 calls has as many.
	maxAllItems = 1 << 28
	// reach is how many calls back a range may point.
	reach = 32
)

// runFile is run.json.
type runFile struct {
	Version   int           `json:"playhead_pack"`
	ID        string        `json:"id"`
	Name      string        `json:"name,omitempty"`
	Kind      trace.RunKind `json:"kind"`
	Title     string        `json:"title,omitempty"`
	Command   []word        `json:"command"`
	Agent     agentInfo     `json:"agent,omitzero"`
	Wiring    trace.Wiring  `json:"wiring,omitzero"`
	Workspace string        `json:"workspace,omitempty"`
	Home      string        `json:"home,omitempty"`
	Sandboxed bool          `json:"sandboxed"`

	StartCommit string `json:"start_commit,omitempty"`
	EndCommit   string `json:"end_commit,omitempty"`

	Status    trace.Status  `json:"status"`
	Started   time.Time     `json:"started"`
	Ended     time.Time     `json:"ended,omitzero"`
	ExitCode  *int          `json:"exit_code"`
	Verdict   trace.Verdict `json:"verdict,omitempty"`
	Findings  []string      `json:"findings,omitempty"`
	Problem   string        `json:"problem,omitempty"`
	Hosts     []trace.Host  `json:"hosts,omitempty"`
	ForkedAt  int           `json:"forked_at,omitempty"`
	Edits     []trace.Edit  `json:"edits,omitempty"`
	CallCount int           `json:"call_count"`

	Redactions []trace.Redaction `json:"redactions,omitempty"`

	Events   []event   `json:"events,omitempty"`
	Output   []ref     `json:"output,omitempty"`
	Files    *fileList `json:"files,omitempty"`
	Sessions []session `json:"sessions,omitempty"`
}

type agentInfo struct {
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
}

// A Scope says how much of the workspace goes along.
type Scope string

// The scopes.
const (
	Changed Scope = "changed"
	All     Scope = "all"
	None    Scope = "none"
)

// A fileList is the workspace, as the changes from each moment to the next.
type fileList struct {
	Scope  Scope       `json:"scope"`
	Root   string      `json:"root"`
	Branch string      `json:"branch,omitempty"`
	Start  []fileEntry `json:"start,omitempty"`
	Steps  []fileStep  `json:"steps,omitempty"`
	End    []fileEntry `json:"end,omitempty"`
	LostAt int         `json:"lost_at,omitempty"` // the moment from which they are not known
}

// A fileStep is what had changed when a call arrived, or before that when a tool call ended.
type fileStep struct {
	Call    int         `json:"call"`
	Ended   int         `json:"ended,omitempty"`
	Changes []fileEntry `json:"changes"`
}

type fileEntry struct {
	Path     string `json:"path"`
	Kind     string `json:"kind"`
	Mode     string `json:"mode,omitempty"`
	Content  ref    `json:"content,omitempty"`
	Replaces string `json:"replaces,omitempty"` // git's id for what the first commit has there
	Reason   string `json:"reason,omitempty"`
}

// A callLine is one line of calls.jsonl. Times are in microseconds.
type callLine struct {
	N       int            `json:"n"`
	Kind    trace.CallKind `json:"kind"`
	Role    trace.Role     `json:"role"`
	Model   string         `json:"model,omitempty"`
	Summary string         `json:"summary,omitempty"` // of the answer, for a reviewer; never read

	Provider string       `json:"provider,omitempty"`
	Origin   string       `json:"origin"`
	Method   string       `json:"method"`
	Path     string       `json:"path"`
	Status   int          `json:"status"`
	Stream   bool         `json:"stream"`
	Ending   trace.Ending `json:"ending"`
	Follows  int          `json:"follows,omitempty"`
	OldTurns int          `json:"old_turns,omitempty"`

	Started   int64 `json:"started_us"`
	FirstByte int64 `json:"first_byte_us"`
	Duration  int64 `json:"duration_us"`

	Source  trace.Source `json:"source"`
	Match   trace.Match  `json:"match,omitempty"`
	Matched int          `json:"matched,omitempty"`
	usage
	Cost *float64 `json:"cost_usd"`

	Request  requestParts `json:"request"`
	Response messageParts `json:"response"`
}

// usage converts to trace.Usage.
type usage struct {
	Input  *int64 `json:"input_tokens"`
	Cached *int64 `json:"cached_tokens"`
	Output *int64 `json:"output_tokens"`

	CacheWrites     int64 `json:"cache_write_tokens,omitempty"`
	LongCacheWrites int64 `json:"long_cache_write_tokens,omitempty"`
	Reasoning       int64 `json:"reasoning_tokens,omitempty"`
	WebSearches     int64 `json:"web_searches,omitempty"`
}

type messageParts struct {
	Header ref `json:"header"`
	Body   ref `json:"body"`
}

// requestParts is a chunk.Request: its Body is the outline.
type requestParts struct {
	messageParts
	Lists []listParts `json:"lists,omitempty"`
}

type listParts struct {
	Field string     `json:"field"`
	At    int        `json:"at"`
	Bare  bool       `json:"bare,omitempty"`
	Items []item     `json:"items"`
	Cuts  []cutParts `json:"cuts,omitempty"`
}

type cutParts struct {
	Item int `json:"item"`
	At   int `json:"at"`
	Text ref `json:"text"`
}

// A span is a range of the items that an earlier call had in the same field.
type span struct {
	Call  int `json:"call"`
	From  int `json:"from"`
	Count int `json:"count"`
}

// An outputLine is one line of a blob of output.
type outputLine struct {
	At     int64  `json:"at_us"`
	Stream string `json:"stream"`
	Text   string `json:"text,omitempty"`
	Bytes  []byte `json:"base64,omitempty"` // in place of a text that is not UTF-8
}
