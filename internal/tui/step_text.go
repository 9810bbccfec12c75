package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/toolcall"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// How many rows of a block show until the step is expanded.
const (
	contextRows = 2
	toolRows    = 14
	wordRows    = 400
)

// A stepWriter lays out what is new in a call.
type stepWriter struct {
	width int
	full  bool
	rows  []line
}

func (w *stepWriter) exchange(run trace.Run, e view.Exchange) {
	w.rows = faint.wrap(callFacts(e.Call), 1, w.width)
	if e.AskedBy != 0 {
		w.rows = append(w.rows, faint.of(fmt.Sprintf(" Asked for by call %d", e.AskedBy)))
	}
	if len(e.AskedFor) > 0 {
		numbers := strings.ReplaceAll(strings.Trim(fmt.Sprint(e.AskedFor), "[]"), " ", ", ")
		w.rows = append(w.rows, faint.wrap("Tool calls that it led to: "+numbers, 1, w.width)...)
	}
	if failure := e.Failure(); failure != "" {
		w.section("Error")
		w.text(bad, failure+"\n"+e.Answer.Error, 3, wordRows)
	}
	if len(e.Context) > 0 {
		var all []string
		for _, block := range e.Context {
			all = append(all, blockText(block))
		}
		w.section("System")
		w.text(faint, strings.Join(all, "\n\n"), 3, contextRows)
	}
	for _, turn := range e.Said {
		speaker := "Prompt"
		if turn.Speaker == trace.Assistant {
			speaker = "Earlier answer"
		}
		for _, block := range turn.Blocks {
			w.block(speaker, block)
		}
	}
	for _, edit := range run.Edits {
		if edit.Call == e.N && edit.Say != "" {
			w.block("Added by the fork", trace.Block{Kind: trace.Text, Text: edit.Say})
		}
	}
	for i, block := range e.Answer.Blocks {
		w.block("Answer", block)
		for _, result := range e.Results[i] {
			w.result(result)
		}
	}
	if len(e.Said)+len(e.Answer.Blocks) == 0 && e.Failure() == "" {
		w.rows = append(w.rows, message("This call holds no conversation. b shows its bytes.", w.width)...)
	}
}

func callFacts(c trace.Call) string {
	role, tokens := map[trace.Role]string{trace.Subagent: "sub-agent", trace.Side: "side call"}[c.Role], ""
	if c.Usage.Input != nil && c.Usage.Output != nil {
		tokens = view.Tokens(*c.Usage.Input) + " in, " + view.Tokens(*c.Usage.Output) + " out"
	}
	if toolcall.IsRow(c) && c.Kind == trace.ToolCall {
		return dotted(role, "tool", string(toolcall.FromRow(c).Effect), view.Duration(c.Duration), string(c.Match))
	} else if toolcall.IsRow(c) {
		return dotted(role, view.Duration(c.Duration), string(c.Match))
	}
	return dotted(role, cmp.Or(c.Model, c.Method+" "+c.Origin+c.Path), tokens, callCost(c), view.Duration(c.Duration), string(c.Match))
}

func (w *stepWriter) block(speaker string, block trace.Block) {
	switch {
	case block.Kind == trace.ToolUse:
		w.section(cmp.Or(block.Name, "Tool"))
		for _, argument := range view.ToolArguments(block.Input) {
			name := faint.of("   " + argument.Name + ": ")
			if value := plain.of(termtext.Shorten(argument.Value, w.width)); !strings.Contains(argument.Value, "\n") && join(name, value).width() <= w.width {
				w.rows = append(w.rows, join(name, value))
			} else {
				w.rows = append(w.rows, name)
				w.text(plain, argument.Value, 5, toolRows)
			}
		}
	case block.Kind == trace.ToolResult:
		w.rows = append(w.rows, nil)
		w.result(block)
	case strings.TrimSpace(blockText(block)) == "":
	case block.Kind == trace.Thinking:
		w.section("Thinking")
		w.text(faint, block.Text, 3, toolRows)
	default:
		w.section(speaker)
		w.text(plain, blockText(block), 3, wordRows)
	}
}

func (w *stepWriter) result(block trace.Block) {
	switch {
	case block.Kind != trace.ToolResult: // what came with one
	case block.Failed:
		w.rows = append(w.rows, bad.of("   └ Failed"))
	default:
		w.rows = append(w.rows, good.of("   └ Result"))
	}
	w.text(plain, cmp.Or(blockText(block), "(empty)"), 5, toolRows)
}

func blockText(block trace.Block) string {
	switch block.Kind {
	case trace.Media:
		return "[" + cmp.Or(block.MediaType, "attachment") + ", which the dashboard shows]"
	case trace.ToolOffer, trace.Unknown:
		return "[" + cmp.Or(block.Name, string(block.Kind)) + "]"
	default:
		return block.Text
	}
}

func (w *stepWriter) section(name string) { w.rows = append(w.rows, nil, heading.of(" "+name)) }

// text writes at most the given number of rows, unless the step is expanded.
func (w *stepWriter) text(s style, text string, indent, most int) {
	text = strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	if w.full {
		w.rows = append(w.rows, s.wrap(text, indent, w.width)...)
		return
	}
	start := termtext.Shorten(text, (most+2)*w.width) // so that what is folded is not laid out
	rows := s.wrap(start, indent, w.width)
	if len(rows) > most+1 || start != text {
		note := fmt.Sprintf("… %s in all; e expands an open step", view.Size(int64(len(text))))
		rows = append(rows[:min(most, len(rows))], join(spaces(indent), accent.of(note)))
	}
	w.rows = append(w.rows, rows...)
}
