package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/playhead/playhead/internal/naming"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// A column is one fact about each run in a list.
type column struct {
	name    string
	width   int
	numeric bool
	from    int // the least width of a list that has room for it
	cell    func(trace.Run) line
}

type columns []column

func runColumns(width int) columns {
	all := columns{
		{"ID", 8, false, 0, func(r trace.Run) line { return accent.of(naming.Short(r.ID)) }},
		{"STARTED", 12, false, 70, func(r trace.Run) line { return faint.of(view.Moment(r.Started)) }},
		{"AGENT", 8, false, 105, func(r trace.Run) line { return plain.of(r.AgentName()) }},
		{"OUTCOME", 11, false, 40, outcome},
		{"CALLS", 5, true, 90, func(r trace.Run) line { return plain.of(strconv.Itoa(r.Totals.Calls)) }},
		{"COST", 8, true, 56, func(r trace.Run) line { return plain.of(view.ListedCost(r.Totals)) }},
		{"WHAT", width, false, 0, about},
	}
	return slices.DeleteFunc(all, func(c column) bool { return c.from > max(width, 0) })
}

func (cs columns) header() line {
	return cs.lay(func(c column) line { return faint.of(c.name) })
}

func (cs columns) row(run trace.Run) line {
	return cs.lay(func(c column) line { return c.cell(run) })
}

// lay leaves the last cell as long as it is.
func (cs columns) lay(cell func(column) line) (row line) {
	for _, c := range cs[:len(cs)-1] {
		if c.numeric {
			row = join(row, cell(c).right(c.width), spaces(2))
		} else {
			row = join(row, cell(c).fit(c.width), spaces(2))
		}
	}
	return join(row, cell(cs[len(cs)-1]))
}

func outcome(run trace.Run) line {
	tone := plain
	switch {
	case run.Status == trace.Running, run.Verdict == trace.Identical:
		tone = good
	case run.Status == trace.Interrupted, run.Verdict == trace.Drifted:
		tone = warning
	case run.Verdict == trace.Diverged, run.ExitCode != nil && *run.ExitCode != 0:
		tone = bad
	}
	return tone.of(view.Outcome(run))
}

// lineage is empty for a recording that resumed nothing.
func lineage(run trace.Run) string {
	switch {
	case run.Kind == trace.Record && run.Parent == "":
		return ""
	case run.Parent == "":
		return string(run.Kind)
	case run.Kind == trace.Fork:
		return fmt.Sprintf("fork of %s at %d", naming.Short(run.Parent), run.ForkedAt)
	}
	return fmt.Sprintf("%s %s", view.Descent(run), naming.Short(run.Parent))
}

// about tells a run from its neighbours.
func about(run trace.Run) (row line) {
	if run.Imported {
		row = warning.of("imported ")
	}
	if run.Name != "" {
		row = join(row, bold.of(run.Name+" "))
	}
	if origin := lineage(run); origin != "" {
		row = join(row, faint.of(origin+": "))
	}
	return join(row, plain.brief(view.Subject(run)))
}

// figures is what a run used.
func figures(run trace.Run) string {
	cost, took := view.TotalCost(run.Totals), ""
	if run.Totals.Calls == 0 {
		cost = ""
	} else if run.Totals.Cost() == nil {
		cost = "cost " + cost
	}
	if !run.Ended.IsZero() {
		took = view.Duration(run.Ended.Sub(run.Started))
	}
	return dotted(view.Count(run.Totals.Calls, "call"), cost, took)
}

// runFacts is all that is known about a run as a whole.
func runFacts(run trace.Run, events []view.Event) document {
	var hosts []string
	for _, host := range run.Hosts {
		hosts = append(hosts, host.Address)
	}
	facts := [][2]string{
		{"run", run.ID}, {"name", run.Name}, {"kind", lineage(run)}, {"prompt", run.Title}, {"command", view.Command(run.Command)},
		{"agent", dotted(run.Agent.Name, run.Agent.Version, run.Agent.Path)}, {"folder", run.Workspace}, {"commit", run.StartCommit},
		{"started", run.Started.Format(time.DateTime)}, {"outcome", dotted(view.Outcome(run), standing(run))}, {"total", figures(run)},
		{"tokens", view.TotalTokens(run.Totals.InputTokens) + " in, " + view.TotalTokens(run.Totals.OutputTokens) + " out"},
		{"not recorded", dotted(hosts...)}, {"no files", run.Files.Missing}, {"problem", run.Problem},
	}
	for _, edit := range run.Edits {
		facts = append(facts, [2]string{fmt.Sprintf("from call %d", edit.Call), dotted(edit.Model, edit.Say)})
	}
	for _, finding := range run.Findings {
		facts = append(facts, [2]string{"finding", finding})
	}
	for _, event := range events {
		words := dotted(event.Name, event.Result())
		if isQuestion(event.Kind) {
			words = cmp.Or(event.Detail, words)
		}
		facts = append(facts, [2]string{string(event.Kind), words})
	}
	return func(width int) (rows []line) {
		for _, fact := range facts {
			rows = append(rows, labelled(faint.of(" "+fact[0]).fit(min(15, width/3)), fact[1], width)...)
		}
		return rows
	}
}

func standing(run trace.Run) string {
	words := "not sandboxed"
	if run.Sandboxed {
		words = "sandboxed"
	}
	if run.Imported {
		words += " · imported"
	}
	return words
}
