package ui

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A listedRun is a run in its place in the list.
type listedRun struct {
	trace.Run
	parent    *trace.Run // nil if it has none
	depth     int        // how many of its ancestors it stands under
	isLast    bool       // among its parent's children
	elsewhere int        // its children that are not on the page
}

// arrangeRuns puts each run under its parent, if that is on the page. The family
// with the newest run comes first, and within it the children by age.
func arrangeRuns(page store.Page) []listedRun {
	onPage, children := map[string]*trace.Run{}, map[string][]*trace.Run{}
	for i := range slices.Backward(page.Runs) {
		run := &page.Runs[i]
		if onPage[run.Parent] != nil {
			children[run.Parent] = append(children[run.Parent], run)
		}
		onPage[run.ID] = run
	}
	rows, above := make([]listedRun, 0, len(page.Runs)), map[string]*trace.Run{}
	for id, below := range children {
		for _, child := range below {
			above[child.ID] = onPage[id]
		}
	}
	var add func(run *trace.Run, depth int, isLast bool)
	add = func(run *trace.Run, depth int, isLast bool) {
		below := children[run.ID]
		row := listedRun{Run: *run, depth: depth, isLast: isLast, elsewhere: page.Children[run.ID] - len(below)}
		if parent, found := page.Parents[run.Parent]; found {
			row.parent = &parent
		}
		rows = append(rows, row)
		delete(onPage, run.ID)
		for i, child := range below {
			add(child, depth+1, i == len(below)-1)
		}
	}
	for _, run := range page.Runs {
		if root := onPage[run.ID]; root != nil {
			for above[root.ID] != nil {
				root = above[root.ID]
			}
			add(root, 0, true)
		}
	}
	return rows
}

// branch returns the CSS classes that draw the run's line from its parent.
func (r listedRun) branch() string {
	const deepest = 3
	classes := "branch depth-" + strconv.Itoa(min(r.depth, deepest))
	if r.isLast {
		classes += " last"
	}
	return classes
}

// repeatsParent reports whether the run's title stands above it already.
func (r listedRun) repeatsParent() bool {
	return r.depth > 0 && r.parent != nil && r.Title == r.parent.Title
}

// subject is the run's title, or under its parent what a fork changed.
func (r listedRun) subject() string {
	if r.repeatsParent() && r.Kind == trace.Fork && len(r.Edits) > len(r.parent.Edits) {
		edit := r.Edits[len(r.Edits)-1]
		return oneLine(cmp.Or(edit.Say, "With "+edit.Model))
	}
	return runTitle(r.Run)
}

func kindWords(run trace.Run) string {
	if run.ForkedAt > 0 {
		return oneLine(string(run.Kind)) + " at " + strconv.Itoa(run.ForkedAt)
	}
	return oneLine(string(run.Kind))
}

func isFiltered(query url.Values) bool {
	return slices.ContainsFunc([]string{"text", "kind", "outcome", "agent", "since", "family"}, func(name string) bool { return query.Get(name) != "" })
}

func listTotals(page store.Page) string {
	if page.Cost == 0 {
		return view.Count(page.Matched, "run")
	}
	return view.Count(page.Matched, "run") + " · " + view.Cost(&page.Cost)
}

// withChosen adds a value from the address that the list of choices lacks.
func withChosen(choices []string, chosen string) []string {
	if chosen == "" || slices.Contains(choices, chosen) {
		return choices
	}
	return append(slices.Clone(choices), chosen)
}
