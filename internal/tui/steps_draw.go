package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// leastForPreview is the width from which the selected step shows beside the list.
const leastForPreview = 120

func (l *stepList) draw(width, height int) []line {
	head := []line{join(spaces(1), outcome(l.run), faint.of(" · "+dotted(lineage(l.run), standing(l.run), l.run.AgentName(), figures(l.run))))}
	if trouble := cmp.Or(append([]string{l.run.Problem}, l.run.Findings...)...); trouble != "" {
		head = append(head, between(join(spaces(1), warning.brief(trouble)), faint.of("i for more"), width))
	}
	if height < 8 {
		head = nil
	}
	call, found := l.selected()
	switch height -= len(head); {
	case !found && l.run.Status == trace.Running:
		return append(head, message("No call yet. Each shows here when its answer has ended.", width)...)
	case !found:
		return append(head, message("This run made no call that playhead saw. `playhead show "+l.run.ID+" --output` has what it printed.", width)...)
	case width < leastForPreview:
		return append(head, l.drawRows(width, height)...)
	}
	listWidth := width * 2 / 5
	if l.previewed != call.N {
		l.previewed = call.N
		l.preview.load(l.loader(call.N, asContent))
	}
	rows := make([]line, height)
	copy(rows, l.drawRows(listWidth, height))
	return append(head, beside(rows, l.preview.draw(width-listWidth-3, height), listWidth, width)...)
}

func (l *stepList) drawRows(width, height int) []line {
	from, to := l.cursor.window(height)
	if slices.ContainsFunc(l.rows[from:to], func(row stepRow) bool { return l.labels[l.calls[row.index].N] == nil }) {
		l.app.fail(l.readLabels(l.rows[max(from-height, 0):min(to+height, len(l.rows))]))
	}
	digits := len(strconv.Itoa(l.calls[len(l.calls)-1].N))
	return l.cursor.draw(width, height, func(i, width int) line {
		row := l.rows[i]
		call := l.calls[row.index]
		left, right := l.labels[call.N], callCost(call)
		switch {
		case row.isGroup:
			left, right = l.groupLabel(row.index)
		case row.isMember:
			left = join(faint.of("│ "), left)
		}
		if width < 44 {
			right = ""
		}
		return between(join(faint.of(strconv.Itoa(call.N)).right(digits), spaces(2), left), faint.of(right), width)
	})
}

func (l *stepList) groupLabel(first int) (label line, cost string) {
	var totals trace.Totals
	for _, member := range l.groups[first] {
		totals.Add(l.calls[member])
	}
	mark := "▸"
	if l.opened[l.calls[first].N] {
		mark = "▾"
	}
	return accent.of(mark + " sub-agent, " + view.Count(totals.Calls, "call")), view.TotalCost(totals)
}

func callCost(call trace.Call) string {
	if call.Cost == nil {
		return ""
	}
	return view.Cost(call.Cost)
}

// readLabels reads the answers, and no requests, of the rows that have no label yet.
func (l *stepList) readLabels(rows []stepRow) error {
	var calls []trace.Call
	for _, row := range rows {
		if call := l.calls[row.index]; l.labels[call.N] == nil {
			calls, l.labels[call.N] = append(calls, call), bad.of("cannot be read")
		}
	}
	exchanges, err := view.Answers(l.app.store, l.run, calls)
	if err != nil {
		return err
	}
	album, err := snapshot.Open(l.app.store, l.run.ID)
	if err != nil {
		return err
	}
	defer album.Close()
	for _, e := range exchanges {
		changes, err := album.Step(l.calls, e.N)
		if err != nil {
			return err
		}
		if l.labels[e.N] = label(e); len(changes) > 0 {
			l.labels[e.N] = join(warning.of(fmt.Sprintf("±%d ", len(changes))), l.labels[e.N])
		}
	}
	return nil
}

// label sums a call up: its failure, else the tools that it ran, else its words.
func label(e view.Exchange) (row line) {
	if failure := e.Failure(); failure != "" {
		return bad.brief(dotted(failure, e.Answer.Error))
	}
	if e.Match == trace.Drift {
		row = warning.of("drift ")
	}
	words := cmp.Or(e.Answer.Text(), view.ToolName(e.Call), e.Method+" "+e.Origin+e.Path)
	if view.IsAside(e.Call) {
		return join(row, faint.brief("side: "+words))
	}
	if e.Kind == trace.ToolCall { // or it would read as the model's call that asked for it
		row = join(row, faint.of("tool: "))
	}
	var tools line
	for _, block := range e.Answer.Blocks {
		if block.Kind == trace.ToolUse {
			tools = join(tools, faint.of(", "), bold.brief(block.Name), spaces(1), plain.brief(view.MainArgument(block.Input)))
		}
	}
	if tools == nil {
		return join(row, plain.brief(words))
	}
	return join(row, tools[1:])
}
