package tui

import (
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// runsAtOnce is how many runs are loaded beyond the cursor.
const runsAtOnce = 200

// A runList is the runs that fit a filter, newest first.
type runList struct {
	app    *app
	cursor cursor
	filter store.Filter
	page   store.Page
	// against is the run for which this list picks another to compare, if any.
	against *trace.Run

	wanted  string // the id of a run to move to, if the next page has it
	counted bool   // page is from the catalog
	loading bool
	stale   bool // something changed during the loading
}

func (l *runList) reload() {
	st, catalog := l.app.store, l.app.catalog
	if l.stale = l.loading; st == nil || l.loading {
		return
	}
	if !l.counted && l.page.Runs == nil && l.filter == (store.Filter{}) {
		// The catalog reads every run once, which the first screenful need not wait for.
		page, err := catalog.Newest(runsAtOnce)
		l.app.fail(err)
		l.show(page)
	}
	filter, limit := l.filter, l.cursor.at+runsAtOnce
	l.loading = true
	l.app.background(func() event {
		page, err := catalog.List(filter, limit)
		return func() {
			if l.loading = false; !l.app.fail(err) && filter == l.filter {
				l.counted = true
				l.show(page)
			}
			if l.stale {
				l.reload()
			}
		}
	})
}

// show keeps the cursor on its run, wherever that has moved.
func (l *runList) show(page store.Page) {
	selected, _ := l.selected()
	l.page = page
	l.cursor.resize(page.Matched)
	for _, id := range []string{selected.ID, l.wanted} {
		if i := slices.IndexFunc(page.Runs, func(run trace.Run) bool { return run.ID == id }); i >= 0 {
			l.cursor.moveTo(i)
		}
	}
	if l.counted {
		l.wanted = ""
	}
}

func (l *runList) selected() (trace.Run, bool) {
	if l.cursor.at >= len(l.page.Runs) {
		return trace.Run{}, false
	}
	return l.page.Runs[l.cursor.at], true
}

func (l *runList) title() (string, line) {
	name, place := "playhead runs", l.cursor.place()
	if l.against != nil {
		name = "Compare " + l.against.ID + " with which run?"
	}
	if !l.counted {
		place = ""
	} else if l.page.Cost > 0 {
		place = dotted(place, view.Cost(&l.page.Cost))
	}
	if filter := dotted(l.filter.Text, l.filter.Kind, l.filter.Outcome, l.filter.Agent); filter != "" {
		name += " · filter: " + filter
	}
	return name, plain.of(place)
}

func (l *runList) draw(width, height int) []line {
	switch {
	case l.cursor.count > 0:
	case l.loading && !l.counted && l.filter != store.Filter{}:
		return message("Loading…", width)
	case l.filter != store.Filter{}:
		return message("No run fits this filter. Press / to change it, esc to clear it, or s to search in what the runs said.", width)
	default:
		return message("No runs yet in this project.\n\nPress n to record an agent, or run `playhead record -- claude` "+
			"in another terminal: it shows up here as it goes. `playhead demo` needs no key.", width)
	}
	columns := runColumns(width - gutter)
	rows := l.cursor.draw(width, height-1, func(i, _ int) line {
		if i >= len(l.page.Runs) {
			return faint.of("…")
		}
		return columns.row(l.page.Runs[i])
	})
	if _, to := l.cursor.window(height - 1); to > len(l.page.Runs) && !l.loading {
		l.reload()
	}
	return append([]line{join(spaces(gutter), columns.header())}, rows...)
}

func (l *runList) keys() (keys []key) {
	run, found := l.selected()
	switch {
	case found && l.against != nil:
		keys = []key{{"enter", "compare", "Compare with this run", func() { l.app.replace(newComparison(l.app, *l.against, run)) }}}
	case found:
		keys = []key{{"enter right l", "open", "Show the run's steps", func() { l.app.push(newStepList(l.app, run, 0)) }}}
	}
	if l.filter != (store.Filter{}) {
		keys = append(keys, key{"esc", "clear", "Clear the filter", func() { l.setFilter(store.Filter{}) }})
	}
	if found || l.filter != (store.Filter{}) {
		keys = append(keys, key{"/", "filter", "Filter by words, kind, outcome or agent", l.askForFilter})
	}
	if l.against == nil {
		if l.app.store != nil {
			keys = append(keys, key{"s", "search", "Search the prompts, answers and tool calls of all runs", func() { askForSearch(l.app) }})
		}
		keys = append(keys, l.app.recordKey())
		if found {
			restore := l.app.offer("R", action.Restore, " as they were at the run's end", run, nil)
			keys = slices.Concat(keys, []key{restore}, l.app.runKeys(run))
		}
	}
	return append(keys, l.cursor.keys()...)
}

func (l *runList) askForFilter() {
	words := textField("Words", "in the id, name, first prompt or command", l.filter.Text)
	kind := choiceField("Kind", l.filter.Kind, store.FilterKinds()...)
	outcome := choiceField("Outcome", l.filter.Outcome, store.FilterOutcomes()...)
	agent := choiceField("Agent", l.filter.Agent, l.page.Agents...)
	l.app.push(&form{name: "Filter the runs", fields: []*field{words, kind, outcome, agent}, verb: "filter", submit: func() {
		l.setFilter(store.Filter{Text: strings.TrimSpace(words.value()), Kind: kind.value(), Outcome: outcome.value(), Agent: agent.value()})
		l.app.back()
	}})
}

func (l *runList) setFilter(filter store.Filter) {
	selected, _ := l.selected()
	l.filter, l.wanted, l.counted = filter, selected.ID, false
	l.page, l.cursor = store.Page{Agents: l.page.Agents}, cursor{}
	l.reload()
}
