package active

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/smallfile"
)

// FileName is that of the list of runs, in a store or in a run's own folder.
const FileName = "active.json"

const maxFileSize = 1 << 20

type list struct {
	Runs []Run `json:"runs"`
}

// Announce adds a run to the list in a folder. Withdrawing the last one removes the file.
func Announce(folder string, run Run) (withdraw func() error, err error) {
	withdraw = func() error { return update(folder, run.ID) }
	return withdraw, update(folder, run.ID, run)
}

// update replaces the runs that have an id, and drops those that were killed.
func update(folder, id string, with ...Run) error {
	lock, err := filelock.AcquireFolder(folder)
	if err != nil {
		return err
	}
	defer lock.Close()
	path := filepath.Join(folder, FileName)
	runs, _ := read(path) // a file that is not to be believed is replaced
	runs = append(slices.DeleteFunc(runs, func(r Run) bool { return r.ID == id || r.hasEnded() }), with...)
	if len(runs) == 0 {
		return os.Remove(path)
	}
	return replace(path, list{runs})
}

// replace renames a new file over whatever is at path, so a link is not followed.
func replace(path string, content list) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return smallfile.Put(path, append(text, '\n'))
}

// read checks the file that it has opened, and not a name that could since lead elsewhere.
func read(path string) ([]Run, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.ELOOP) {
		return nil, fmt.Errorf("%s is a link, and not a regular file", path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if fault := faultOf(info, os.Geteuid()); fault != "" {
		return nil, fmt.Errorf("%s %s", path, fault)
	}
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err != nil {
		return nil, err
	}
	var content list
	if json.Unmarshal(smallfile.AsUTF8(text), &content) != nil {
		return nil, fmt.Errorf("%s is not a list of runs; the next run will replace it", path)
	}
	return content.Runs, nil
}

// faultOf says why a user cannot believe a file, or nothing.
func faultOf(info fs.FileInfo, user int) string {
	stat, known := info.Sys().(*syscall.Stat_t)
	switch {
	case !info.Mode().IsRegular():
		return "is not a regular file"
	case !known || int(stat.Uid) != user:
		return "belongs to another user"
	case info.Mode()&0o022 != 0:
		return "can be written by other users"
	}
	return ""
}

// hasEnded is also true of a process that this user may not signal: that is no run of theirs.
func (r Run) hasEnded() bool {
	return r.PID <= 0 || r.PID > math.MaxInt32 || syscall.Kill(r.PID, 0) != nil
}
