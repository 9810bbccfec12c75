package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// Append returns the text with one more item at the end of v, laid out as its
// neighbours are. The item is valid JSON, and name is only for an object.
func (v Value) Append(name string, item []byte) string {
	items, text := v.Items(), v.text
	opening, closing := v.node.StartOffset, v.end()-1
	spell := func(indent string, inLines bool) string {
		label := ""
		if v.IsObject() {
			label = strconv.Quote(name) + ":"
		}
		if !inLines {
			return label + string(item)
		} else if label != "" {
			label += " "
		}
		var lines bytes.Buffer
		_ = json.Indent(&lines, item, indent, indentStep(text))
		return strings.ReplaceAll("\n"+indent+label+lines.String(), "\n", lineEnd(text))
	}
	outer := indentAt(text, opening)
	if len(items) == 0 {
		added := spell("", false)
		if bare := strings.Trim(text, space); strings.Contains(bare, "\n") || bare == text[opening:closing+1] {
			added = spell(outer+indentStep(text), true) + lineEnd(text) + outer
		}
		return text[:opening+1] + added + text[opening+1:]
	}

	last := items[len(items)-1]
	indent := outer + indentStep(text)
	startsLine := bytes.Contains(last.lead.BeforeExtra, []byte("\n"))
	if startsLine {
		indent = indentAt(text, last.start())
	}
	added := spell(indent, startsLine || strings.Contains(text[last.end():closing], "\n"))
	at := len(strings.TrimRight(text[:closing], space)) // past the comments, which belong to the last item
	if last.comma() >= 0 {
		return text[:at] + added + "," + text[at:]
	}
	return text[:last.end()] + "," + text[last.end():at] + added + text[at:]
}

// Without returns the text without one of v's items. The comments around that stay.
func (v Value) Without(item Value) string {
	items, text := v.Items(), v.text
	before := string(item.lead.BeforeExtra)
	comments := strings.TrimRight(before, space)
	gap := before[len(comments):]

	head, tail := text[:item.start()-len(gap)], text[item.end():]
	index := slices.IndexFunc(items, func(other Value) bool { return other.node == item.node })
	if comma := item.comma(); comma >= 0 {
		tail = text[item.end():comma] + text[comma+1:]
	} else if index > 0 {
		comma = items[index-1].comma()
		head = head[:comma] + head[comma+1:]
	}
	if len(items) == 1 && strings.Contains(gap, "\n") {
		tail = strings.TrimPrefix(tail, lineEnd(text)+indentAt(text, v.node.StartOffset))
	}
	if !hujson.Extra(comments).IsValid() && !strings.HasPrefix(strings.TrimLeft(tail, " \t\r"), "\n") {
		head += gap // it ends a line comment
	}
	return head + tail
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns the indentation of the line that holds an offset.
func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indentStep returns the indentation of the first line that starts with a name.
func indentStep(text string) string {
	const usual = "  "
	for line := range strings.Lines(text) {
		if bare := strings.TrimLeft(line, " \t"); strings.HasPrefix(bare, `"`) {
			return cmp.Or(line[:len(line)-len(bare)], usual)
		}
	}
	return usual
}
