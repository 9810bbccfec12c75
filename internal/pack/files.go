package pack

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
)

// kinds and reasons are the format's words for what an entry is, and why it was left out.
func kinds() map[string]snapshot.Kind {
	return map[string]snapshot.Kind{
		"absent": snapshot.Absent, "folder": snapshot.Folder, "file": snapshot.File, "link": snapshot.Link,
		"ignored": snapshot.Ignored, "left-out": snapshot.LeftOut,
	}
}

func reasons() map[string]snapshot.Reason {
	return map[string]snapshot.Reason{
		"": 0, "too-large": snapshot.TooLarge, "env-file": snapshot.EnvFile, "secret": snapshot.HoldsSecret, "unreadable": snapshot.Unreadable,
	}
}

func wordFor[V comparable](words map[string]V, value V) string {
	for word, meaning := range words {
		if meaning == value {
			return word
		}
	}
	return ""
}

// describe returns what a run says of its files. l may be nil.
func (l *fileList) describe(commit string) trace.Files {
	const missing = "its pack has no files"
	if l == nil {
		return trace.Files{Missing: missing}
	} else if l.Scope == None {
		return trace.Files{Root: l.Root, Missing: missing}
	}
	packed := &trace.Packed{Partial: l.Scope == Changed && commit != "", Branch: l.Branch, Replaced: map[string]string{}}
	for _, e := range l.Start {
		if e.Replaces != "" {
			packed.Replaced[e.Path] = e.Replaces
		}
	}
	files := trace.Files{Root: l.Root, Packed: packed}
	if l.LostAt != 0 {
		files.Missing = "the files were not recorded to the end"
	}
	return files
}

// entry checks a file's entry, and returns it without its content.
func (f fileEntry) entry(c *checker, field string) snapshot.Entry {
	c.plain(field+".path", f.Path)
	c.want(snapshot.IsPath(f.Path), field+".path", f.Path, "a path inside the workspace, and outside .git and .playhead")
	kind, isKind := kinds()[f.Kind]
	c.want(isKind, field+".kind", f.Kind, "a kind of file")
	reason, isReason := reasons()[f.Reason]
	c.want(isReason && (reason != 0) == (kind == snapshot.LeftOut), field+".reason", f.Reason, "a reason that it can have")
	c.want(f.Replaces == "" || gitdir.IsID(f.Replaces), field+".replaces", f.Replaces, "an id of git's")
	e := snapshot.Entry{Kind: kind, Reason: reason}
	if hasMode(e) {
		mode, err := strconv.ParseUint(f.Mode, 8, 9)
		c.want(err == nil, field+".mode", f.Mode, "a mode from 000 to 777")
		e.Mode = fs.FileMode(mode)
	}
	return e
}

func entryOf(path string, e snapshot.Entry) fileEntry {
	f := fileEntry{Path: path, Kind: wordFor(kinds(), e.Kind), Reason: wordFor(reasons(), e.Reason)}
	if hasMode(e) {
		f.Mode = fmt.Sprintf("%03o", uint32(e.Mode))
	}
	return f
}

func hasMode(e snapshot.Entry) bool { return e.Kind == snapshot.File || e.Kind == snapshot.Folder }

// isBranch takes only the names that are safe as a path below refs/heads.
func isBranch(name string) bool {
	return snapshot.IsPath(name) && isPlain(name) && !strings.ContainsAny(name, ` ~^:?*[\`) && !strings.Contains(name, "..")
}

// parents returns the folders that a path is in, the nearest first, without the top.
func parents(path string) (folders []string) {
	for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		folders = append(folders, path[:end])
	}
	return folders
}
