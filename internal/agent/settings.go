package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/playhead/playhead/internal/smallfile"
)

// readSettings returns the text of an agent's file. One that is absent or broken
// counts as empty: the agent itself will say what is wrong with it.
func readSettings(path string) string {
	return strings.TrimPrefix(smallfile.Read(path), "\ufeff")
}

func readJSON(path string) []byte { return plainJSON(readSettings(path)) }

// plainJSON drops comments and trailing commas.
func plainJSON(text string) []byte {
	plain, err := hujson.Standardize([]byte(text))
	if err != nil {
		return nil
	}
	return plain
}

// put sets a value deep inside a decoded JSON object.
func put(object map[string]any, value any, path ...string) {
	for _, key := range path[:len(path)-1] {
		inner, isObject := object[key].(map[string]any)
		if !isObject {
			inner = map[string]any{}
			object[key] = inner
		}
		object = inner
	}
	object[path[len(path)-1]] = value
}

// merge lays one decoded object over another, at every depth.
func merge(object, over map[string]any) {
	for key, value := range over {
		below, hasObject := object[key].(map[string]any)
		if above, isObject := value.(map[string]any); hasObject && isObject {
			merge(below, above)
		} else {
			object[key] = value
		}
	}
}

// jsonOrFile reads the value of a flag that takes either.
func (l *Launch) jsonOrFile(value string) []byte {
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return plainJSON(value)
	}
	if !filepath.IsAbs(value) {
		value = filepath.Join(l.workDirs()[1], value)
	}
	return readJSON(l.OnDisk(value))
}

// writeJSON puts settings in the run's own folder, since other users can read a process's arguments.
func (l *Launch) writeJSON(name string, value any) (path string, err error) {
	path = filepath.Join(l.Scratch, name)
	text, err := json.Marshal(value)
	if err != nil {
		return path, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return path, err
	}
	return path, os.WriteFile(path, text, 0o600)
}

// downTo returns the folders from top to dir. If top is not above dir, they start at the root.
func downTo(top, dir string) (dirs []string) {
	for ; ; dir = filepath.Dir(dir) {
		if dirs = append(dirs, dir); dir == top || dir == filepath.Dir(dir) {
			slices.Reverse(dirs)
			return dirs
		}
	}
}
