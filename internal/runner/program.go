package runner

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
)

// lookPath finds a program as the agent's shell would.
func (r *run) lookPath(program string) (string, error) {
	if !strings.Contains(program, "/") {
		return findProgram(program)
	}
	if !filepath.IsAbs(program) {
		program = filepath.Join(r.workDir, program)
	}
	_, err := findProgram(r.onDisk(program))
	return program, err
}

func findProgram(program string) (string, error) {
	path, err := exec.LookPath(program)
	if errors.Is(err, exec.ErrDot) {
		return filepath.Abs(path) // the user put that folder on PATH
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return "", fs.ErrNotExist
	}
	return path, errors.Unwrap(err)
}
