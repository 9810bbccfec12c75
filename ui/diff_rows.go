package ui

import (
	"strings"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/termtext"
)

// A build can change thousands of files, which would stall the page.
const (
	maxDiffFiles = 500
	maxDiffLines = 6000
	maxFileLines = 1500
	maxLineWidth = 2000
)

// A diffRow is a line of a diff, or with no kind a remark between lines.
type diffRow struct {
	kind   byte
	number int // on the old side for a removed line, else on the new
	text   string
}

// diffRows lays out at most limit lines, and counts the rest.
func diffRows(hunks []diff.Hunk, limit int) (rows []diffRow, omitted int) {
	for i, hunk := range hunks {
		if i > 0 && len(rows) < limit {
			rows = append(rows, diffRow{text: "⋯"})
		}
		before, after := hunk.OldStart, hunk.NewStart
		for _, line := range hunk.Lines {
			if len(rows) >= limit {
				omitted++
				continue
			}
			row := diffRow{line.Kind, after, lineText(line.Text)}
			if line.Kind == '-' {
				row.number = before
			} else {
				after++
			}
			if line.Kind != '+' {
				before++
			}
			if rows = append(rows, row); line.NoNewline && line.Kind != ' ' {
				rows = append(rows, diffRow{text: "No newline at the end"})
			}
		}
	}
	return rows, omitted
}

func lineText(line string) string { return visible(termtext.Shorten(line, maxLineWidth)) }

// pathText keeps a name on one line, so that it cannot pass for two.
func pathText(name string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(termtext.Escape(name))
}

func statusWord(status string) string { return strings.ReplaceAll(status, "_", " ") }

func statusTone(status string) tone {
	switch status {
	case diff.Added:
		return good
	case diff.Deleted:
		return bad
	case diff.LeftOut:
		return warn
	default:
		return quiet
	}
}

func noLines(file diff.File) string {
	switch {
	case file.Status == diff.LeftOut:
		return "Its content was not stored: " + oneLine(file.Note)
	case file.Note != "":
		return "No lines to show: " + oneLine(file.Note)
	default:
		return "The file is empty."
	}
}
