package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Redaction is one rule under [[redact]].
type Redaction struct {
	Pattern  string `toml:"pattern" json:"pattern"`             // email, uuid, secrets or /REGEX/
	Path     string `toml:"path" json:"path,omitempty"`         // the JSON path that it is confined to
	Gitleaks string `toml:"gitleaks" json:"gitleaks,omitempty"` // a rules file that adds to secrets
}

func (r Redaction) String() string {
	text := r.Pattern
	if r.Gitleaks != "" {
		text += " and those of " + r.Gitleaks
	}
	if r.Path != "" {
		text += " at " + r.Path
	}
	return text
}

// Check returns what is wrong with a rule. It does not open the gitleaks file.
func (r Redaction) Check() error {
	if r.Gitleaks != "" && r.Pattern != "secrets" {
		return errors.New("a gitleaks file goes with the pattern secrets")
	}
	if _, err := r.Regexp(); err != nil {
		return err
	}
	_, err := r.Steps()
	return err
}

// LongestPattern is the most bytes that a pattern may have.
const LongestPattern = 8 << 10

// Regexp returns nil for a pattern that has a name.
func (r Redaction) Regexp() (*regexp.Regexp, error) {
	switch text := r.Pattern; {
	case text == "email" || text == "uuid" || text == "secrets":
		return nil, nil //nolint:nilnil // as the comment says
	case len(text) > LongestPattern:
		return nil, fmt.Errorf("a pattern is longer than %d characters", LongestPattern)
	case len(text) < len("/./") || text[0] != '/' || !strings.HasSuffix(text, "/"):
		return nil, fmt.Errorf("%q is no pattern: give email, uuid, secrets, or a regular expression between slashes, such as '/ACME-[0-9]+/' or '/(?i)acme/'", text)
	}
	re, err := regexp.Compile(r.Pattern[1 : len(r.Pattern)-1])
	if err != nil {
		return nil, fmt.Errorf("%w (the syntax is Go's, which has no lookaround)", err)
	}
	return re, nil
}

// The steps of a path that stand for others.
const (
	AnyStep  = "*"
	AnySteps = "**"
)

// Steps reads a path such as messages.*.content, and the same as JSONPath, jq or
// gjson spell it. It returns nil for a rule without one.
func (r Redaction) Steps() ([]string, error) {
	const mostSteps = 32
	if r.Path == "" {
		return nil, nil
	}
	dotted := strings.NewReplacer("..", ".**.", "[]", ".*", "['", ".", `["`, ".", "']", "", `"]`, "", "[", ".", "]", "").
		Replace(strings.TrimPrefix(r.Path, "$"))
	steps := strings.Split(strings.TrimPrefix(strings.ReplaceAll(dotted, "..", "."), "."), ".")
	if len(steps) > mostSteps || slices.Contains(steps, "") || strings.ContainsAny(dotted, "?()|,") || strings.Count(r.Path, "[") != strings.Count(r.Path, "]") {
		return nil, fmt.Errorf("%q is no JSON path: write it as metadata.user_id, messages.*.content or **.email", r.Path)
	}
	for i, step := range steps {
		if step == "#" {
			steps[i] = AnyStep
		}
	}
	return steps, nil
}

// For returns the rule as a settings file should have it: a gitleaks file in its
// folder goes by a relative path, which holds in any clone.
func (r Redaction) For(settings string) Redaction {
	if whole, err := filepath.Abs(r.Gitleaks); r.Gitleaks != "" && err == nil {
		r.Gitleaks = whole
		if inside, err := filepath.Rel(filepath.Dir(settings), whole); err == nil && filepath.IsLocal(inside) {
			r.Gitleaks = inside
		}
	}
	return r
}

// from undoes For.
func (r Redaction) from(settings string) Redaction {
	if r.Gitleaks != "" && !filepath.IsAbs(r.Gitleaks) {
		r.Gitleaks = filepath.Join(filepath.Dir(settings), r.Gitleaks)
	}
	return r
}
