package ui

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

const (
	maxBlockBytes = 64 << 10 // a tool can print megabytes, which would stall the page
	maxLabelWidth = 200
)

// visible shows the characters that could hide or reorder recorded text.
// Markup is templ's to escape.
func visible(text string) string {
	return termtext.Escape(strings.ReplaceAll(text, "\r\n", "\n"))
}

// clip returns the start of text, cut between characters, and how many bytes it left out.
func clip(text string) (start string, omitted int) {
	limit := maxBlockBytes
	if len(text) <= limit {
		return text, 0
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit], len(text) - limit
}

// oneLine returns the start of text, fit for a label.
func oneLine(text string) string { return termtext.Line(text, maxLabelWidth) }

func lineCount(text string) int { return strings.Count(strings.TrimRight(text, "\n"), "\n") + 1 }

func runTitle(run trace.Run) string {
	return oneLine(cmp.Or(view.Subject(run), run.ID))
}

func agentName(run trace.Run) string { return oneLine(run.AgentName()) }

// runDuration is empty until the run has ended.
func runDuration(run trace.Run) string {
	if run.Ended.IsZero() {
		return ""
	}
	return view.Duration(run.Ended.Sub(run.Started))
}
