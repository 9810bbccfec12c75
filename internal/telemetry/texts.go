package telemetry

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/search"
	"github.com/playhead/playhead/internal/telemetry/span"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// pieceBytes is below what common stores of logs allow for one record.
const pieceBytes = 32 << 10

// A writer emits the texts that are switched on, and keeps the first error.
type writer struct {
	content []config.Content
	emit    func(span.Text) error
	counts  map[span.Text]int // by span and field
	err     error
}

// write cuts a long text into pieces, at the end of a line or a word if it can.
func (w *writer) write(kind config.Content, at span.Text, field, body string) {
	key := span.Text{Span: at.Span, Field: field}
	for body = strings.TrimSpace(body); body != "" && w.err == nil && slices.Contains(w.content, kind); {
		end := cut(body)
		w.counts[key]++
		at.Field, at.N, at.Body, body = field, w.counts[key], body[:end], body[end:]
		w.err = w.emit(at)
	}
}

func cut(text string) int {
	if len(text) <= pieceBytes {
		return len(text)
	}
	for _, gap := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(text[:pieceBytes], gap); at > pieceBytes/2 {
			return at + 1
		}
	}
	end := pieceBytes
	for end > pieceBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// texts emits the parcel's content. It reads a masked copy of the run, so
// nothing that the rules find can get out.
func (r *reading) texts(content []config.Content, emit func(span.Text) error) error {
	hasLogs := slices.Contains(content, config.Logs)
	if len(content) == 0 || !r.Whole && !hasLogs {
		return nil
	}
	copied, err := redact.Copy(r.st, r.rules, r.run)
	if err != nil {
		return err
	}
	defer copied.Close()
	w := &writer{content: content, emit: emit, counts: map[span.Text]int{}}
	if run := copied.Runs[0]; r.Whole {
		if run.HasCommand() { // it often holds the prompt
			w.write(config.Prompts, span.Text{Span: r.trace.Span, Time: run.Started}, "command", view.Command(run.Command))
		}
		if err := r.callTexts(w, copied.Store, run); err != nil {
			return err
		}
		if hasLogs {
			if err := r.outputTexts(w, copied); err != nil {
				return err
			}
		}
	}
	for i, event := range r.events {
		at := span.Text{Span: r.eventID(i), Time: event.Time}
		if event.Kind == trace.ApprovalEvent {
			w.write(config.Logs, at, "question", copied.Mask(event.Name))
		}
		w.write(config.Logs, at, "detail", copied.Mask(event.Detail))
	}
	return w.err
}

// callTexts leaves out side calls, which quote the conversation, and answers
// from a recording, which are that run's.
func (r *reading) callTexts(w *writer, st *store.Store, run trace.Run) error {
	calls, err := st.Calls(run.ID)
	if err != nil {
		return err
	}
	reader, err := st.Read(run.ID)
	if err != nil {
		return err
	}
	defer reader.Close()
	for _, call := range calls {
		at := span.Text{Span: r.callID(call.N), Call: call.N, Time: run.Started.Add(call.Started)}
		switch {
		case w.err != nil || view.IsAside(call) || call.Source != trace.Live:
		case call.Kind == trace.ModelCall:
			e, err := view.ReadExchange(st, run, calls, call.N)
			if err != nil {
				return err
			}
			r.exchangeTexts(w, at, e)
		case call.Kind == trace.ToolCall:
			arguments, result, err := search.ToolTexts(reader, call)
			if err != nil {
				return err
			}
			w.write(config.Transcripts, at, "tool_call", toolcall.Label(call)+" "+arguments)
			at.Time = at.Time.Add(call.Duration)
			w.write(config.Transcripts, at, "tool_result", result)
		}
	}
	return w.err
}

func (r *reading) exchangeTexts(w *writer, at span.Text, e view.Exchange) {
	for _, turn := range e.Said {
		for _, block := range turn.Blocks {
			switch {
			case block.Kind == trace.ToolResult:
				w.write(config.Transcripts, at, "tool_result", block.Text)
			case block.Kind != trace.Text || turn.Speaker != trace.User:
			case e.Role == trace.Main:
				w.write(config.Prompts, at, "prompt", block.Text)
			default: // a model wrote it
				w.write(config.Transcripts, at, "subagent_prompt", block.Text)
			}
		}
	}
	at.Time = at.Time.Add(e.Duration)
	w.write(config.Transcripts, at, "error", e.Answer.Error)
	for i, block := range e.Answer.Blocks {
		switch block.Kind {
		case trace.Text:
			w.write(config.Transcripts, at, "answer", block.Text)
		case trace.Thinking:
			w.write(config.Transcripts, at, "thinking", block.Text)
		case trace.ToolUse:
			use := span.Text{Span: r.useID(e.N, i), Call: e.N, Time: at.Time}
			w.write(config.Transcripts, use, "tool_call", block.Name+" "+search.Plain(block.Input))
			if results := e.Results[i]; len(results) > 0 {
				w.write(config.Transcripts, use, "tool_result", results[0].Text)
			}
		}
	}
}
