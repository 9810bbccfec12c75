package ui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/termtext"
)

// A tool can print megabytes, and a page has many parts.
const (
	maxPartRows, maxPartBytes = 60, 16 << 10
	maxSharedWidth            = 300 // of what two lines share, before and after they differ
	maxOwnWidth               = 2000
)

// A splitRow is a line of each of two texts, or with neither a gap between lines.
type splitRow [2]*splitLine

// A splitLine is a line, in which only the middle differs from its neighbour.
type splitLine struct {
	start, middle, end string
	changed            bool
}

// splitRows lays two texts side by side, and counts the rows that it has no room for.
func splitRows(a, b string) (rows []splitRow, omitted int) {
	size := 0
	add := func(lines [2]*string) {
		if len(rows) >= maxPartRows || size >= maxPartBytes {
			omitted++
			return
		}
		row := splitRowOf(lines)
		for _, line := range row {
			if line != nil {
				size += len(line.start) + len(line.middle) + len(line.end)
			}
		}
		rows = append(rows, row)
	}
	for _, hunk := range diff.Text(a, b) {
		if hunk.OldStart > 1 && omitted == 0 {
			rows = append(rows, splitRow{})
		}
		for lines := hunk.Lines; len(lines) > 0; {
			if lines[0].Kind == ' ' {
				add([2]*string{&lines[0].Text, &lines[0].Text})
				lines = lines[1:]
				continue
			}
			removed := leading(lines, '-')
			added := leading(lines[len(removed):], '+')
			for i := range max(len(removed), len(added)) {
				add([2]*string{textAt(removed, i), textAt(added, i)})
			}
			lines = lines[len(removed)+len(added):]
		}
	}
	return rows, omitted
}

func leading(lines []diff.Line, kind byte) []diff.Line {
	n := 0
	for n < len(lines) && lines[n].Kind == kind {
		n++
	}
	return lines[:n]
}

func textAt(lines []diff.Line, i int) *string {
	if i >= len(lines) {
		return nil
	}
	return &lines[i].Text
}

func splitRowOf(lines [2]*string) (row splitRow) {
	var start, end int
	changed := lines[0] == nil || lines[1] == nil || *lines[0] != *lines[1]
	if changed && lines[0] != nil && lines[1] != nil {
		start, end = sharedWords(*lines[0], *lines[1])
	}
	for i, line := range lines {
		switch {
		case line == nil:
		case start+end == 0:
			row[i] = &splitLine{start: visible(termtext.Shorten(*line, maxOwnWidth)), changed: changed}
		default:
			text := *line
			row[i] = &splitLine{
				start:   visible(lastOf(text[:start], maxSharedWidth)),
				middle:  visible(termtext.Shorten(text[start:len(text)-end], maxOwnWidth)),
				end:     visible(termtext.Shorten(text[len(text)-end:], maxSharedWidth)),
				changed: true,
			}
		}
	}
	return row
}

// sharedWords returns how many bytes two lines share at their starts and at their
// ends, less any part of a word. Lines that share little count as sharing nothing.
func sharedWords(a, b string) (start, end int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if startsInWord(a[start:]) || startsInWord(b[start:]) {
		start = len(withoutWord(a[:start], strings.TrimRightFunc))
	}
	if endsInWord(a[:len(a)-end]) || endsInWord(b[:len(b)-end]) {
		end = len(withoutWord(a[len(a)-end:], strings.TrimLeftFunc))
	}
	if 4*(start+end) < shorter {
		return 0, 0
	}
	return start, end
}

// inWord counts a piece of a character as a letter.
func inWord(r rune) bool { return r == utf8.RuneError || unicode.IsLetter(r) || unicode.IsDigit(r) }

func startsInWord(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size > 0 && inWord(r)
}

func endsInWord(text string) bool {
	r, size := utf8.DecodeLastRuneInString(text)
	return size > 0 && inWord(r)
}

// withoutWord trims the word at one end of a text. Of a very long one, such as a
// hash, it trims only a piece of a character.
func withoutWord(text string, trim func(string, func(rune) bool) string) string {
	const longestWord = 40
	if rest := trim(text, inWord); len(text)-len(rest) <= longestWord {
		return rest
	}
	return trim(text, func(r rune) bool { return r == utf8.RuneError })
}

// lastOf returns about the last bytes of a text.
func lastOf(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	cut := len(text) - bytes
	for cut < len(text) && !utf8.RuneStart(text[cut]) {
		cut++
	}
	return "…" + text[cut:]
}
