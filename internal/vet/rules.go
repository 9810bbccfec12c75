// Package vet checks text that strangers may have written, before an agent reads it.
//
// [ForProject] returns the [Rules], whose [Rules.Admit] blocks a text or lets it
// pass, and tells the audit log. This is a filter for the crude cases, and the
// sandbox is the barrier: docs/input-checks.md has the limits.
package vet

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/playhead/playhead/internal/config"
)

// BuiltIn is the built-in rules, in the form of a project's own file.
//
//go:embed rules.toml
var BuiltIn string

// A Severity says what a rule's findings do.
type Severity string

// The severities.
const (
	Block Severity = "block"
	Warn  Severity = "warn"
	off   Severity = "off"
)

// Rules are the built-in rules with a project's changes.
type Rules struct {
	rules        []rule
	allowed      []*regexp.Regexp
	allowedPaths []string
}

type rule struct {
	ID       string   `toml:"id"`
	Says     string   `toml:"says"`
	Severity Severity `toml:"severity"`
	Pattern  string   `toml:"pattern"`

	compiled *regexp.Regexp
}

type rulesFile struct {
	Allow         []string `toml:"allow"`
	AllowPatterns []string `toml:"allow_patterns"`
	AllowPaths    []string `toml:"allow_paths"`
	Rule          []rule   `toml:"rule"`
}

// New returns the rules for a project whose [config.SafetyFile] has a text, or is "".
func New(projectFile string) (*Rules, error) {
	r := &Rules{}
	if err := errors.Join(r.add([]byte(BuiltIn)), r.add([]byte(projectFile))); err != nil {
		return nil, fmt.Errorf("%s:%w", config.SafetyFile, err)
	}
	return r, nil
}

// add merges a file in. Its error starts with a line number.
func (r *Rules) add(text []byte) error {
	var file rulesFile
	if err := config.Decode(text, &file, "docs/input-checks.md"); err != nil {
		return err
	}
	wrong := func(key string, index int, err error) error {
		return fmt.Errorf("%d: %s: %w", config.LineOf(text, key, index), key, err)
	}
	for i, added := range file.Rule {
		if err := r.addRule(added); err != nil {
			return wrong("rule", i, err)
		}
	}
	for _, allowed := range file.Allow {
		for _, reading := range readings(allowed) { // as the text that has it will be read
			r.allowed = append(r.allowed, regexp.MustCompile(regexp.QuoteMeta(reading))) // TOML is UTF-8, so this compiles
		}
	}
	for _, pattern := range file.AllowPatterns {
		compiled, err := compile(pattern)
		if err != nil {
			return wrong("allow_patterns", 0, err)
		}
		r.allowed = append(r.allowed, compiled)
	}
	for _, pattern := range file.AllowPaths {
		if !doublestar.ValidatePattern(pattern) {
			return wrong("allow_paths", 0, fmt.Errorf("%q is no pattern for paths, such as docs/**", pattern))
		}
	}
	r.allowedPaths = append(r.allowedPaths, file.AllowPaths...)
	return nil
}

func (r *Rules) addRule(added rule) (err error) {
	if added.ID == "" || strings.Trim(added.ID, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.") != "" {
		return fmt.Errorf("the id is %q, and must be letters, digits and dashes", added.ID)
	}
	if !slices.Contains([]Severity{Block, Warn, off}, added.Severity) {
		return fmt.Errorf(`the severity of %s is %q, and must be "block", "warn" or "off"`, added.ID, added.Severity)
	}
	known := slices.IndexFunc(r.rules, func(other rule) bool { return other.ID == added.ID })
	if added.Pattern == "" {
		if known < 0 {
			return fmt.Errorf("no built-in rule has the id %s, so it needs a pattern", added.ID)
		}
		r.rules[known].Severity = added.Severity
		return nil
	}
	if added.compiled, err = compile(added.Pattern); err != nil {
		return fmt.Errorf("%s: %w", added.ID, err)
	}
	if known >= 0 {
		r.rules[known] = added
	} else {
		r.rules = append(r.rules, added)
	}
	return nil
}

func compile(pattern string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err == nil && compiled.MatchString("") {
		err = fmt.Errorf("the pattern %q fits any text", pattern)
	}
	return compiled, err
}
