package sandbox

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
)

// readIndex returns the object ids of the tracked files whose names hold "env".
// Running git instead would run what the repository's settings name.
//
// A file that it misses counts as untracked, and so is masked. That happens with
// an index that is damaged, and with the changed entries of a split one.
func readIndex(gitFolder string) map[string][]byte {
	idSize := sha1.Size
	if readGitConfig(filepath.Join(commonFolder(gitFolder), "config")).last("extensions.objectformat") == "sha256" {
		idSize = sha256.Size
	}
	objects := map[string][]byte{}
	extensions := parseIndex([]byte(readSmall(filepath.Join(gitFolder, "index"))), idSize, objects)
	if shared, split := bytes.CutPrefix(extensions, []byte("link")); split && len(shared) >= 4+idSize {
		parseIndex([]byte(readSmall(fmt.Sprintf("%s/sharedindex.%x", gitFolder, shared[4:4+idSize]))), idSize, objects)
	}
	return objects
}

// parseIndex reads versions 2 to 4 of gitformat-index(5), and returns what
// follows the entries.
func parseIndex(data []byte, idSize int, objects map[string][]byte) (extensions []byte) {
	const headerSize, statSize, extendedFlag = 12, 40, 0x4000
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
		if bytes.Contains(name[bytes.LastIndexByte(name, '/')+1:], []byte("env")) {
			objects[string(name)] = data[statSize : statSize+idSize]
		}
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

// isObject reports whether id is git's name for text, with either line ending.
func isObject(id []byte, text string) bool {
	for _, text := range []string{text, strings.ReplaceAll(text, "\r\n", "\n")} {
		blob := fmt.Appendf(nil, "blob %d\x00%s", len(text), text)
		short, long := sha1.Sum(blob), sha256.Sum256(blob)
		if bytes.Equal(id, short[:]) || bytes.Equal(id, long[:]) {
			return true
		}
	}
	return false
}
