// Package environ edits a process's environment without touching our own.
package environ

import (
	"maps"
	"slices"
	"strings"
)

// Env maps the names of variables to their values.
type Env map[string]string

// Parse reads NAME=value pairs. Of two with one name, the later counts.
func Parse(pairs []string) Env {
	env := make(Env, len(pairs))
	for _, pair := range pairs {
		if name, value, found := strings.Cut(pair, "="); found {
			env[name] = value
		}
	}
	return env
}

// Pairs returns the variables as NAME=value, sorted by name.
func (e Env) Pairs() []string {
	pairs := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		pairs = append(pairs, name+"="+e[name])
	}
	return pairs
}

// First returns the value of the first of names that is set and not empty.
func (e Env) First(names ...string) string {
	for _, name := range names {
		if e[name] != "" {
			return e[name]
		}
	}
	return ""
}
