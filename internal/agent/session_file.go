package agent

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// A fileFollower reads a session that is a file of JSON lines. A sandboxed agent
// writes that folder, so no link is followed out of it, and no other line is taken.
type fileFollower struct {
	folder, pattern string
	wanted          func(line []byte) bool // nil for all

	name     string // in folder, once it has been found
	searches int
	offset   int64
	lastLine []byte // the one that ends at offset
	seed     maphash.Seed
	seen     map[uint64]bool
}

func followFile(folder, pattern string, wanted func([]byte) bool) Follower {
	return &fileFollower{folder: folder, pattern: pattern, wanted: wanted, seed: maphash.MakeSeed(), seen: map[uint64]bool{}}
}

func (f *fileFollower) More(last bool) ([]byte, error) {
	const patience = 30 // an agent may have been told to save nothing
	if f.name == "" && (f.searches < patience || last) {
		if f.searches++; !f.find() {
			return nil, nil
		}
	}
	text, err := readSessionFile(f.folder, f.name, f.offset-int64(len(f.lastLine)))
	text, grown := bytes.CutPrefix(text, f.lastLine)
	if err == nil && !grown { // it was rewritten, as when an agent takes a line back
		f.offset, f.lastLine = 0, nil
		text, err = readSessionFile(f.folder, f.name, 0)
	}
	if f.name == "" || errors.Is(err, fs.ErrNotExist) {
		f.name = "" // it may have moved
		return nil, nil
	}
	return f.take(text[:bytes.LastIndexByte(text, '\n')+1], !grown), err
}

func (f *fileFollower) find() bool {
	if found := newestFiles(f.folder, f.pattern, time.Time{}); len(found) > 0 {
		f.name = found[0]
	}
	return f.name != ""
}

// take moves past some lines, and returns those that are wanted.
func (f *fileFollower) take(text []byte, again bool) (kept []byte) {
	for line := range bytes.Lines(text) {
		f.offset, f.lastLine = f.offset+int64(len(line)), line
		sum := maphash.Bytes(f.seed, line)
		if (!again || !f.seen[sum]) && line[0] == '{' && gjson.ValidBytes(line) && (f.wanted == nil || f.wanted(line)) {
			kept, f.seen[sum] = append(kept, line...), true
		}
	}
	f.lastLine = bytes.Clone(f.lastLine)
	return kept
}

// newestFiles returns the files in a folder that match a pattern and have changed since a time, newest first.
func newestFiles(folder, pattern string, since time.Time) []string {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil
	}
	defer root.Close()
	names, _ := fs.Glob(root.FS(), pattern) // the patterns are ours
	changed := map[string]time.Time{}
	names = slices.DeleteFunc(names, func(name string) bool {
		info, err := root.Lstat(name)
		if err != nil {
			return true
		}
		changed[name] = info.ModTime()
		return !info.Mode().IsRegular() || info.ModTime().Before(since)
	})
	slices.SortFunc(names, func(a, b string) int { return changed[b].Compare(changed[a]) })
	return names
}

// readSessionFile reads a regular file inside a folder, from an offset to its end.
func readSessionFile(folder, name string, offset int64) ([]byte, error) {
	const largest = 1 << 30
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > largest {
		return nil, fmt.Errorf("%s is no regular file of at most 1 GiB", filepath.Join(folder, name))
	}
	text := make([]byte, max(0, info.Size()-offset))
	n, err := file.ReadAt(text, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return text[:n], err
}

// writeSessionFile makes a new file inside a folder, and replaces none. It is
// filled while the rest of the run is put together, until [Launch.AwaitSession].
func (l *Launch) writeSessionFile(folder, name string, parts ...[]byte) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	l.written = make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < len(parts) && err == nil; i++ {
			_, err = file.Write(parts[i])
		}
		if err != nil {
			_ = file.Truncate(0) // the agent would list half a session
		}
		l.written <- errors.Join(err, file.Close())
	}()
	return nil
}

// AwaitSession returns once the agent can be started. Call it once.
func (l *Launch) AwaitSession() error {
	if l.written == nil {
		return nil
	}
	return <-l.written
}

// Backward yields the lines of a text from the last to the first, each with its offset.
func Backward(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for end := len(text); end > 0; {
			start := bytes.LastIndexByte(text[:end-1], '\n') + 1
			if !yield(start, text[start:end]) {
				return
			}
			end = start
		}
	}
}

// textOf joins the words of a string, or of a list of parts.
func textOf(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	var texts []string
	for _, part := range content.Get("#.text").Array() {
		texts = append(texts, part.Str)
	}
	return strings.Join(texts, "\n")
}
