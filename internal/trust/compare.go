package trust

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/aymanbagabas/go-udiff"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/fspath"
)

// A Concern says which settings bear on a run. The others are not asked about.
type Concern struct {
	Reach  bool // [sandbox], [[http]] and [[provider]], for a sandboxed run
	Prices bool // [[price]], for a run with a budget
	Agents bool // [[agent]], for a front end that starts one

	Workflows bool // [workflow], [tasks], and the files of the workflows and prompts
}

// A Comparison sets a project's settings against their trusted copy.
type Comparison struct {
	folder           string // whose record keeps the copy
	recorded         bool
	trusted, current settings
	concern          Concern
}

// Compare takes the settings that were read at root, for a run that starts in dir.
func Compare(dir, root string, part config.Part, concern Concern) (Comparison, error) {
	dir, root = fspath.Resolved(dir), fspath.Resolved(root)
	c := Comparison{folder: root, current: describe(root, part), concern: concern}
	for _, folder := range foldersToTry(dir, root) {
		trusted, err := readCopy(folder)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return c, err
		}
		if !fspath.Within(root, folder) {
			c.folder = folder
		}
		c.trusted, c.recorded = trusted, folder == c.folder
		if !c.recorded {
			c.trusted.Prices = c.current.Prices // another project's say nothing of these
			c.trusted.Agents = nil              // the same words may name another program here
			c.trusted.Workflows = nil
		}
		return c, nil
	}
	c.trusted.Prices = c.current.Prices // only a change of price needs trust
	return c, nil
}

// foldersToTry lists where a copy may have been made, nearest first. Git's files
// decide the root, and an agent can write those: moving the root must not be a
// way to leave the copy behind.
func foldersToTry(dir, root string) []string {
	var folders []string
	for ; !fspath.Within(root, dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	for folders = append(folders, root); root != filepath.Dir(root); folders = append(folders, root) {
		root = filepath.Dir(root)
	}
	return folders
}

func recordName(folder string) string { return fmt.Sprintf("%x.json", sha256.Sum256([]byte(folder))) }

func readCopy(folder string) (trusted settings, err error) {
	path, err := recordPath(settingsFolder, recordName(folder))
	if err != nil {
		return trusted, fs.ErrNotExist
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, syscall.ENOTDIR) {
		return trusted, fs.ErrNotExist
	} else if err != nil {
		return trusted, err
	}
	if err := json.Unmarshal(text, &trusted); err != nil {
		return trusted, fmt.Errorf("%s is damaged (%w): remove it, and run `playhead trust`", path, err)
	}
	return trusted, nil
}

// Difference returns the lines that need consent: "+" starts a new one, and "-"
// one that is gone. It is empty when the run may start.
func (c Comparison) Difference() []string {
	text := func(s settings) string {
		var all strings.Builder
		for _, line := range slices.Concat(s.Reach, s.Prices, s.Agents, s.Workflows) {
			all.WriteString(" " + line + "\n")
		}
		return all.String()
	}
	var changed []string
	for line := range strings.Lines(udiff.Unified("trusted", "current", text(c.trusted), text(c.agreed()))) {
		if strings.HasPrefix(line, "+ ") || strings.HasPrefix(line, "- ") {
			changed = append(changed, strings.TrimSuffix(line, "\n"))
		}
	}
	return changed
}

// agreed is the copy as it would be after consent to the difference.
func (c Comparison) agreed() settings {
	s := c.trusted
	s.Project = c.folder
	if c.concern.Reach {
		s.Reach = c.current.Reach
	}
	if c.concern.Prices {
		s.Prices = c.current.Prices
	}
	if c.concern.Workflows {
		s.Workflows = c.current.Workflows
	}
	if c.concern.Agents {
		s.Agents = c.current.Agents
	}
	return s
}

// Trusts reports whether the trusted copy has an agent, with this very command.
func (c Comparison) Trusts(agent config.Agent) bool {
	return slices.Contains(c.trusted.Agents, describeAgent(agent))
}

// Accept makes the settings that were compared the trusted copy. Without a
// difference it still makes a first copy, from which later changes are measured.
func (c Comparison) Accept() error {
	if c.recorded && len(c.Difference()) == 0 {
		return nil
	}
	text, err := json.MarshalIndent(c.agreed(), "", "  ")
	if err != nil {
		return err
	}
	return writeRecord(settingsFolder, recordName(c.folder), append(text, '\n'))
}
