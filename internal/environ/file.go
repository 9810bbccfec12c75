package environ

import "strings"

// EditFile returns the settings of a .env file, each with the value that edit
// gives it. Comments are dropped, since people keep old secrets in them.
func EditFile(text string, edit func(name, value string) string) string {
	var edited strings.Builder
	for text = strings.TrimPrefix(text, "\ufeff"); text != ""; {
		line, rest, _ := strings.Cut(text, "\n")
		left, _, isSetting := strings.Cut(line, "=")
		name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(left), "export "))
		if !isSetting || name == "" || strings.ContainsAny(name, "# \t") {
			text = rest
			continue
		}
		var quote, value string
		quote, value, text = cutValue(strings.TrimLeft(text[len(left)+1:], " \t"))
		edited.WriteString(left + "=" + quote + edit(name, value) + quote + "\n")
	}
	return edited.String()
}

// cutValue reads a value, which in quotes may have several lines, and drops the rest of its line.
func cutValue(text string) (quote, value, rest string) {
	if text == "" || !strings.ContainsRune("\"'`", rune(text[0])) {
		value, rest, _ = strings.Cut(text, "\n")
		value, _, _ = strings.Cut(value, " #")
		return "", strings.TrimSpace(value), rest
	}
	end := 1
	for ; end < len(text) && text[end] != text[0]; end++ {
		if text[end] == '\\' && text[0] == '"' {
			end++
		}
	}
	if end >= len(text) {
		return text[:1], "", "" // it is never closed, so all that follows may be part of it
	}
	_, rest, _ = strings.Cut(text[end:], "\n")
	return text[:1], text[1:end], rest
}
