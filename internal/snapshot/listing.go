package snapshot

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
)

// listingFormat starts every listing. docs/store.md describes the rest.
const listingFormat = 1

var errBadListing = errors.New("a folder's listing is damaged")

// treeOf returns a folder as the store takes it.
func treeOf(entries []*Entry) chunk.Tree {
	var tree chunk.Tree
	listing := append(make([]byte, 0, 64*len(entries)+1), listingFormat)
	for _, e := range entries {
		listing = appendEntry(listing, e)
		if e.Kind == Folder {
			tree.Trees = append(tree.Trees, e.Sum)
		} else if e.HasContent() {
			tree.Leaves = append(tree.Leaves, e.Sum)
		}
	}
	tree.Listing = chunk.Of(listing)
	return tree
}

func appendEntry(to []byte, e *Entry) []byte {
	to = append(append(to, e.Name...), 0, byte(e.Kind), byte(e.Reason))
	to = binary.AppendUvarint(binary.AppendUvarint(to, uint64(e.Mode)), uint64(e.Size))
	if e.Kind == Folder || e.HasContent() {
		to = append(to, e.Sum[:]...)
	}
	return to
}

// parseListing checks all that could make a path lead elsewhere, since a store
// can come with a clone.
func parseListing(listing []byte) ([]*Entry, error) {
	r := reader{rest: string(listing)}
	if r.take(1)[0] != listingFormat {
		return nil, errBadListing
	}
	entries := []*Entry{}
	for previous := ""; r.rest != ""; {
		e := r.entry()
		if r.failed || e.Name <= previous || !isName(e.Name) {
			return nil, errBadListing
		}
		entries, previous = append(entries, e), e.Name
	}
	return entries, nil
}

func isName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/")
}

// A reader gives zeros after its first failure, so that callers check once.
type reader struct {
	rest   string
	failed bool
}

func (r *reader) take(size int) string {
	if size < 0 || size > len(r.rest) {
		r.rest, r.failed = "", true
		return strings.Repeat("\x00", max(size, 0))
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		size = -1
	}
	r.take(size)
	return n
}

func (r *reader) entry() *Entry {
	e := &Entry{Name: r.take(strings.IndexByte(r.rest, 0))}
	head := r.take(3)
	e.Kind, e.Reason = Kind(head[1]), Reason(head[2])
	mode, size := r.number(), r.number()
	e.Mode, e.Size = fs.FileMode(mode), int64(size)
	if e.Kind == Folder || e.HasContent() {
		copy(e.Sum[:], r.take(len(e.Sum)))
	}
	r.failed = r.failed || e.Kind == Absent || e.Kind > LeftOut || mode > uint64(fs.ModePerm) || e.Size < 0
	return e
}
