package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A destination is where a pack is to go, and a folder beside it to draft it in.
type destination struct{ path, scratch string }

// IsZip reports whether a path is that of a zip.
func IsZip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

// IsFolder reports whether a folder is meant to be a pack, sound or not.
func IsFolder(path string) bool {
	_, noRun := os.Lstat(filepath.Join(path, runName))
	_, noCalls := os.Lstat(filepath.Join(path, callsName))
	return noRun == nil || noCalls == nil
}

func prepareDestination(given string) (d destination, err error) {
	if d.path, err = filepath.Abs(given); err != nil {
		return d, err
	}
	if !d.isFree() {
		return d, fmt.Errorf("%s exists and is not a pack, so it is left alone: remove it, or give another path", given)
	}
	if err = os.MkdirAll(filepath.Dir(d.path), 0o777); err == nil {
		d.scratch, err = os.MkdirTemp(filepath.Dir(d.path), ".playhead-pack-")
	}
	return d, err
}

// isFree reports whether nothing is there but an empty folder or file, or an earlier pack.
func (d destination) isFree() bool {
	info, err := os.Stat(d.path)
	if err != nil {
		return true // if it is more than absent, the writing says so
	}
	if info.IsDir() == IsZip(d.path) {
		return false
	}
	if entries, err := os.ReadDir(d.path); err == nil && len(entries) == 0 || info.Mode().IsRegular() && info.Size() == 0 {
		return true
	}
	earlier, err := openContainer(d.path)
	if err != nil {
		return false
	}
	defer earlier.Close()
	text, _ := earlier.read(runName)
	return strings.Contains(string(text), `"playhead_pack"`)
}

func (d destination) draft() string { return filepath.Join(d.scratch, "new") }

func (d destination) clear() { _ = os.RemoveAll(d.scratch) }

// install moves the draft into place. Files that people keep beside a pack's own stay.
func (d destination) install() error {
	if IsZip(d.path) {
		return d.installZip()
	}
	if _, err := os.Lstat(d.path); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(d.draft(), d.path)
	}
	if err := os.Rename(filepath.Join(d.path, blobsName), filepath.Join(d.scratch, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, name := range []string{blobsName, callsName, runName} {
		if err := os.Rename(filepath.Join(d.draft(), name), filepath.Join(d.path, name)); err != nil {
			return err
		}
	}
	return nil
}

func (d destination) installZip() error {
	file, err := os.Create(d.draft() + ".zip")
	if err != nil {
		return err
	}
	if err := errors.Join(writeZip(file, os.DirFS(d.draft())), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), d.path)
}
