package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/smallfile"
)

// The folders of a project's own workflows and prompts, from its root.
const (
	WorkflowFolder = "playhead.d/workflows"
	PromptFolder   = "playhead.d/prompts"
)

// SafetyFile holds a project's own input checks.
const SafetyFile = "playhead.d/safety.toml"

// Workflow is [workflow]: what all of a project's workflows share.
type Workflow struct {
	Description string `toml:"description"` // of the project, for the first prompt
	Agent       string `toml:"agent"`
	Test        string `toml:"test"` // a shell command
}

// Workflow returns the settings of both files, of which the project's count.
func (c *Config) Workflow() Workflow {
	project, user := c.Project.Workflow, c.User.Workflow
	return Workflow{cmp.Or(project.Description, user.Description), cmp.Or(project.Agent, user.Agent), cmp.Or(project.Test, user.Test)}
}

// ReadRecipes returns the texts of the workflows, prompts and input checks of the
// project at root, by their paths from there. It follows no link that leaves the project.
func ReadRecipes(root string) (map[string]string, error) {
	top, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	recipes := map[string]string{}
	for folder, extension := range map[string]string{WorkflowFolder: ".toml", PromptFolder: ".md"} {
		entries, err := fs.ReadDir(top.FS(), folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("read %s: %w", filepath.Join(root, folder), cmp.Or(errors.Unwrap(err), err))
		}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if path.Ext(name) != extension || strings.HasPrefix(entry.Name(), ".") { // such as an editor's lock
				continue
			}
			if recipes[name], err = ReadText(top, name); err != nil {
				return nil, err
			}
		}
	}
	if _, absent := top.Lstat(SafetyFile); absent == nil {
		recipes[SafetyFile], err = ReadText(top, SafetyFile)
	}
	return recipes, err
}

// ReadText reads a small text file that a person or an agent has written, as
// UTF-8 with plain line ends. Its error names the file.
func ReadText(top *os.Root, name string) (string, error) {
	const limit = 256 << 10
	file, err := top.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", name)
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return "", err
	} else if len(data) > limit {
		return "", fmt.Errorf("%s has more than %d KiB: put the bulk in another file, and name that", name, limit>>10)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(smallfile.AsUTF8(data)))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("%s:%d: this is not UTF-8 text: save the file in that encoding", name, i+1)
		}
	}
	return text, nil
}
