package tui

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// showRunFiles shows what a run changed from its start to its end.
func (a *app) showRunFiles(run trace.Run) {
	st := a.store
	a.push(newPager(a, "Run "+run.ID+" · all files", func() (document, error) {
		files, err := readFiles(st, run, func(album *snapshot.Album) ([]snapshot.Change, error) {
			return album.Between(snapshot.Start, snapshot.End)
		})
		return filesDocument(files, cmp.Or(whyNoFiles(run), "This run left the files as it found them.")), err
	}))
}

func whyNoFiles(run trace.Run) string {
	switch {
	case run.Files.Missing != "":
		return "The files were not kept: " + run.Files.Missing + "."
	case run.Files.Root == "":
		return "This run was recorded without its files."
	}
	return ""
}

func filesDocument(files []diff.File, ifNone string) document {
	return func(width int) []line {
		if len(files) == 0 {
			return message(ifNone, width)
		}
		return drawFiles(files, width)
	}
}

func drawFiles(files []diff.File, width int) (rows []line) {
	if len(files) > 1 {
		added, removed := 0, 0
		for _, file := range files {
			added, removed = added+file.Added, removed+file.Removed
			rows = append(rows, join(plain.of("   "+file.Path), lineCounts(file.Added, file.Removed)))
		}
		rows = append([]line{join(bold.of(" "+view.Count(len(files), "file")), lineCounts(added, removed))}, append(rows, nil)...)
	}
	for _, file := range files {
		name := heading.wrap(strings.ReplaceAll(file.Path, "\n", `\n`), 1, width)
		facts := join(faint.of("  "+dotted(strings.ReplaceAll(file.Status, "_", " "), file.Note)), lineCounts(file.Added, file.Removed))
		if last := len(name) - 1; last >= 0 && join(name[last], facts).width() <= width {
			name[last] = join(name[last], facts)
		} else {
			name = append(name, facts)
		}
		rows = append(append(append(rows, name...), drawHunks(file.Hunks, width)...), nil)
	}
	return rows[:len(rows)-1]
}

func lineCounts(added, removed int) line {
	if added+removed == 0 {
		return nil
	}
	return join(good.of(fmt.Sprintf("  +%d", added)), bad.of(fmt.Sprintf(" -%d", removed)))
}

// drawHunks repeats a line's sign on each row that it takes, so that no text can pose as another line.
func drawHunks(hunks []diff.Hunk, width int) (rows []line) {
	for _, hunk := range hunks {
		rows = append(rows, faint.of(" "+hunk.Header()))
		for _, l := range hunk.Lines {
			tone, sign := map[byte]style{'+': good, '-': bad}[l.Kind], " "+string(l.Kind)+" "
			for _, row := range tone.wrap(l.Text+"\n", 0, width-len(sign)) {
				rows, sign = append(rows, join(tone.of(sign), row)), " "+string(l.Kind)+"…"
			}
			if l.NoNewline {
				rows = append(rows, faint.of(` \ no newline at the end`))
			}
		}
	}
	return rows
}
