// Package trust remembers what the user has agreed to, outside the project.
//
// Anything in a project can come from a clone, or from an agent. [Compare] sets
// a project's settings against the copy that the user last trusted, [OpenStore]
// tells the user's own stores from imported ones, and [RequirePerson] keeps an
// agent from giving the consent itself. docs/trust.md is the user's view.
package trust

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/smallfile"
)

// The folders of the records, in the user's config folder.
const (
	settingsFolder = "trusted"
	storesFolder   = "stores"
)

// recordPath fails without a config folder, which must never come to mean the
// current one.
func recordPath(folder, name string) (string, error) {
	dir := config.UserDir()
	if !filepath.IsAbs(dir) {
		return "", errors.New("there is no folder for your settings: set HOME or XDG_CONFIG_HOME")
	}
	return filepath.Join(dir, folder, name), nil
}

// writeRecord replaces a record in one step, so that runs need no lock to read it.
func writeRecord(folder, name string, content []byte) error {
	path, err := recordPath(folder, name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return smallfile.Put(path, content)
}
