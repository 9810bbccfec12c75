package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Tasks is [tasks]: how the worker runs them.
type Tasks struct {
	Agent   string   // for those that name none, nor their thread
	Setup   string   // a shell command for each new worktree
	Copy    []string // patterns for files of the main checkout that each new worktree gets
	Limit   int      // on how many run at once
	Timeout time.Duration
}

// Tasks returns the settings of both files, with the defaults.
func (c *Config) Tasks() Tasks {
	project, user := c.Project.Tasks, c.User.Tasks
	return Tasks{
		Agent: cmp.Or(project.Agent, user.Agent), Setup: cmp.Or(project.Setup, user.Setup), Copy: slices.Concat(project.Copy, user.Copy),
		Limit: cmp.Or(project.Limit, user.Limit, 3), Timeout: cmp.Or(project.Timeout, user.Timeout, 2*time.Hour),
	}
}

type tasksTable struct {
	Agent   string `toml:"agent"`
	Setup   string `toml:"setup"`
	Copy    any    `toml:"copy"`
	Limit   *int   `toml:"limit"`
	Timeout string `toml:"timeout"`
}

// parse returns the key of a mistake with it.
func (t tasksTable) parse() (tasks Tasks, key string, err error) {
	tasks = Tasks{Agent: t.Agent, Setup: t.Setup}
	if t.Limit != nil {
		if tasks.Limit = *t.Limit; tasks.Limit < 1 {
			return tasks, "limit", errors.New("it must be 1 or more")
		}
	}
	if err := SetDuration(&tasks.Timeout, t.Timeout); err != nil {
		return tasks, "timeout", err
	}
	tasks.Copy, err = parseList(t.Copy, func(written string) (string, error) {
		pattern := path.Clean(written)
		if pattern == "." || pattern[0] == '~' || !fs.ValidPath(pattern) || !doublestar.ValidatePattern(pattern) {
			return "", fmt.Errorf(`%q is no path or pattern inside the project, such as ".env" or "config/*.local.json"`, written)
		}
		return pattern, nil
	})
	return tasks, "copy", err
}
