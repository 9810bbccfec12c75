// Package workflow runs an agent by a recipe: how its prompt is composed, and
// what happens before and after.
//
// A [Catalog] has the built-in recipes and the project's. [Prepare] gathers and
// checks all that a run needs, and starts nothing; [Plan.Run] then takes the steps,
// and starts the agent through the runner. Each start is a run of its own, which
// replays and forks like any other. docs/workflows.md is the user's view.
package workflow

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/config"
)

const manual = "docs/workflows.md"

// A Workflow is a recipe, as its file has it.
type Workflow struct {
	Description string   `toml:"description"`
	Agent       string   `toml:"agent"`
	Role        string   `toml:"role"` // the name of a prompt, as is Task
	Task        string   `toml:"task"`
	NeedsInput  bool     `toml:"needs_input"`
	Context     []string `toml:"context"`
	Timeout     string   `toml:"timeout"` // for each start of the agent
	Before      []step   `toml:"before"`
	After       []step   `toml:"after"`

	name, file string
	lines      config.Lines
	timeout    time.Duration
}

// parse reads a workflow, and finds all that can be found wrong without running it.
func (c Catalog) parse(name, file, text string) (*Workflow, error) {
	w := &Workflow{name: name, file: file, timeout: 2 * time.Hour}
	if err := config.Decode([]byte(text), w, manual); err != nil {
		return nil, fmt.Errorf("%s:%w", file, err)
	}
	w.lines = config.LinesOf([]byte(text))
	w.Role, w.Task = cmp.Or(w.Role, "engineer"), cmp.Or(w.Task, name)
	if err := c.checkPrompt(w.Role); err != nil {
		return nil, w.mistake("role", err)
	}
	if err := c.checkPrompt(w.Task); err != nil {
		return nil, w.mistake("task", err)
	}
	if err := config.SetDuration(&w.timeout, w.Timeout); err != nil {
		return nil, w.mistake("timeout", err)
	}
	for _, pattern := range w.Context {
		if err := checkContextPattern(pattern); err != nil {
			return nil, w.mistake("context", err)
		}
	}
	return w, c.checkSteps(w)
}

// mistake gives an error the place of a key, such as "after.1.run".
func (w *Workflow) mistake(path string, err error) error {
	key := path[strings.LastIndexByte(path, '.')+1:]
	if strings.Trim(key, "0123456789") == "" {
		key, _, _ = strings.Cut(path, ".")
	}
	return fmt.Errorf("%s:%d: %s: %w", w.file, w.lines.Of(path), key, err)
}
