package search

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// The fields of a call that are searched, in the order in which they happen.
// The index holds these numbers.
const (
	toolResult = iota
	prompt
	thinking
	answer
	toolCall
	fieldCount
)

func fieldName(field int) string {
	return [fieldCount]string{"tool_result", "prompt", "thinking", "answer", "tool_call"}[field]
}

// maxFieldBytes is how much of a field is searched. A tool can print megabytes.
const maxFieldBytes = 1 << 20

// texts is what is new in one call, by field.
type texts [fieldCount]string

func (t *texts) add(field int, text string) {
	if t[field] != "" && text != "" {
		t[field] += "\n"
	}
	t[field] += text[:boundary(text, min(len(text), max(0, maxFieldBytes-len(t[field]))))]
}

// readTexts returns the texts of some of a run's calls, in the same order.
func readTexts(st *store.Store, run trace.Run, calls []trace.Call) ([]texts, error) {
	steps, err := view.Steps(st, run, calls)
	if err != nil {
		return nil, err
	}
	all := make([]texts, len(steps))
	for i, step := range steps {
		if step.Call.Kind == trace.ToolCall {
			if all[i], err = readTool(st, run, step.Call); err != nil {
				return nil, err
			}
			continue
		}
		for _, turn := range step.Turns {
			all[i].addTurn(turn)
		}
		for _, edit := range run.Edits {
			if edit.Call == step.Call.N {
				all[i].add(prompt, edit.Say) // which the stored request lacks
			}
		}
		all[i].addTurn(trace.Turn{Speaker: trace.Assistant, Blocks: step.Answer.Blocks})
		all[i].add(answer, step.Answer.Error)
	}
	return all, nil
}

// addTurn leaves out what the agent injects, which is much the same in every run.
func (t *texts) addTurn(turn trace.Turn) {
	for _, block := range turn.Blocks {
		switch {
		case turn.Speaker == trace.System:
		case block.Kind == trace.Text && turn.Speaker == trace.User:
			t.add(prompt, block.Text)
		case block.Kind == trace.Text:
			t.add(answer, block.Text)
		case block.Kind == trace.Thinking:
			t.add(thinking, block.Text)
		case block.Kind == trace.ToolResult:
			t.add(toolResult, block.Text)
		case block.Kind == trace.ToolUse:
			t.add(toolCall, block.Name+" "+Plain(block.Input))
		}
	}
}

func readTool(st *store.Store, run trace.Run, call trace.Call) (t texts, err error) {
	reader, err := st.Read(run.ID)
	if err != nil {
		return t, err
	}
	defer reader.Close()
	name := call.Method + " " + call.Origin + call.Path // with its query, which a label lacks
	if toolcall.IsRow(call) {
		name = toolcall.Label(call)
	}
	arguments, result, err := ToolTexts(reader, call)
	t.add(toolCall, name+" "+arguments)
	t.add(toolResult, result)
	return t, err
}

// ToolTexts returns the words in a tool call of any kind, without its media and the protocol's own fields.
func ToolTexts(reader *store.Reader, call trace.Call) (arguments, result string, err error) {
	if tool, err := view.ReadTool(reader, call); err != nil {
		return "", "", err
	} else if tool != nil {
		return Plain(tool.Input), Plain([]byte(tool.Outcome()[0].Text)), nil
	}
	request, err := reader.Request(call.N)
	if err != nil {
		return "", "", err
	}
	response, err := reader.Response(call.N)
	return Plain(request.Body.Bytes()), Plain(response.Body), err
}

// Plain returns JSON as "name: value" without its escapes, which would turn a
// word after a line break into "nword". Other text stays, and binary data goes.
func Plain(data []byte) string {
	data = data[:min(len(data), 2*maxFieldBytes)]
	if !gjson.ValidBytes(data) {
		if utf8.Valid(data[:max(0, boundary(string(data), len(data)-1))]) {
			return string(data)
		}
		return ""
	}
	var out strings.Builder
	writeValues(&out, gjson.ParseBytes(data), 0)
	return strings.TrimSpace(out.String())
}

func writeValues(out *strings.Builder, value gjson.Result, depth int) {
	const deepest = 32
	if value.Type != gjson.JSON || depth == deepest {
		out.WriteString(value.String() + "\n")
		return
	}
	value.ForEach(func(name, inner gjson.Result) bool {
		if name.Type == gjson.String {
			out.WriteString(name.Str + ": ")
		}
		writeValues(out, inner, depth+1)
		return true
	})
}
