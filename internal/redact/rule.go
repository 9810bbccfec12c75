package redact

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/trace"
)

// expand returns a rule of the settings as a run carries it, with no need of any file.
func expand(rule config.Redaction) ([]trace.Redaction, error) {
	all := []trace.Redaction{{Pattern: rule.Pattern}}
	if rule.Gitleaks != "" {
		more, err := readGitleaks(rule.Gitleaks)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	for i := range all {
		all[i].Path = rule.Path
	}
	return all, nil
}

// Check returns what is wrong with the rules of a run that came from elsewhere.
func Check(rules []trace.Redaction) error {
	const mostRules, mostSteps = 1000, 500_000
	if len(rules) > mostRules {
		return fmt.Errorf("there are more than %d redaction rules", mostRules)
	}
	size := 0
	for _, rule := range rules {
		if size += programSize(rule.Pattern); size > mostSteps {
			return fmt.Errorf("their regular expressions come to more than %d steps, with each repeat written out", mostSteps)
		}
		if _, err := compile(rule); err != nil {
			return err
		}
	}
	return nil
}

// programSize estimates what a pattern compiles to, without compiling it: a few
// kilobytes of repeats can take hundreds of megabytes. What is wrong with one is left to compile.
func programSize(pattern string) int {
	if len(pattern) > config.LongestPattern {
		return 0
	}
	parsed, err := syntax.Parse(strings.TrimSuffix(strings.TrimPrefix(pattern, "/"), "/"), syntax.Perl)
	if err != nil {
		return 0
	}
	return sizeOf(parsed)
}

func sizeOf(re *syntax.Regexp) int {
	const runesPerStep = 16 // of a class, such as \pL
	size := 1 + len(re.Rune)/runesPerStep
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += sizeOf(sub)
	}
	return size * max(1, re.Min, re.Max)
}

func compile(rule trace.Redaction) ([]*pattern, error) {
	written := config.Redaction{Pattern: rule.Pattern, Path: rule.Path}
	steps, err := written.Steps()
	if err != nil {
		return nil, err
	}
	re, err := written.Regexp()
	if err != nil {
		return nil, err
	}
	patterns := builtIn(rule.Pattern)
	if re != nil {
		if rule.Group < 0 || rule.Group > re.NumSubexp() {
			return nil, fmt.Errorf("its regex has no group %d", rule.Group)
		}
		patterns = []*pattern{patternOf(rule, re)}
	}
	for _, p := range patterns {
		p.rule, p.scope = rule, steps
	}
	return patterns, nil
}

func patternOf(rule trace.Redaction, re *regexp.Regexp) *pattern {
	p := &pattern{kind: plainValue, regexp: func() *regexp.Regexp { return re }, group: max(0, re.SubexpIndex("secret"))}
	if rule.Gitleaks != "" {
		p.kind, p.name, p.keywords, p.anyCase, p.entropy = secretValue, rule.Gitleaks, rule.Keywords, true, rule.Entropy
		if p.group = rule.Group; p.group == 0 && re.NumSubexp() > 0 {
			p.group = firstGroup
		}
	}
	return p
}
