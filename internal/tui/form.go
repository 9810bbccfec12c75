package tui

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// A field is one line of text that a person types, or one choice among a few.
type field struct {
	label, hint string
	choices     []string // "" stands for any
	text        []rune
	caret       int
}

func textField(label, hint, text string) *field {
	return &field{label: label, hint: hint, text: []rune(text), caret: len([]rune(text))}
}

func choiceField(label, chosen string, choices ...string) *field {
	return &field{label: label, choices: append([]string{""}, choices...), text: []rune(chosen)}
}

func (f *field) value() string { return string(f.text) }

func (f *field) edit(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		f.insert(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(msg.Content))
	case tea.KeyPressMsg:
		if f.choices != nil {
			step := map[string]int{"right": 1, "space": 1, "left": len(f.choices) - 1}[msg.String()]
			f.text = []rune(f.choices[(max(slices.Index(f.choices, f.value()), 0)+step)%len(f.choices)])
			return
		}
		f.press(msg)
	}
}

func (f *field) press(msg tea.KeyPressMsg) {
	switch msg.String() {
	case "left":
		f.caret = max(f.caret-1, 0)
	case "right":
		f.caret = min(f.caret+1, len(f.text))
	case "home", "ctrl+a":
		f.caret = 0
	case "end", "ctrl+e":
		f.caret = len(f.text)
	case "backspace", "ctrl+h":
		f.remove(f.caret-1, f.caret)
	case "delete", "ctrl+d":
		f.remove(f.caret, f.caret+1)
	case "ctrl+u":
		f.remove(0, f.caret)
	case "ctrl+k":
		f.remove(f.caret, len(f.text))
	case "ctrl+w":
		kept := strings.TrimRightFunc(strings.TrimRight(string(f.text[:f.caret]), " "), func(r rune) bool { return !unicode.IsSpace(r) })
		f.remove(len([]rune(kept)), f.caret)
	default:
		f.insert(msg.Text)
	}
}

func (f *field) insert(text string) {
	if runes := []rune(text); f.choices == nil {
		f.text, f.caret = slices.Insert(f.text, f.caret, runes...), f.caret+len(runes)
	}
}

func (f *field) remove(from, to int) {
	f.caret = max(from, 0)
	f.text = slices.Delete(f.text, f.caret, min(to, len(f.text)))
}

func (f *field) draw(width int, focused bool) (row line) {
	for _, choice := range f.choices {
		word := choice
		if word == "" {
			word = "any"
		}
		if choice != f.value() {
			row = join(row, faint.of(" "+word+" "))
		} else if row = join(row, bold.of("["+word+"]")); row.width() > width {
			row = row[len(row)-1:]
		}
	}
	switch {
	case f.choices != nil:
		return row
	case !focused && len(f.text) > 0:
		return plain.of(f.value())
	case !focused:
		return faint.of(f.hint)
	case len(f.text) == 0:
		return join(inverted.of(" "), faint.of(f.hint))
	}
	from := max(f.caret-width, 0)
	for from < f.caret && plain.of(string(f.text[from:f.caret])).width() > width-3 {
		from++
	}
	after := append(slices.Clone(f.text[f.caret:min(f.caret+width, len(f.text))]), ' ')
	return join(plain.of(string(f.text[from:f.caret])), inverted.of(string(after[:1])), plain.of(string(after[1:])))
}

// A form is some fields, and what is done with them on enter.
type form struct {
	name, about string
	fields      []*field
	focus       int
	verb        string
	submit      func()
}

func (f *form) title() (string, line) { return f.name, nil }

func (f *form) edit(msg tea.Msg) { f.fields[f.focus].edit(msg) }

func (f *form) keys() []key {
	keys := []key{{"enter", f.verb, "", f.submit}}
	if n := len(f.fields); n > 1 {
		keys = append(keys,
			key{"tab down", "next field", "", func() { f.focus = (f.focus + 1) % n }},
			key{"shift+tab up", "", "", func() { f.focus = (f.focus + n - 1) % n }})
	}
	if f.fields[f.focus].choices != nil {
		keys = append(keys, key{"right", "choose", "", func() { f.edit(tea.KeyPressMsg{Code: tea.KeyRight}) }})
	}
	return keys
}

func (f *form) draw(width, height int) []line {
	const labelWidth = 9
	rows := []line{nil}
	for i, field := range f.fields {
		label := plain.of("  " + field.label)
		if i == f.focus {
			label = heading.of("> " + field.label)
		}
		rows = append(rows, join(label.fit(gutter+labelWidth), field.draw(max(width-gutter-labelWidth, 4), i == f.focus)))
	}
	rows = append(rows, message(f.about, width)...)
	return rows[min(max(f.focus+2-height, 0), len(rows)):]
}
