package gitdir

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"syscall"

	"github.com/playhead/playhead/internal/smallfile"
)

// HasObject reports whether the repository holds an object, or borrows it.
func (r Repo) HasObject(id string) bool {
	return IsID(id) && slices.ContainsFunc(r.ObjectFolders(), func(objects string) bool { return holds(objects, id) })
}

// ObjectFolders returns the real paths of the repository's objects, and of those that it borrows.
func (r Repo) ObjectFolders() (folders []string) {
	const most = 16
	add := func(path string) {
		path, err := filepath.EvalSymlinks(path)
		if err != nil || len(folders) >= most || slices.Contains(folders, path) {
			return
		}
		if _, err := os.Lstat(filepath.Join(path, "pack")); err == nil { // an agent could have named any folder
			folders = append(folders, path)
		}
	}
	if r.Common != "" {
		add(filepath.Join(r.Common, "objects"))
	}
	for i := 0; i < len(folders); i++ { //nolint:intrange // the list grows
		for line := range strings.Lines(smallfile.Read(filepath.Join(folders[i], "info", "alternates"))) {
			add(from(folders[i], strings.TrimSpace(line)))
		}
	}
	return folders
}

func holds(objects, id string) bool {
	if _, err := os.Lstat(filepath.Join(objects, id[:2], id[2:])); err == nil {
		return true
	}
	raw, _ := hex.DecodeString(id)
	packs, _ := os.ReadDir(filepath.Join(objects, "pack"))
	for _, pack := range packs {
		if strings.HasSuffix(pack.Name(), ".idx") && packLists(filepath.Join(objects, "pack", pack.Name()), raw) {
			return true
		}
	}
	return false
}

// packLists searches version 2 of a pack's index, as in gitformat-pack(5).
func packLists(path string, id []byte) bool {
	const magic, idsAt = "\xfftOc\x00\x00\x00\x02", 8 + 256*4
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	header := make([]byte, idsAt)
	if _, err := file.ReadAt(header, 0); err != nil || !bytes.HasPrefix(header, []byte(magic)) {
		return false
	}
	listed := make([]byte, len(id))
	_, found := sort.Find(int(binary.BigEndian.Uint32(header[idsAt-4:])), func(i int) int {
		if _, err := file.ReadAt(listed, int64(idsAt+i*len(id))); err != nil {
			return -1
		}
		return bytes.Compare(id, listed)
	})
	return found
}

// IsBlob reports whether id is git's name for text, with either line ending.
func IsBlob(id []byte, text string) bool {
	for _, text := range []string{text, strings.ReplaceAll(text, "\r\n", "\n")} {
		if bytes.Equal(id, hash(fmt.Appendf(nil, "blob %d\x00%s", len(text), text), len(id))) {
			return true
		}
	}
	return false
}

func hash(data []byte, idSize int) []byte {
	if idSize == sha256.Size {
		sum := sha256.Sum256(data)
		return sum[:]
	}
	sum := sha1.Sum(data)
	return sum[:]
}
