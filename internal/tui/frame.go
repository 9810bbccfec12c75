package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// A key is one thing that a screen does. The bottom rows and the help are made
// from the same list that answers the keyboard.
type key struct {
	names string // as bubbletea spells them, with spaces between; the first is shown
	label string // for the bottom rows; empty to leave it to the help
	help  string
	do    func()
}

func (k key) shown() string {
	first, _, _ := strings.Cut(k.names, " ")
	return keyCap(first)
}

func keyCap(name string) string {
	if arrow, ok := map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}[name]; ok {
		return arrow
	}
	return name
}

// commonKeys work on every screen that has not bound them itself.
func (a *app) commonKeys() []key {
	quit := func() { a.do(tea.Quit) }
	always := []key{
		{"ctrl+c", "", "Quit", quit},
		{"ctrl+z", "", "Suspend", func() { a.do(tea.Suspend) }},
		{"ctrl+l", "", "Draw the screen again", func() { a.do(tea.ClearScreen) }},
	}
	if _, typing := a.top().(typingScreen); typing {
		return append(always, key{"esc", "cancel", "Go back", a.back})
	}
	if len(a.approvals) > 0 {
		always = append(always, key{"A", "", "Answer the question that waits", a.showApproval})
	}
	if len(a.questions) > 0 {
		always = append(always, key{"Q", "", "Read what agents ask", a.showQuestions})
	}
	if len(a.tasks) > 0 && !a.showsTasks() {
		always = append(always, key{"T", "", "Show the tasks that are not done", func() { a.push(&taskList{app: a}) }})
	}
	leave := key{"esc q backspace", "back", "Go back", a.back}
	if len(a.screens) == 1 {
		leave = key{"q", "quit", "Quit", quit}
	}
	return append([]key{leave, {"?", "help", "Show this screen's keys", a.showHelp}}, always...)
}

func (a *app) press(msg tea.KeyPressMsg) {
	for _, k := range slices.Concat(a.top().keys(), a.commonKeys()) {
		if slices.Contains(strings.Fields(k.names), msg.String()) {
			k.do()
			return
		}
	}
	if typing, ok := a.top().(typingScreen); ok {
		typing.edit(msg)
	}
}

func (a *app) showHelp() {
	keys := slices.Concat(a.top().keys(), a.commonKeys())
	help := newPager(a, "Keys", nil)
	help.own = []key{{"?", "", "", a.back}}
	help.show(func(width int) (rows []line) {
		const column = 18
		for _, k := range keys {
			var names []string
			for name := range strings.FieldsSeq(k.names) {
				names = append(names, keyCap(name))
			}
			rows = append(rows, labelled(accent.of(" "+strings.Join(names, " ")).fit(min(column, width/3)), k.help, width)...)
		}
		return rows
	})
	a.push(help)
}

func (a *app) drawFrame() string {
	if a.width == 0 || a.height == 0 {
		return ""
	}
	waiting, footer := slices.Concat(a.approvalRows(), a.questionRows(), a.taskRows()), a.footer()
	height := max(a.height-1-len(waiting)-len(footer), 0)
	body := make([]line, height)
	copy(body, a.top().draw(a.width, height))
	if len(a.notice) > 0 { // over the body, so that nothing moves when it goes
		notice := a.notice[0].style.wrap(a.notice[0].text, 0, a.width)
		copy(body[max(height-len(notice), 0):], notice)
	}
	left, right := a.top().title()
	title := between(plain.of(" "+left), join(right, spaces(1)), a.width).in(inverted)

	var frame strings.Builder
	for i, row := range slices.Concat([]line{title}, waiting, body, footer)[:a.height] {
		if i > 0 {
			frame.WriteByte('\n')
		}
		row.fit(a.width).writeTo(&frame)
	}
	return frame.String()
}

// footer lists the keys in up to two rows. The way out and the help always have room.
func (a *app) footer() []line {
	hints := func(keys []key) (all []line) {
		for _, k := range keys {
			if k.label != "" {
				all = append(all, join(heading.of(k.shown()), plain.of(" "+k.label+"  ")))
			}
		}
		return all
	}
	const leastForTwo = 12
	most, last := min(1+a.height/leastForTwo, 2), join(hints(a.commonKeys())...)
	rows := []line{nil}
	for _, hint := range append(hints(a.top().keys()), nil) {
		row := &rows[len(rows)-1]
		switch {
		case hint == nil && join(*row, last).width() > a.width+2 && len(rows) < most:
			rows = append(rows, last)
		case hint == nil:
			*row = join(*row, last)
		case len(rows) < most && join(*row, hint).width() > a.width+2:
			rows = append(rows, hint)
		case len(rows) < most || join(*row, hint, last).width() <= a.width+2:
			*row = join(*row, hint)
		}
	}
	for _, row := range rows {
		if n := len(row); n > 0 {
			row[n-1].text = strings.TrimRight(row[n-1].text, " ")
		}
	}
	return rows
}
