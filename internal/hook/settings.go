// Package hook lets an agent tell its run of two moments: when it puts a question
// or a plan to the person, and when its turn ends.
//
// [Install] and [Remove] edit an agent's own settings, and touch no byte but
// those of our entries. An entry runs [Fire], which calls the [Service] of the
// run's sidecar, so it works in a sandbox and needs no store.
package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/smallfile"
)

// A State says how much of ours a settings file has.
type State string

// The states.
const (
	Off     State = "off"
	Partial State = "partial" // somebody has taken one of the entries out
	On      State = "on"
	Unknown State = "unknown" // the file cannot be read
)

// A Status describes one agent's settings. Its JSON is what scripts get.
type Status struct {
	Agent   string `json:"agent"`
	File    string `json:"file"`
	State   State  `json:"state"`
	Changed bool   `json:"changed"`
	Problem string `json:"problem,omitempty"` // why the file was left alone
}

// HasAny reports whether the file has an entry of ours.
func (s Status) HasAny() bool { return s.State == On || s.State == Partial }

// Look reports on an agent's settings.
func Look(h agent.Hooks) Status {
	status := Status{Agent: h.Agent, File: h.File, State: Unknown}
	d, _, err := read(h.File)
	count := 0
	if err == nil {
		count, err = d.count(h)
	}
	if err != nil {
		status.Problem = err.Error()
	} else {
		status.State = [...]State{Off, Partial, On}[count]
	}
	return status
}

// Install adds the entries that an agent's settings lack.
func Install(h agent.Hooks) Status { return edit(h, document.with) }

// Remove takes them out, and with them whatever was made to hold them.
func Remove(h agent.Hooks) Status { return edit(h, document.without) }

// Switch returns the text of an agent's settings with our entries or without
// them. An absent file is empty on either side, and a broken one stays as it is.
func Switch(h agent.Hooks, text string, on bool) string {
	change := document.without
	if on {
		change = document.with
	}
	d, err := change(document{string(smallfile.AsUTF8([]byte(text))), text == ""}, h)
	if err != nil {
		return text
	}
	return d.text
}

func edit(h agent.Hooks, change func(document, agent.Hooks) (document, error)) Status {
	changed, err := rewrite(h, change)
	status := Look(h)
	if status.Changed = changed; err != nil {
		status.Problem = err.Error()
	}
	return status
}

func rewrite(h agent.Hooks, change func(document, agent.Hooks) (document, error)) (changed bool, err error) {
	if lock, err := filelock.AcquireFolder(filepath.Dir(h.File)); err == nil { // else it is yet to be made
		defer lock.Close()
	}
	before, raw, err := read(h.File)
	if err != nil {
		return false, err
	}
	after, err := change(before, h)
	if err != nil || after == before {
		return false, err
	}
	if info, err := os.Lstat(h.File); after.absent && err == nil && info.Mode().IsRegular() {
		err = os.Remove(h.File)
		return err == nil, err
	} else if after.absent { // it has been linked since, and the link is to lead somewhere
		after.text = "{}\n"
	}
	err = write(h.File, smallfile.EncodedLike(raw, []byte(after.text)))
	return err == nil, err
}

func read(path string) (d document, raw []byte, err error) {
	const largest = 16 << 20
	if !filepath.IsAbs(path) {
		return d, nil, errors.New("that is no absolute path, so it could be a project's: check HOME, and the variable that moves this agent's folder")
	}
	info, err := os.Stat(path)
	switch _, isLink := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist) && isLink == nil:
		return d, nil, errors.New("it is a link that leads nowhere")
	case errors.Is(err, fs.ErrNotExist):
		return document{absent: true}, nil, nil
	case err != nil:
		return d, nil, err
	case !info.Mode().IsRegular() || info.Size() > largest:
		return d, nil, errors.New("it is not a regular file of at most 16 MB")
	}
	if raw, err = os.ReadFile(path); err != nil {
		return d, nil, err
	}
	text := smallfile.AsUTF8(raw)
	if !bytes.Equal(smallfile.EncodedLike(raw, text), raw) {
		return d, nil, errors.New("it is broken UTF-16")
	}
	return document{text: string(text)}, raw, nil
}

// write keeps the file's mode, owner and links.
func write(path string, text []byte) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
	case info.Mode().Perm()&0o200 == 0:
		return fmt.Errorf("it is read-only (mode %o)", info.Mode().Perm())
	case !canBeReplaced(info):
		return os.WriteFile(path, text, 0)
	}
	return smallfile.Replace(path, 0o600, func(file io.Writer) error {
		_, err := file.Write(text)
		return err
	})
}

// canBeReplaced reports whether a new file of this user's would be the same to everybody.
func canBeReplaced(info fs.FileInfo) bool {
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && stat.Nlink == 1 && int(stat.Uid) == os.Geteuid() && int(stat.Gid) == os.Getegid()
}
