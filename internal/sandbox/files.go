package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// expand returns the files that a * in a path's last name stands for. Unlike
// [filepath.Glob], it takes the folders above literally.
func expand(pattern string) (paths []string) {
	dir, name := filepath.Split(pattern)
	if !strings.Contains(name, "*") {
		return []string{pattern}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if matches, _ := filepath.Match(name, entry.Name()); matches {
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}

// from returns where a path leads that may be relative to base.
func from(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func ownerOf(info fs.FileInfo) (uid uint32, known bool) {
	if info != nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			return stat.Uid, true
		}
	}
	return 0, false
}
