package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/termout"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/view"
)

// A patchPrinter prints differences to stdout, escaped. Flush it.
type patchPrinter struct {
	*bufio.Writer
	painter termout.Painter
	full    bool // nothing is cut short
	cut     bool // something was
}

func newPatchPrinter(full bool) *patchPrinter {
	return &patchPrinter{Writer: bufio.NewWriter(os.Stdout), painter: termout.PainterFor(os.Stdout), full: full}
}

// The styles of a patch's lines.
const (
	plainLine   = termout.Plain
	headingLine = termout.Bold
	removedLine = termout.Red
	addedLine   = termout.Green
	asideLine   = termout.Cyan
)

func (p *patchPrinter) line(style termout.Style, format string, args ...any) {
	fmt.Fprintln(p, p.painter.Paint(style, oneLineName(fmt.Sprintf(format, args...))))
}

// oneLineName escapes text that must stay on its line, and keeps its spaces.
func oneLineName(text string) string {
	return strings.ReplaceAll(termtext.Escape(text), "\n", `\n`)
}

// tooMany reports whether the thing with the given index is beyond the most
// that are shown, and says so at the first one that is.
func (p *patchPrinter) tooMany(index, most, total int, indent, noun string) bool {
	if p.full || index < most {
		return false
	}
	if p.cut = true; index == most {
		p.line(asideLine, "%s… and %s", indent, view.Count(total-most, "more "+noun))
	}
	return true
}

// hunks prints at most so many lines. A file's are numbered.
func (p *patchPrinter) hunks(indent string, hunks []diff.Hunk, most int, numbered bool) {
	total, printed := 0, 0
	for _, hunk := range hunks {
		total += len(hunk.Lines)
	}
	for h, hunk := range hunks {
		for i, line := range hunk.Lines {
			if p.tooMany(printed, most, total, indent, "line") {
				return
			}
			if printed++; i == 0 && (numbered || h > 0) {
				p.line(asideLine, "%s%s", indent, hunk.Header())
			}
			style := map[byte]termout.Style{'-': removedLine, '+': addedLine}[line.Kind]
			p.line(style, "%s%c%s", indent, line.Kind, p.excerpt(hunk.Lines, i))
			if line.NoNewline && numbered {
				p.line(asideLine, `%s\ No newline at end of file`, indent)
			}
		}
	}
}

// excerpt cuts a long line down to where it parts from the line that it
// replaces, or that replaces it.
func (p *patchPrinter) excerpt(lines []diff.Line, i int) string {
	const width, lead = 400, 60
	text := lines[i].Text
	if p.full || utf8.RuneCountInString(text) <= width {
		return text
	}
	p.cut = true
	other, same := counterpart(lines, i), 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	if same < width-lead {
		return termtext.Shorten(text, width)
	}
	from := same - lead
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	return "…" + termtext.Shorten(text[from:], width)
}

// counterpart returns the line at the same place on the other side of a change.
func counterpart(lines []diff.Line, i int) string {
	start := i
	for start > 0 && lines[start].Kind != ' ' && lines[start-1].Kind != ' ' {
		start--
	}
	removed := 0
	for start+removed < len(lines) && lines[start+removed].Kind == '-' {
		removed++
	}
	switch kind := lines[i].Kind; {
	case kind == '-' && i+removed < len(lines) && lines[i+removed].Kind == '+':
		return lines[i+removed].Text
	case kind == '+' && lines[i-removed].Kind == '-':
		return lines[i-removed].Text
	}
	return ""
}

// fileSummary says in a line what became of a file.
func fileSummary(f diff.File) string {
	text := strings.ReplaceAll(f.Status, "_", " ") + " " + f.Path
	if f.Added+f.Removed > 0 {
		text += fmt.Sprintf("  +%d -%d", f.Added, f.Removed)
	}
	if f.Note != "" {
		text += "  (" + f.Note + ")"
	}
	return text
}

func (p *patchPrinter) files(indent string, files []diff.File, patches bool) {
	const mostFiles, mostPatches, mostLines = 200, 30, 120
	for i, file := range files {
		if p.tooMany(i, mostFiles, len(files), indent, "file") {
			return
		}
		if !patches {
			p.line(plainLine, "%s%s", indent, fileSummary(file))
			continue
		}
		if p.line(headingLine, "%s%s", indent, fileSummary(file)); i < mostPatches || p.full {
			p.hunks(indent+"  ", file.Hunks, mostLines, true)
		} else {
			p.cut = true
		}
	}
}

// finish flushes, and says how to get what was left out.
func (p *patchPrinter) finish() error {
	err := p.Flush()
	if p.cut {
		say("some of this is cut short; --full shows it all")
	}
	return err
}
