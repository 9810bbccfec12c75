// Package smallfile reads and replaces settings and the like, also where an agent can write.
package smallfile

import (
	"io"
	"os"
	"strings"
	"syscall"
)

// Read returns a regular file's text, or nothing. An agent may have left a pipe
// or something huge in its place.
func Read(path string) string {
	const limit = 256 << 20
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return ""
	}
	var text strings.Builder
	_, _ = io.CopyBuffer(&text, io.LimitReader(file, limit), make([]byte, min(info.Size()+512, 64<<10)))
	return text.String()
}

// FirstLine returns a file's first line, without the space around it.
func FirstLine(path string) string {
	line, _, _ := strings.Cut(Read(path), "\n")
	return strings.TrimSpace(line)
}
