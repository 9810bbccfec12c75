package workflow

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/vet"
)

// An Exported is a file that [Export] has written, or has left as it was.
type Exported struct {
	Path    string `json:"path"`
	Written bool   `json:"written"`
}

// Export copies the built-in workflows, prompts and rules into the project at
// root, for editing. Only with overwrite does it replace a file.
func Export(root string, overwrite bool) (exported []Exported, err error) {
	top, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	files := NewCatalog(nil).builtIn
	files[config.SafetyFile] = vet.BuiltIn
	for _, path := range slices.Sorted(maps.Keys(files)) {
		_, err := top.Lstat(path)
		file := Exported{path, overwrite || errors.Is(err, fs.ErrNotExist)}
		if err == nil && overwrite {
			err = top.Remove(path) // a link is replaced, and not followed
		} else if file.Written {
			err = nil
		}
		if err == nil && file.Written {
			err = write(top, path, strings.NewReader(files[path]), 0o666)
		}
		if err != nil {
			return exported, fmt.Errorf("write %s: %w", path, err)
		}
		exported = append(exported, file)
	}
	return exported, nil
}
