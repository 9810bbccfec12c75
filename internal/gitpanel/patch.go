package gitpanel

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/diff"
)

const (
	absentMode    = "000000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// compare returns the files of `git diff` with some arguments.
func (p *Panel) compare(ctx context.Context, what ...string) ([]diff.File, error) {
	// Looking into a submodule would run git with that one's settings.
	output, err := p.git(ctx, slices.Concat([]string{"-c", "core.bigFileThreshold=2m", "diff", "--raw", "-z", "--patch", "--unified=3",
		"--no-color", "--no-renames", "--no-ext-diff", "--no-textconv", "--submodule=short", "--ignore-submodules=dirty", "--diff-filter=u"}, what, []string{"--"})...)
	return parseDiff(output), err
}

// parseDiff reads a list of raw entries, and then their patches in the same
// order. Names come from the list, where git does not quote them.
func parseDiff(output string) []diff.File {
	files := []diff.File{}
	for strings.HasPrefix(output, ":") {
		var entry, path string
		entry, output, _ = strings.Cut(output[1:], "\x00")
		path, output, _ = strings.Cut(output, "\x00")
		if fields := strings.Fields(entry); len(fields) == 5 {
			files = append(files, describe(path, fields[0], fields[1]))
		}
	}
	at, header := -1, ""
	var hunk *diff.Hunk
	for line := range strings.Lines(strings.TrimPrefix(output, "\x00")) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, "diff --") {
			if line != header { // a file that becomes a link has two patches
				at++
			}
			header, hunk = line, nil
		}
		if at < 0 || at >= len(files) || line == "" {
			continue
		}
		switch file := &files[at]; {
		case strings.HasPrefix(line, "@@ "):
			file.Hunks = append(file.Hunks, startOfHunk(line))
			hunk = &file.Hunks[len(file.Hunks)-1]
		case hunk != nil:
			addLine(file, hunk, line)
		case strings.HasPrefix(line, "Binary files "):
			file.Note = "binary, or too large to compare"
		}
	}
	return files
}

func describe(path, modeBefore, modeAfter string) diff.File {
	file := diff.File{Path: path, Status: diff.Modified}
	switch {
	case modeBefore == absentMode:
		file.Status = diff.Added
	case modeAfter == absentMode:
		file.Status = diff.Deleted
	case modeBefore != modeAfter:
		file.Note = fmt.Sprintf("mode %s to %s", modeBefore, modeAfter)
	}
	switch modeAfter {
	case linkMode:
		file.Note = "a link"
	case submoduleMode:
		file.Note = "a submodule"
	}
	return file
}

// startOfHunk reads a line such as "@@ -1,2 +3 @@".
func startOfHunk(line string) (hunk diff.Hunk) {
	_, after, _ := strings.Cut(line, " +")
	_, _ = fmt.Sscanf(line, "@@ -%d", &hunk.OldStart) // without a number, lines count from 0
	_, _ = fmt.Sscanf(after, "%d", &hunk.NewStart)
	// For a side with no lines, git names the line before.
	if strings.HasPrefix(line, fmt.Sprintf("@@ -%d,0 ", hunk.OldStart)) {
		hunk.OldStart++
	}
	if strings.HasPrefix(after, fmt.Sprintf("%d,0 ", hunk.NewStart)) {
		hunk.NewStart++
	}
	return hunk
}

func addLine(file *diff.File, hunk *diff.Hunk, line string) {
	switch line[0] {
	case '\\':
		if len(hunk.Lines) > 0 {
			hunk.Lines[len(hunk.Lines)-1].NoNewline = true
		}
		return
	case '+':
		file.Added++
	case '-':
		file.Removed++
	}
	hunk.Lines = append(hunk.Lines, diff.Line{Kind: line[0], Text: line[1:]})
}
