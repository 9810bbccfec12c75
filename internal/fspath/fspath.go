// Package fspath says how paths relate: which is [Within] which, and where one
// leads once it is [Resolved].
package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether path is folder, or lies below it. Both must be clean,
// and no link is followed. Nothing is within the folder "".
func Within(path, folder string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && folder != "" && (rest == "" || rest[0] == filepath.Separator || folder == "/")
}

// Below returns the way down to path from a folder that it is within. That is
// empty for the folder itself.
func Below(folder, path string) (way string, within bool) {
	way, err := filepath.Rel(folder, path)
	if err != nil || !filepath.IsLocal(way) {
		return "", false
	} else if way == "." {
		return "", true
	}
	return way, true
}

// Resolved follows the links in as much of a path as exists.
func Resolved(path string) string {
	if path == "" {
		return ""
	} else if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolved(parent), filepath.Base(path))
	}
	return path
}

// Same reports whether two paths lead to one file, which exists.
func Same(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
