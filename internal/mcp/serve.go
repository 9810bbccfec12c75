package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/playhead/playhead/internal/build"
	"github.com/playhead/playhead/internal/toolcall"
)

const (
	codeInvalidRequest = -32600
	codeNoMethod       = -32601
	codeInvalidParams  = -32602

	longestRequest = 4 << 20
)

// A Toolbox is a server of playhead's own.
type Toolbox struct {
	Name         string
	Instructions string
	Tools        []Tool
}

// A Tool is one of a [Toolbox]'s.
type Tool struct {
	Name, Description string
	Schema            any // of its arguments
	ReadOnly          bool
	Waits             bool // for a person, so the calls after it go ahead
	// Call returns words for the model. So is its error.
	Call func(ctx context.Context, arguments json.RawMessage) (string, error)
}

// A serving is the state of [Toolbox.Serve].
type serving struct {
	Toolbox
	calls sync.WaitGroup
	last  <-chan struct{} // closed when the calls so far have ended

	mu      sync.Mutex
	out     io.Writer
	cancels map[string]context.CancelFunc
}

// Serve answers a client over stdio, until its input has ended and every call is
// answered. Calls take effect in the order in which they came.
func (t Toolbox) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	none := make(chan struct{})
	close(none)
	s := &serving{Toolbox: t, out: out, last: none, cancels: map[string]context.CancelFunc{}}
	defer s.calls.Wait()
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, longestRequest)
	for lines.Scan() {
		switch messages, isBatch := parse(bytes.Clone(lines.Bytes())); {
		case isBatch:
			s.send(message{}.respond(errorOf(codeInvalidRequest, "send one message a line, and no batch")))
		case len(messages) == 1:
			s.take(ctx, messages[0])
		case len(bytes.TrimSpace(lines.Bytes())) > 0:
			s.send(message{}.respond(errorOf(codeParse, "the line is not JSON")))
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("read a message of up to %d MB: %w", longestRequest>>20, err)
	}
	return nil
}

func (s *serving) send(text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = s.out.Write(append(text, '\n')) // a client that has left closes the input too
}

func (s *serving) take(ctx context.Context, m message) {
	result := func(value any) { s.send(m.respond(toolcall.Outcome{Result: encode(value)})) }
	switch {
	case m.method == methodCancelled:
		s.cancel(keyOf(m.get("params.requestId")))
	case !m.isRequest():
	case m.method == methodInitialize:
		result(s.greeting(m.get("params.protocolVersion").Str))
	case m.method == methodPing:
		result(struct{}{})
	case m.method == methodList:
		result(s.listing())
	case m.method == methodCall:
		s.start(ctx, m)
	default: // also server/discover, after which a client falls back on initialize
		s.send(m.respond(errorOf(codeNoMethod, "this server has tools, and no "+m.method)))
	}
}

func (s *serving) greeting(wanted string) map[string]any {
	versions := []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}
	return map[string]any{
		"protocolVersion": versions[max(0, slices.Index(versions, wanted))],
		"capabilities":    map[string]any{"tools": struct{}{}},
		"serverInfo":      map[string]string{"name": s.Name, "version": build.Version()},
		"instructions":    s.Instructions,
	}
}

func (s *serving) listing() map[string]any {
	var tools []any
	for _, t := range s.Tools {
		tools = append(tools, map[string]any{
			"name": t.Name, "description": t.Description, "inputSchema": t.Schema,
			"annotations": map[string]bool{"readOnlyHint": t.ReadOnly, "destructiveHint": false, "openWorldHint": false},
		})
	}
	return map[string]any{"tools": tools}
}

func (s *serving) start(ctx context.Context, m message) {
	name := m.get("params.name").Str
	i := slices.IndexFunc(s.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		s.send(m.respond(errorOf(codeInvalidParams, fmt.Sprintf("there is no tool %q", name))))
		return
	}
	tool, before, done := s.Tools[i], s.last, make(chan struct{})
	if !tool.Waits {
		s.last = done
	}
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	s.cancels[keyOf(m.id)] = cancel
	s.mu.Unlock()
	s.calls.Go(func() {
		defer close(done)
		defer s.cancel(keyOf(m.id))
		<-before
		switch text, err := tool.Call(ctx, json.RawMessage(m.get("params.arguments").Raw)); {
		case ctx.Err() != nil: // a cancelled request gets no response
		case err != nil:
			s.send(m.fail(err.Error()))
		default:
			s.send(m.respond(toolcall.Outcome{Result: TextResult(text, false)}))
		}
	})
}

func (s *serving) cancel(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.cancels[id]; cancel != nil {
		cancel()
		delete(s.cancels, id)
	}
}

// TextResult returns the result of a tool that answers in words.
func TextResult(text string, isError bool) json.RawMessage {
	return encode(map[string]any{"isError": isError, "content": []any{map[string]string{"type": "text", "text": text}}})
}
