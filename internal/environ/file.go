package environ

import (
	"iter"
	"strings"
)

// A Line is one line of a .env file, or all the lines of one quoted value.
type Line struct {
	Number int
	Text   string // as it is written, with its end

	Name     string // empty unless it is a setting
	Quote    string
	Raw      string // the value, without its quotes
	After    string // what follows the value, such as a comment
	Unclosed bool   // the quote never ends, so Text is the rest of the file

	left string // all before the =
}

// Lines splits a .env file. Their texts add up to it, but for a byte order mark.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for number, text := 1, strings.TrimPrefix(text, "\ufeff"); text != ""; {
			line := Line{Number: number}
			first, rest, _ := strings.Cut(text, "\n")
			left, _, isSetting := strings.Cut(first, "=")
			name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(left), "export "))
			if isSetting && name != "" && !strings.ContainsAny(name, "# \t") {
				line.Name, line.left = name, left
				rest = line.cutValue(text[len(left)+1:])
			}
			line.Text, text = text[:len(text)-len(rest)], rest
			number += strings.Count(line.Text, "\n")
			if !yield(line) {
				return
			}
		}
	}
}

// cutValue reads a value, which in quotes may have several lines, and returns the lines after it.
func (l *Line) cutValue(spaced string) (rest string) {
	text := strings.TrimLeft(spaced, " \t")
	if text == "" || !strings.ContainsRune("\"'`", rune(text[0])) {
		first, rest, _ := strings.Cut(spaced, "\n")
		end := strings.Index(strings.ReplaceAll(first, "\t", " ")+" #", " #")
		l.Raw, l.After = strings.TrimSpace(first[:end]), strings.TrimSpace(first[end:])
		return rest
	}
	l.Quote = text[:1]
	end := 1
	for ; end < len(text) && text[end] != text[0]; end++ {
		if text[end] == '\\' && text[0] == '"' {
			end++
		}
	}
	if l.Unclosed = end >= len(text); l.Unclosed {
		return "" // all that follows may be part of it
	}
	after, rest, _ := strings.Cut(text[end+1:], "\n")
	l.Raw, l.After = text[1:end], strings.TrimSpace(after)
	return rest
}

// Value returns what a program gets. Only double quotes have escapes.
func (l Line) Value() string {
	value := strings.ReplaceAll(l.Raw, "\r\n", "\n")
	if l.Quote != `"` {
		return value
	}
	return strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\$`, "$", `\\`, `\`).Replace(value)
}

// EditFile returns the settings of a .env file, each with the value that edit
// gives it. Comments are dropped, since people keep old secrets in them.
func EditFile(text string, edit func(name, value string) string) string {
	var edited strings.Builder
	for line := range Lines(text) {
		if line.Name != "" {
			edited.WriteString(line.left + "=" + line.Quote + edit(line.Name, line.Raw) + line.Quote + "\n")
		}
	}
	return edited.String()
}
