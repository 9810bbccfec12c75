package boardtools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/mcp"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/toolcall"
)

const longestArguments = 8 * note.MaxText // the longest note, with every byte escaped

// A Service serves one run: POST /TOOL takes a tool's arguments, and gives its MCP result.
// The tape is on this side, so no program in a replay can go round the write fence.
type Service struct {
	Tape toolcall.Source
	// Board returns the run's. It is not called for what a recording answers.
	Board func() (board.Board, error)
}

func (s Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	all := tools()
	i := slices.IndexFunc(all, func(t tool) bool { return t.name == strings.TrimPrefix(r.URL.Path, "/") })
	if i < 0 || r.Method != http.MethodPost {
		http.Error(w, "the board has no such tool", http.StatusNotFound)
		return
	}
	arguments, err := io.ReadAll(http.MaxBytesReader(w, r.Body, longestArguments))
	if len(bytes.TrimSpace(arguments)) == 0 {
		arguments = []byte("{}")
	}
	if err != nil || !json.Valid(arguments) {
		http.Error(w, "the arguments are too long, or are not JSON", http.StatusBadRequest)
		return
	}
	result, err := s.call(r.Context(), all[i], arguments)
	if err != nil {
		result = mcp.TextResult(err.Error(), true)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(result) // fails only when the caller has left
}

func (s Service) call(ctx context.Context, t tool, arguments []byte) (json.RawMessage, error) {
	call := toolcall.Call{Server: Name, Method: "tools/call", Name: t.name, Arguments: arguments, Effect: toolcall.Write}
	if t.reads {
		call.Effect = toolcall.Read
	}
	reply, err := s.Tape.Begin(ctx, call)
	if err == nil && reply.Action == toolcall.Wait {
		reply, err = s.Tape.Wait(ctx, reply.ID)
	}
	switch {
	case err != nil:
		return nil, err
	case reply.Action == toolcall.Replay && reply.Result != nil:
		return reply.Result, nil
	case reply.Action != toolcall.Run:
		return nil, errors.New(reply.Message + reply.Outcome.Message())
	}
	text, err := s.carryOut(t, arguments)
	if err != nil {
		text = err.Error()
	}
	result := mcp.TextResult(text, err != nil)
	return result, s.Tape.End(toolcall.End{ID: reply.ID, Outcome: toolcall.Outcome{Result: result, Async: true}})
}

func (s Service) carryOut(t tool, given []byte) (string, error) {
	a, err := t.read(given)
	if err != nil {
		return "", err
	}
	b, err := s.Board()
	if err != nil {
		return "", err
	}
	answer, err := t.do(b, a)
	if words, isText := answer.(string); isText || err != nil {
		return words, err
	}
	text, err := toolcall.Encode(answer)
	return string(text), err
}
