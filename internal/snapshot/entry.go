// Package snapshot keeps a workspace's files as they were at each step of a run.
//
// A [Camera] walks a [Source] and stores a [Snapshot] of it: a tree named by its
// content, so that what has not changed costs nothing. An [Album] reads a run's
// snapshots back, compares them, and applies the differences to a folder.
//
// An agent may be at work in the folder all the while, so nothing here follows
// a link or runs git.
package snapshot

import (
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/fspath"
)

// The moments of a run, besides the numbers of its calls.
const (
	Start = 0
	End   = math.MaxInt32
)

// A Snapshot is a workspace at one moment. The zero value is an empty folder.
type Snapshot struct {
	Files *Entry
	Git   *Entry // nil without git; see [Album.WriteGit]
}

// An Entry is one name in a folder. It is never changed once it is in a tree.
type Entry struct {
	Name   string
	Kind   Kind
	Reason Reason // why it was LeftOut
	Mode   fs.FileMode
	Size   int64
	Sum    chunk.Sum // of a file's bytes, a link's target, or a folder's listing

	// A camera's own trees have these too, so that its next walk can do less.
	entries  []*Entry // a folder's, by name; nil if they are only in the store
	stamp    stamp    // zero unless an equal stamp proves that nothing has changed
	excluded bool     // what the ignore rules said of it
	rules    uint64   // the fingerprint of those that a folder's entries were judged by
}

// Kind says what an entry is. The values are stored.
type Kind byte

// The kinds of entry.
const (
	Absent Kind = iota
	Folder
	File
	Link
	Ignored // by git's rules, or as a special file or a nested .git; only the name is kept
	LeftOut // likewise, although git would not ignore it
)

// A Reason says why a file was left out. The values are stored.
type Reason byte

// The reasons.
const (
	TooLarge Reason = iota + 1
	EnvFile
	HoldsSecret
	Unreadable
)

func (r Reason) String() string {
	switch r {
	case TooLarge:
		return "larger than 16 MiB"
	case EnvFile:
		return "a .env file"
	case HoldsSecret:
		return "holds a credential"
	default:
		return "unreadable"
	}
}

// HasContent reports whether the entry's bytes are stored: a file's, or a link's target.
func (e Entry) HasContent() bool { return e.Kind == File || e.Kind == Link }

// equal compares what is stored.
func (e *Entry) equal(other *Entry) bool {
	return e.Kind == other.Kind && e.Sum == other.Sum && e.Mode == other.Mode && e.Size == other.Size && e.Reason == other.Reason
}

// named returns the entry with a name, or nil.
func named(entries []*Entry, name string) *Entry {
	i, found := slices.BinarySearchFunc(entries, name, func(e *Entry, name string) int { return strings.Compare(e.Name, name) })
	if !found {
		return nil
	}
	return entries[i]
}

func join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

// Holds reports whether a tree's path is folder, or lies below it. The top is "".
func Holds(folder, path string) bool { return folder == "" || fspath.Within(path, folder) }
