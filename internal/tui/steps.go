package tui

import (
	"errors"
	"slices"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A stepList is one run: its calls, with each sub-agent's folded into one row.
type stepList struct {
	app    *app
	run    trace.Run
	calls  []trace.Call
	loaded bool
	wanted int // the call to start at

	groups map[int][]int // a sub-agent's calls, by its first one; all are indexes of calls
	opened map[int]bool  // by the number of a group's first call
	rows   []stepRow
	cursor cursor
	labels map[int]line // by call number; only of rows that have been shown

	preview   *pager
	previewed int // the number of the call that it shows
}

// A stepRow is a call, or the heading of the sub-agent that starts with it.
type stepRow struct {
	index             int
	isGroup, isMember bool
}

func newStepList(a *app, run trace.Run, call int) *stepList {
	return &stepList{app: a, run: run, wanted: call, opened: map[int]bool{}, preview: newPager(a, "", nil)}
}

func (l *stepList) reload() {
	if _, err := l.read(); errors.Is(err, store.ErrNoRun) {
		l.app.back()
		l.app.tell("Run " + l.run.ID + " has been deleted.")
	} else {
		l.app.fail(err)
	}
}

// read reports whether the run has changed. A cursor on the last step of a live run stays on the last.
func (l *stepList) read() (changed bool, err error) {
	run, err := l.app.store.Find(l.run.ID)
	if err != nil {
		return false, err
	}
	changed = !l.loaded || run.Totals.Calls != l.run.Totals.Calls || run.Status != l.run.Status
	if l.run = run; !changed {
		return false, nil
	}
	calls, err := l.app.store.Calls(run.ID)
	if err != nil {
		return false, err
	}
	follow := l.loaded && l.cursor.at >= len(l.rows)-1 && l.app.top() == screen(l) || !l.loaded && l.wanted == 0 && run.Status == trace.Running
	onGroup := false
	if call, found := l.selected(); found {
		l.wanted, onGroup = call.N, l.rows[l.cursor.at].isGroup
	}
	l.calls, l.loaded, l.labels, l.previewed = calls, true, map[int]line{}, 0
	l.group()
	if follow {
		l.cursor.moveTo(len(l.rows))
	} else {
		l.moveToCall(l.wanted, onGroup)
	}
	return true, nil
}

// group puts each sub-agent's calls together, at the place of its first.
func (l *stepList) group() {
	l.groups, l.rows = map[int][]int{}, nil
	firsts := view.NewTimeline(l.calls).Group
	for i, n := range firsts {
		if first, found := view.IndexOf(l.calls, n); found {
			l.groups[first] = append(l.groups[first], i)
		}
	}
	for i, call := range l.calls {
		if members := l.groups[i]; members != nil || firsts[i] == 0 {
			l.rows = append(l.rows, stepRow{index: i, isGroup: members != nil})
		}
		if l.opened[call.N] {
			for _, member := range l.groups[i] {
				l.rows = append(l.rows, stepRow{index: member, isMember: true})
			}
		}
	}
	l.cursor.resize(len(l.rows))
}

// moveToCall moves to call n, or to the heading of the group that it starts.
func (l *stepList) moveToCall(n int, toGroup bool) {
	index, found := view.IndexOf(l.calls, n)
	if !found {
		return
	}
	for first, members := range l.groups {
		if !toGroup && !l.opened[l.calls[first].N] && slices.Contains(members, index) {
			l.opened[l.calls[first].N] = true
			l.group()
			break
		}
	}
	l.cursor.moveTo(slices.IndexFunc(l.rows, func(row stepRow) bool { return row.index == index && row.isGroup == toGroup }))
}

func (l *stepList) selected() (trace.Call, bool) {
	if len(l.rows) == 0 {
		return trace.Call{}, false
	}
	return l.calls[l.rows[l.cursor.at].index], true
}

// step moves to the next or the previous call as they are listed, into a sub-agent too.
func (l *stepList) step(direction int) bool {
	at := l.cursor.at + direction
	if direction < 0 && l.rows[l.cursor.at].isMember && l.rows[at].isGroup {
		at--
	}
	if at < 0 || at >= len(l.rows) {
		return false
	}
	index := l.rows[at].index
	if members := l.groups[index]; l.rows[at].isGroup && direction < 0 {
		index = members[len(members)-1]
	}
	l.moveToCall(l.calls[index].N, false)
	return true
}

func (l *stepList) open(mode stepMode) {
	if call, found := l.selected(); found {
		l.moveToCall(call.N, false)
		l.app.push(newStepPage(l, mode))
	}
}

func (l *stepList) title() (string, line) {
	return dotted("Run "+l.run.ID, l.run.Name, view.Subject(l.run)), plain.of(l.cursor.place())
}

func (l *stepList) keys() (keys []key) {
	if call, found := l.selected(); found {
		enter := key{"enter right l", "open", "Show what is new in this step", func() { l.open(asContent) }}
		if l.rows[l.cursor.at].isGroup {
			enter = key{"enter right l", "fold/unfold", "Show or hide the sub-agent's calls", func() {
				l.opened[call.N] = !l.opened[call.N]
				l.group()
			}}
		}
		keys = append([]key{enter, {"d", "diff", "Show the files that this step changed", func() { l.open(asDiff) }}}, l.app.callKeys(l.run, call)...)
	}
	return slices.Concat(keys, l.app.runKeys(l.run), l.cursor.keys(), []key{{"left h", "", "Go back", l.app.back}})
}
