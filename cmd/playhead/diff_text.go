package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

func printComparison(c diff.Comparison, full bool) error {
	p := newPatchPrinter(full)
	p.line(removedLine, "- A  %s", introduceRun(c.A))
	p.line(addedLine, "+ B  %s", introduceRun(c.B))
	p.line(plainLine, "")
	p.line(headingLine, "%s", c.Summary())
	printPairs(p, c)
	printEndFiles(p, c)
	p.line(plainLine, "")
	if err := p.Flush(); err != nil {
		return err
	}
	if err := printTable(totalsSideBySide(c.A, c.B)); err != nil {
		return err
	}
	return p.finish()
}

func introduceRun(run trace.Run) string {
	text := run.ID
	if run.Name != "" {
		text += " (" + run.Name + ")"
	}
	switch {
	case run.Kind == trace.Fork && run.Parent != "":
		return text + fmt.Sprintf("  fork of %s at call %d", run.Parent, run.ForkedAt)
	case run.Parent != "":
		return text + fmt.Sprintf("  %s %s", view.Descent(run), run.Parent)
	}
	return text + "  " + termtext.Flatten(view.Subject(run), 60)
}

func printPairs(p *patchPrinter, c diff.Comparison) {
	const mostPairs, mostLines = 25, 30
	var shown []diff.Pair
	same, aside := 0, 0
	for _, pair := range c.Pairs {
		switch {
		case pair.Real:
			shown = append(shown, pair)
		case pair.A != nil && pair.B != nil && len(pair.Parts) == 0:
			same++
		default:
			aside++
			if p.full {
				shown = append(shown, pair)
			}
		}
	}
	counts := fmt.Sprintf("Calls: %d the same, %d not", same, len(c.Pairs)-same-aside)
	if aside > 0 {
		counts += fmt.Sprintf("; side calls and retries that differ, and do not count: %d", aside)
	}
	p.line(plainLine, "%s.", counts)
	var models diff.Part
	for i, pair := range shown {
		if p.line(plainLine, ""); p.tooMany(i, mostPairs, len(shown), "", "call") {
			return
		}
		heading := pair.Summary()
		p.line(headingLine, "%s%s", strings.ToUpper(heading[:1]), heading[1:])
		for _, part := range pair.Parts {
			if part == models {
				continue
			} else if part.What == diff.Model {
				models = part
			}
			p.line(asideLine, "  %s", strings.ReplaceAll(part.What, "_", " "))
			p.hunks("    ", diff.Text(part.A, part.B), mostLines, false)
		}
	}
}

func printEndFiles(p *patchPrinter, c diff.Comparison) {
	changed := slices.DeleteFunc(slices.Clone(c.Files), func(f diff.File) bool { return f.Untouched })
	untouched := slices.DeleteFunc(slices.Clone(c.Files), func(f diff.File) bool { return !f.Untouched })
	p.line(plainLine, "")
	switch {
	case c.NoFiles != "":
		p.line(plainLine, "Files are not compared: %s.", c.NoFiles)
	case len(c.Files) == 0:
		p.line(plainLine, "The files at the end are the same.")
	case len(changed) > 0:
		p.line(headingLine, "Files, from A's end to B's")
		p.files("  ", changed, true)
	}
	if len(untouched) > 0 {
		p.line(headingLine, "Files that differed from the start, and that neither run changed")
		p.files("  ", untouched, p.full)
	}
}

func totalsSideBySide(a, b trace.Run) [][]string {
	rows := [][]string{{"", "A", "B"}}
	add := func(name string, value func(trace.Run) string) {
		rows = append(rows, []string{name, value(a), value(b)})
	}
	add("calls", func(r trace.Run) string { return strconv.Itoa(r.Totals.Calls) })
	add("tokens in", func(r trace.Run) string { return view.TotalTokens(r.Totals.InputTokens) })
	add("tokens cached", func(r trace.Run) string { return view.TotalTokens(r.Totals.CachedTokens) })
	add("tokens out", func(r trace.Run) string { return view.TotalTokens(r.Totals.OutputTokens) })
	add("cost", func(r trace.Run) string { return view.TotalCost(r.Totals) })
	add("time", func(r trace.Run) string {
		if r.Ended.IsZero() {
			return "-"
		}
		return view.Duration(r.Ended.Sub(r.Started))
	})
	add("outcome", view.Outcome)
	return rows
}
