// Package view shows runs as people and scripts read them.
//
// [Run] and [Detail] are the JSON that commands print and the dashboard serves,
// whose fields are promised for good. [Steps] reads a run as a conversation, and
// the rest put figures into the same words for every front end.
package view

import (
	"encoding/json"
	"time"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Run is a run without its calls.
type Run struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Kind      trace.RunKind  `json:"kind"`
	Parent    *string        `json:"parent"`
	ForkedAt  *int           `json:"forked_at"`
	Edits     []trace.Edit   `json:"edits"`
	Command   []string       `json:"command"`
	Title     string         `json:"title"`
	Imported  bool           `json:"imported"`
	Sandboxed bool           `json:"sandboxed"`
	Status    trace.Status   `json:"status"`
	ExitCode  *int           `json:"exit_code"`
	Started   time.Time      `json:"started"`
	Ended     *time.Time     `json:"ended"`
	Verdict   *trace.Verdict `json:"verdict"`
	Findings  []string       `json:"findings"`
	Problem   *string        `json:"problem"`

	Agent struct {
		Name    *string `json:"name"`
		Path    string  `json:"path"`
		Version *string `json:"version"`
	} `json:"agent"`
	Workspace   string       `json:"workspace"`
	StartCommit *string      `json:"start_commit"`
	EndCommit   *string      `json:"end_commit"`
	Hosts       []trace.Host `json:"hosts"`

	CallCount    int      `json:"call_count"`
	InputTokens  *int64   `json:"input_tokens"`
	CachedTokens *int64   `json:"cached_tokens"`
	OutputTokens *int64   `json:"output_tokens"`
	Cost         *float64 `json:"cost_usd"`
	KnownCost    float64  `json:"known_cost_usd"`
}

// A Detail is a run with its calls.
type Detail struct {
	Run
	Calls  []Call  `json:"calls"`
	Events []Event `json:"events"`
	Files
}

// A Call is one call, with what its answer said.
type Call struct {
	N        int            `json:"n"`
	Kind     trace.CallKind `json:"kind"`
	Role     trace.Role     `json:"role"`
	Follows  *int           `json:"follows"`
	Provider *string        `json:"provider"`
	Model    *string        `json:"model"`
	Method   string         `json:"method"`
	Origin   string         `json:"origin"`
	Path     string         `json:"path"`
	Status   int            `json:"status"`
	Stream   bool           `json:"stream"`
	Complete bool           `json:"complete"`
	Ending   trace.Ending   `json:"ending"`
	Source   trace.Source   `json:"source"`
	Match    *trace.Match   `json:"match"`
	Matched  *int           `json:"matched"`

	StartedMS   int64 `json:"started_ms"`
	FirstByteMS int64 `json:"first_byte_ms"`
	DurationMS  int64 `json:"duration_ms"`

	InputTokens      *int64   `json:"input_tokens"`
	CachedTokens     *int64   `json:"cached_tokens"`
	CacheWriteTokens int64    `json:"cache_write_tokens"`
	OutputTokens     *int64   `json:"output_tokens"`
	ReasoningTokens  int64    `json:"reasoning_tokens"`
	Cost             *float64 `json:"cost_usd"`

	Text      string     `json:"text"`
	ToolCalls []ToolCall `json:"tool_calls"`
	Error     *string    `json:"error"`
	Files     []string   `json:"files"`

	Tool    *Tool `json:"tool"`     // null for a call over HTTP
	AskedBy *int  `json:"asked_by"` // the model call that asked for a tool call
}

// A ToolCall is a tool that an answer asks the agent to run.
type ToolCall struct {
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
}

// Summary returns a run's JSON.
func Summary(r trace.Run) Run {
	run := Run{
		ID: r.ID, Name: r.Name, Kind: r.Kind, Parent: orNull(r.Parent), Command: orEmpty(r.Command), Title: r.Title,
		ForkedAt: orNull(r.ForkedAt), Edits: orEmpty(r.Edits),
		Imported: r.Imported, Sandboxed: r.Sandboxed, Status: r.Status, ExitCode: r.ExitCode, Started: r.Started.UTC(),
		Verdict: orNull(r.Verdict), Findings: orEmpty(r.Findings), Problem: orNull(r.Problem),
		Workspace: r.Workspace, StartCommit: orNull(r.StartCommit), EndCommit: orNull(r.EndCommit), Hosts: orEmpty(r.Hosts),
		CallCount: r.Totals.Calls, Cost: r.Totals.Cost(),
		KnownCost: r.Totals.KnownCost, InputTokens: orNull(r.Totals.InputTokens), OutputTokens: orNull(r.Totals.OutputTokens),
	}
	if run.InputTokens != nil {
		run.CachedTokens = &r.Totals.CachedTokens
	}
	run.Agent.Name, run.Agent.Path, run.Agent.Version = orNull(r.Agent.Name), r.Agent.Path, orNull(r.Agent.Version)
	if !r.Ended.IsZero() {
		run.Ended = new(r.Ended.UTC())
	}
	return run
}

// Summaries returns the JSON of a list of runs, which is never null.
func Summaries(runs []trace.Run) []Run {
	summaries := make([]Run, len(runs))
	for i, run := range runs {
		summaries[i] = Summary(run)
	}
	return summaries
}

// Describe returns the JSON of a run with its calls.
func Describe(st *store.Store, run trace.Run) (Detail, error) {
	calls, err := st.Calls(run.ID)
	if err != nil {
		return Detail{}, err
	}
	reader, err := st.Read(run.ID)
	if err != nil {
		return Detail{}, err
	}
	defer reader.Close()
	detail := Detail{Run: Summary(run), Calls: make([]Call, len(calls))}
	detail.CallCount = len(calls) // a live run may have grown since it was read
	askers := NewAskers(reader, calls)
	for i, call := range calls {
		if detail.Calls[i], err = readCall(askers, call); err != nil {
			return Detail{}, err
		}
	}
	if detail.Events, err = Events(st, run, calls); err != nil {
		return Detail{}, err
	}
	return detail, detail.addFiles(st, run, calls)
}

// DescribeCall returns the JSON of one of a run's calls, without its files.
func DescribeCall(st *store.Store, run trace.Run, calls []trace.Call, call trace.Call) (Call, error) {
	reader, err := st.Read(run.ID)
	if err != nil {
		return Call{}, err
	}
	defer reader.Close()
	return readCall(NewAskers(reader, calls), call)
}

func readCall(askers *Askers, c trace.Call) (Call, error) {
	answer, err := readAnswer(askers.reader, c)
	if err != nil {
		return Call{}, err
	}
	call := describeCall(c, answer)
	call.AskedBy = orNull(askers.Of(c.N))
	if call.Tool, err = ReadTool(askers.reader, c); call.Tool != nil {
		call.Error = call.Tool.Error
	}
	return call, err
}

func describeCall(c trace.Call, answer trace.Answer) Call {
	call := Call{
		N: c.N, Kind: c.Kind, Role: c.Role, Follows: orNull(c.Follows), Provider: orNull(c.Provider), Model: orNull(c.Model),
		Method: c.Method, Origin: c.Origin, Path: c.Path, Status: c.Status, Stream: c.Stream,
		Complete: c.Complete(), Ending: c.Ending, Source: c.Source, Match: orNull(c.Match), Matched: orNull(c.Matched),
		StartedMS: c.Started.Milliseconds(), FirstByteMS: c.FirstByte.Milliseconds(), DurationMS: c.Duration.Milliseconds(),
		InputTokens: c.Usage.Input, CachedTokens: c.Usage.Cached, CacheWriteTokens: c.Usage.CacheWrites,
		OutputTokens: c.Usage.Output, ReasoningTokens: c.Usage.Reasoning, Cost: c.Cost,
		ToolCalls: []ToolCall{}, Error: orNull(answer.Error), Files: []string{},
	}
	if c.Kind == trace.ModelCall {
		call.Text = answer.Text()
	}
	for _, block := range answer.Blocks {
		if block.Kind == trace.ToolUse {
			call.ToolCalls = append(call.ToolCalls, ToolCall{block.Name, block.Input})
		}
	}
	return call
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
