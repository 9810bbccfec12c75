package gitdir

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/smallfile"
)

// The start of an index entry: two times, device, inode, mode, user, group and size.
const modeAt, modeEnd, statSize = 24, 28, 40

// An Index maps the paths of tracked files to their object ids.
type Index map[string][]byte

// ReadIndex returns the tracked files. It misses some of an index that is
// damaged, and has the old ids for the changed entries of a split one.
func (r Repo) ReadIndex() Index {
	index, idSize := Index{}, r.IDSize()
	add := func(name, entry []byte) {
		if len(name) > 0 {
			index[string(name)] = entry[statSize : statSize+idSize]
		}
	}
	extensions := parseIndex([]byte(smallfile.Read(filepath.Join(r.Own, "index"))), idSize, add)
	if shared, split := bytes.CutPrefix(extensions, []byte("link")); split && len(shared) >= 4+idSize {
		parseIndex([]byte(smallfile.Read(fmt.Sprintf("%s/sharedindex.%x", r.Own, shared[4:4+idSize]))), idSize, add)
	}
	return index
}

// Timeless returns an index without its caches, as `git read-tree` would write
// it. They are of no use in a copy, and change with each `git status`.
func Timeless(index []byte, idSize int) []byte {
	bare := slices.Clone(index)
	rest := parseIndex(bare, idSize, func(_, entry []byte) {
		clear(entry[:modeAt])
		clear(entry[modeEnd:statSize])
	})
	if len(rest) < idSize {
		return index
	}
	bare, rest = bare[:len(bare)-len(rest)], rest[:len(rest)-idSize]
	for len(rest) >= 8 {
		size := min(8+int(binary.BigEndian.Uint32(rest[4:])), len(rest))
		if required := rest[0] >= 'a'; required {
			bare = append(bare, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(bare, hash(bare, idSize)...)
}

// parseIndex reads versions 2 to 4 of gitformat-index(5), and returns what
// follows the entries.
func parseIndex(data []byte, idSize int, visit func(name, entry []byte)) (extensions []byte) {
	const headerSize, extendedFlag = 12, 0x4000
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	data = data[headerSize:]
	var name []byte
	for range count {
		at := statSize + idSize + 2
		if len(data) < at+2 {
			return nil
		}
		if binary.BigEndian.Uint16(data[at-2:])&extendedFlag != 0 {
			at += 2
		}
		kept := 0
		if version == 4 { // a name is the one before, less some bytes, plus others
			dropped, size := offsetNumber(data[at:])
			kept, at = len(name)-dropped, at+size
		}
		length := bytes.IndexByte(data[at:], 0)
		if length < 0 || kept < 0 {
			return nil
		}
		name = append(name[:kept], data[at:at+length]...)
		visit(name, data)
		if at += length + 1; version != 4 {
			at = (at + 7) &^ 7
		}
		data = data[min(at, len(data)):]
	}
	return data
}

// offsetNumber reads git's variable-length number, of at most four bytes.
func offsetNumber(data []byte) (value, size int) {
	for _, b := range data[:min(len(data), 4)] {
		value, size = value<<7|int(b&0x7f), size+1
		if b&0x80 == 0 {
			break
		}
		value++
	}
	return value, size
}

// IsEnvFile reports whether a file's name is that of a .env file.
func IsEnvFile(name string) bool { return name == ".env" || strings.HasPrefix(name, ".env.") }

// Shares reports whether a .env file is no secret, given its entry in the index.
// An agent can write the index, so a name there is not enough: the file must be
// a template, or be as git has it.
func Shares(id []byte, name, text string) bool {
	isTemplate := slices.Contains([]string{".example", ".sample", ".template", ".dist", ".defaults"}, filepath.Ext(name))
	return id != nil && (isTemplate || IsBlob(id, text))
}
