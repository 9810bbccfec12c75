package workflow

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/vet"
)

//go:embed builtin
var builtin embed.FS

// A Catalog is the workflows and prompts that a project can use.
type Catalog struct {
	builtIn, own map[string]string // texts, by their paths in a project
}

// NewCatalog lays a project's files, from [config.ReadRecipes], over the built-in ones.
func NewCatalog(own map[string]string) Catalog {
	c := Catalog{map[string]string{}, own}
	files, _ := fs.Glob(builtin, "builtin/*/*/*") // the pattern is well formed
	for _, file := range files {
		text, _ := builtin.ReadFile(file)
		c.builtIn[strings.TrimPrefix(file, "builtin/")] = string(text)
	}
	return c
}

func workflowFile(name string) string { return config.WorkflowFolder + "/" + name + ".toml" }
func promptFile(name string) string   { return config.PromptFolder + "/" + name + ".md" }

func (c Catalog) text(file string) (text string, found bool) {
	if text, found = c.own[file]; !found {
		text, found = c.builtIn[file]
	}
	return text, found
}

func (c Catalog) names(folder string) (names []string) {
	for _, file := range slices.Concat(slices.Collect(maps.Keys(c.builtIn)), slices.Collect(maps.Keys(c.own))) {
		if path.Dir(file) == folder {
			names = append(names, strings.TrimSuffix(path.Base(file), path.Ext(file)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Find returns a workflow. A mistake in it is an error that starts with its file and line.
func (c Catalog) Find(name string) (*Workflow, error) {
	text, found := c.text(workflowFile(name))
	if !found {
		return nil, fmt.Errorf("there is no workflow %q: choose from %s, or write %s",
			name, strings.Join(c.names(config.WorkflowFolder), ", "), workflowFile(name))
	}
	return c.parse(name, workflowFile(name), text)
}

func (c Catalog) prompt(name string) string {
	text, _ := c.text(promptFile(name))
	return strings.TrimSpace(text)
}

func (c Catalog) checkPrompt(name string) error {
	if _, found := c.text(promptFile(name)); !found {
		return fmt.Errorf("there is no prompt %q: write %s, or choose from %s", name, promptFile(name), strings.Join(c.names(config.PromptFolder), ", "))
	}
	if c.prompt(name) == "" {
		return fmt.Errorf("%s is empty", promptFile(name))
	}
	return nil
}

// CheckRules returns the mistake in the project's input checks, if they have one.
func (c Catalog) CheckRules() error {
	_, err := vet.New(c.own[config.SafetyFile])
	return err
}

// An Entry is a workflow in a list.
type Entry struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Source      string  `json:"source"`  // "built in", or the project's file
	Mistake     *string `json:"mistake"` // why it cannot be run
}

// List returns every workflow, by name.
func (c Catalog) List() (entries []Entry) {
	for _, name := range c.names(config.WorkflowFolder) {
		entry := Entry{Name: name, Source: "built in"}
		if _, own := c.own[workflowFile(name)]; own {
			entry.Source = workflowFile(name)
		}
		if w, err := c.Find(name); err != nil {
			entry.Mistake = new(err.Error())
		} else {
			entry.Description = w.Description
		}
		entries = append(entries, entry)
	}
	return entries
}
