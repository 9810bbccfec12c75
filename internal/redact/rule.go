package redact

import (
	"fmt"
	"regexp"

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
	const mostRules = 1000
	if len(rules) > mostRules {
		return fmt.Errorf("there are more than %d redaction rules", mostRules)
	}
	for _, rule := range rules {
		if _, err := compile(rule); err != nil {
			return err
		}
	}
	return nil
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
