package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/playhead/playhead/internal/termtext"
)

// A style is the parameters of an SGR sequence. The colours are the terminal's
// own, so they suit its theme, and none is the only sign of what it marks.
type style string

const (
	plain    style = ""
	bold     style = "1"
	faint    style = "2"
	inverted style = "7"
	bad      style = "31"
	good     style = "32"
	warning  style = "33"
	accent   style = "36"
	heading  style = "1;36"
)

// A span is text in one style. Only [style.of] makes one, so it is always escaped.
type span struct {
	style style
	text  string
}

// A line is one row of the screen.
type line []span

// of returns text as a line, with whatever a terminal would act on spelt out.
func (s style) of(text string) line {
	text = termtext.Escape(text)
	return line{{s, strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\t", "    ")}}
}

// brief is [style.of] for text of any length and layout, of which a row shows the start.
func (s style) brief(text string) line { return s.of(termtext.Flatten(text, 300)) }

func join(parts ...line) line { return slices.Concat(parts...) }

// dotted joins the words that are not empty.
func dotted(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " · ")
}

func spaces(n int) line { return line{{plain, strings.Repeat(" ", max(n, 0))}} }

func (l line) width() (cells int) {
	for _, s := range l {
		cells += ansi.StringWidth(s.text)
	}
	return cells
}

// fit cuts or pads a line to exactly width cells.
func (l line) fit(width int) line {
	if width <= 0 {
		return nil
	}
	if cells := l.width(); cells <= width {
		return join(l, spaces(width-cells))
	}
	var fitted line
	left := width - 1
	for _, s := range l {
		if ansi.StringWidth(s.text) > left {
			fitted = append(fitted, span{s.style, ansi.Truncate(s.text, left, "") + "…"})
			break
		}
		fitted, left = append(fitted, s), left-ansi.StringWidth(s.text)
	}
	return join(fitted, spaces(width-fitted.width()))
}

// right fits a line to width cells, with the padding before it.
func (l line) right(width int) line { return join(spaces(width-l.width()), l).fit(width) }

// between puts left and right at the two ends of a row. Left gives way first.
func between(left, right line, width int) line {
	if right.width() == 0 || right.width() > width/2 {
		return left.fit(width)
	}
	return join(left.fit(width-right.width()-2), spaces(2), right)
}

// in returns the line in one style.
func (l line) in(s style) line {
	restyled := slices.Clone(l)
	for i := range restyled {
		restyled[i].style = s
	}
	return restyled
}

func (l line) writeTo(out *strings.Builder) {
	for _, s := range l {
		if s.style == plain {
			out.WriteString(s.text)
		} else {
			out.WriteString("\x1b[" + string(s.style) + "m" + s.text + "\x1b[m")
		}
	}
}

// wrap lays text out in rows of at most width cells, each after indent.
func (s style) wrap(text string, indent, width int) []line {
	var rows []line
	margin := spaces(min(indent, width/4))
	for paragraph := range strings.Lines(text) {
		for _, row := range breakUp(s.of(strings.TrimSuffix(paragraph, "\n"))[0].text, max(width-margin.width(), 2)) {
			rows = append(rows, line{margin[0], {s, row}})
		}
	}
	return rows
}

// breakUp breaks after a space where there is one in a row's second half. Unlike
// ansi.Wrap it keeps every space, which a diff and raw bytes need.
func breakUp(text string, width int) (rows []string) {
	for {
		end, cells, afterSpace := 0, 0, 0
		for end < len(text) {
			cluster, size := ansi.FirstGraphemeCluster(text[end:], ansi.GraphemeWidth)
			if cells+size > width && end > 0 {
				break
			}
			if end, cells = end+len(cluster), cells+size; cluster == " " && cells > width/2 {
				afterSpace = end
			}
		}
		if end == len(text) {
			return append(rows, text)
		}
		if afterSpace > 0 {
			end = afterSpace
		}
		rows, text = append(rows, text[:end]), text[end:]
	}
}

// beside puts two columns of rows next to each other.
func beside(left, right []line, leftWidth, width int) []line {
	rows := make([]line, max(len(left), len(right)))
	for i := range rows {
		var l, r line
		if i < len(left) {
			l = left[i]
		}
		if i < len(right) {
			r = right[i]
		}
		rows[i] = join(l.fit(leftWidth), faint.of(" │ "), r.fit(width-leftWidth-3))
	}
	return rows
}

// labelled wraps text in a column to the right of its label.
func labelled(label line, text string, width int) (rows []line) {
	for _, row := range plain.wrap(text, 1, width-label.width()) {
		rows, label = append(rows, join(label, row)), spaces(label.width())
	}
	return rows
}
