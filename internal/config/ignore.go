package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Ignore is what a replay overlooks, besides what it always does.
type Ignore struct {
	Text   []*regexp.Regexp // in any string of a request
	Fields []string         // dotted paths in a model call's request
	Files  []string         // patterns for paths in the workspace
}

// HasFile reports whether a file's changes are overlooked.
func (i Ignore) HasFile(path string) bool {
	return slices.ContainsFunc(i.Files, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
	})
}

type ignoreTable struct {
	Text   []string `toml:"text"`
	Fields []string `toml:"fields"`
	Files  []string `toml:"files"`
}

// add merges a table in, or returns the key that is at fault.
func (i *Ignore) add(table ignoreTable) (key string, err error) {
	for _, expression := range table.Text {
		pattern, err := regexp.Compile(expression)
		if err != nil {
			return "text", err
		}
		i.Text = append(i.Text, pattern)
	}
	if slices.Contains(table.Fields, "") {
		return "fields", errors.New("a field needs a name, such as temperature or metadata.trace_id")
	}
	for _, pattern := range table.Files {
		if pattern == "" || pattern[0] == '/' || pattern[len(pattern)-1] == '/' || !doublestar.ValidatePattern(pattern) {
			return "files", fmt.Errorf(`%q is no pattern for paths in the project: write it as "logs" or "**/*.log"`, pattern)
		}
	}
	i.Fields, i.Files = append(i.Fields, table.Fields...), append(i.Files, table.Files...)
	return "", nil
}
