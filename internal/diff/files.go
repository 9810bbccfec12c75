package diff

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/view"
)

// A File is how one path differs between two snapshots.
type File struct {
	Path    string `json:"path"`
	Status  string `json:"status"` // Added, Deleted, Modified, Mode or LeftOut
	Note    string `json:"note"`   // what the hunks do not say: a mode, a link, or why there are none
	Added   int    `json:"added"`  // lines
	Removed int    `json:"removed"`
	Hunks   []Hunk `json:"hunks"`
	// Untouched is set by [Runs] where the runs began with this difference, and
	// neither changed the file.
	Untouched bool `json:"untouched,omitempty"`
}

// The statuses of a file.
const (
	Added    = "added"
	Deleted  = "deleted"
	Modified = "modified"
	Mode     = "mode"
	LeftOut  = "left_out"
)

// What one call of [Files] reads and returns at most. A file beyond that is
// still listed, with a note.
const (
	maxFileBytes, maxBytes = 2 << 20, 32 << 20
	maxFileLines, maxLines = 10_000, 100_000
	maxFilesRead           = 2000
)

// Files returns the line diffs of changes, without those to folders.
func Files(album *snapshot.Album, changes []snapshot.Change) ([]File, error) {
	d := differ{album: album}
	files := []File{}
	for _, c := range changes {
		if c.IsFolder() {
			continue
		}
		file, notes := File{Path: c.Path, Status: StatusOf(c), Hunks: []Hunk{}}, notesOn(c)
		if file.Status != LeftOut && file.Status != Mode {
			note, err := d.addHunks(&file, c)
			if err != nil {
				return nil, fmt.Errorf("compare %q: %w", c.Path, err)
			}
			if note != "" {
				notes = append(notes, note)
			}
		}
		file.Note = strings.Join(notes, "; ")
		files = append(files, file)
	}
	return files, nil
}

// StatusOf says in a word what a change did.
func StatusOf(c snapshot.Change) string {
	switch {
	case c.IsLeftOut():
		return LeftOut
	case c.Before.Kind == c.After.Kind && (c.Before.Sum == c.After.Sum || c.IsFolder()):
		return Mode
	case c.Before.Kind == snapshot.Absent, c.Before.Kind == snapshot.Folder && c.After.Kind != snapshot.Absent:
		return Added
	case !c.After.HasContent():
		return Deleted
	}
	return Modified
}

func notesOn(c snapshot.Change) []string {
	switch before, after := c.Before, c.After; {
	case after.Kind == snapshot.LeftOut:
		return []string{after.Reason.String()}
	case before.Kind == snapshot.LeftOut:
		return []string{before.Reason.String()}
	case before.Kind == snapshot.File && after.Kind == snapshot.File && before.Mode != after.Mode:
		return []string{fmt.Sprintf("mode %o to %o", before.Mode, after.Mode)}
	case before.Kind == snapshot.File && after.Kind == snapshot.Link:
		return []string{"now a link"}
	case before.Kind == snapshot.Link && after.Kind == snapshot.File:
		return []string{"was a link"}
	case before.Kind == snapshot.Link || after.Kind == snapshot.Link:
		return []string{"a link"}
	}
	return nil
}

// IsBinary goes by git's rule: there is a zero byte near the start.
func IsBinary(content []byte) bool { return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 }

// A differ counts what it has spent.
type differ struct {
	album        *snapshot.Album
	bytes        int64
	files, lines int
}

// addHunks returns a note if it leaves any out.
func (d *differ) addHunks(file *File, c snapshot.Change) (string, error) {
	switch size := max(c.Before.Size, c.After.Size); {
	case size > maxFileBytes:
		return "too large to compare: " + view.Size(size), nil
	case d.bytes > maxBytes || d.lines > maxLines || d.files >= maxFilesRead:
		return "not compared: too many changes", nil
	}
	d.files++
	var texts [2]string
	for i, e := range []snapshot.Entry{c.Before, c.After} {
		if !e.HasContent() {
			continue
		}
		content, err := d.album.Content(e)
		if d.bytes += e.Size; err != nil || IsBinary(content) {
			return "binary", err
		}
		if texts[i] = string(content); e.Kind == snapshot.Link {
			texts[i] += "\n"
		}
	}
	total := 0
	for _, hunk := range Text(texts[0], texts[1]) {
		for _, line := range hunk.Lines {
			switch line.Kind {
			case '+':
				file.Added++
			case '-':
				file.Removed++
			}
		}
		room := maxFileLines - total
		if total += len(hunk.Lines); room > 0 {
			hunk.Lines = hunk.Lines[:min(room, len(hunk.Lines))]
			file.Hunks = append(file.Hunks, hunk)
		}
	}
	if d.lines += min(total, maxFileLines); total > maxFileLines {
		return fmt.Sprintf("only the first %d lines of the patch", maxFileLines), nil
	}
	return "", nil
}
