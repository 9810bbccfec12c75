package redact

import (
	"bytes"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/termtext"
)

// A Report says what a redactor has done so far. It holds no value that was masked.
type Report struct {
	Masked    []Masked  `json:"masked"`    // one for each rule, also if it found nothing
	Remaining []Suspect `json:"remaining"` // likely secrets that no rule masked
	// Unread counts the images, documents and archives that could not be looked into.
	Unread  int      `json:"unread"`
	LeftOut []string `json:"left_out"` // the bodies that could not be decompressed
	// Spelled lists the rules that spell out what they hide, which matters where the rules go along.
	Spelled []string `json:"spelled_out"`
}

// Masked is how many different values a rule has masked.
type Masked struct {
	Rule   string `json:"rule"`
	Values int    `json:"values"`
}

// A Suspect is a likely secret, at the first place where it was seen.
type Suspect struct {
	Kind  string `json:"kind"`
	Start string `json:"start"` // its first four characters
	Where string `json:"where"`
}

type tally struct {
	masked    map[*pattern]map[string]bool
	suspects  []Suspect
	suspected map[string]bool
	opaque    map[chunk.Sum]bool
	leftOut   []string
}

func (t *tally) count(h hit) {
	if t.masked == nil {
		t.masked = map[*pattern]map[string]bool{}
	}
	if t.masked[h.pattern] == nil {
		t.masked[h.pattern] = map[string]bool{}
	}
	t.masked[h.pattern][strings.Clone(h.value)] = true
}

func (t *tally) warn(h hit, where string) {
	if t.suspected == nil {
		t.suspected = map[string]bool{}
	}
	if !t.suspected[h.value] {
		t.suspected[strings.Clone(h.value)] = true
		t.suspects = append(t.suspects, Suspect{h.pattern.name, strings.ToValidUTF8(h.value[:min(4, len(h.value)/4)], ""), where})
	}
}

// unread notes data whose format is known to hide what it holds.
func (t *tally) unread(data []byte) {
	for _, magic := range []string{"\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF", "%PDF", "\x1f\x8b", "PK\x03\x04", "\x28\xb5\x2f\xfd", "\xfd7zXZ", "BZh9", "7z\xbc\xaf"} {
		if bytes.HasPrefix(data, []byte(magic)) {
			if t.opaque == nil {
				t.opaque = map[chunk.Sum]bool{}
			}
			t.opaque[chunk.Of(data).Sum] = true
		}
	}
}

// Report returns what has been masked, and what should be looked at.
func (r *Redactor) Report() Report {
	report := Report{Masked: []Masked{}, Spelled: []string{}, Unread: len(r.tally.opaque)}
	report.Remaining, report.LeftOut = append([]Suspect{}, r.tally.suspects...), append([]string{}, r.tally.leftOut...)
	values := map[string]map[string]bool{}
	for _, p := range r.patterns {
		if p.onlyWarns {
			continue
		}
		rule := config.Redaction{Pattern: p.rule.Pattern, Path: p.rule.Path}
		if p.rule.Gitleaks != "" {
			rule.Pattern = "secrets"
		}
		name := rule.String()
		if values[name] == nil {
			values[name], report.Masked = map[string]bool{}, append(report.Masked, Masked{Rule: name})
		}
		spelled := p.kind == plainValue && SpellsOut(rule)
		for value := range r.tally.masked[p] {
			values[name][value] = true
			spelled = spelled || p.kind == plainValue && len(value) > 2 && strings.Contains(strings.ToLower(strings.ReplaceAll(rule.Pattern, `\`, "")), strings.ToLower(value))
		}
		if spelled && !slices.Contains(report.Spelled, rule.Pattern) {
			report.Spelled = append(report.Spelled, rule.Pattern)
		}
	}
	for i, m := range report.Masked {
		report.Masked[i].Values = len(values[m.Rule])
	}
	return report
}

// Lines says the same in sentences, which are safe to print.
func (r Report) Lines() []string {
	const mostSuspects = 5
	lines := []string{"not redacted: there are no rules; `playhead redact add` makes one"}
	if len(r.Masked) > 0 {
		var counts []string
		for _, m := range r.Masked {
			counts = append(counts, fmt.Sprintf("%s by %s", counted(m.Values, "value"), m.Rule))
		}
		lines[0] = "masked " + strings.Join(counts, ", ")
	}
	for _, s := range r.Remaining[:min(len(r.Remaining), mostSuspects)] {
		lines = append(lines, fmt.Sprintf("warning: a likely secret remains in %s: %s, %s…", s.Where, s.Kind, s.Start))
	}
	if more := len(r.Remaining) - mostSuspects; more > 0 {
		lines = append(lines, fmt.Sprintf("warning: and %d more; --json lists them all", more))
	}
	if len(r.Remaining) > 0 {
		advice := "`playhead redact add --pattern secrets` masks the known kinds of key"
		if slices.ContainsFunc(r.Masked, func(m Masked) bool { return m.Rule == "secrets" }) {
			advice = "`playhead redact add --pattern /REGEX/` masks what the other rules do not know"
		}
		lines = append(lines, advice)
	}
	if r.Unread > 0 && len(r.Masked) > 0 {
		lines = append(lines, "warning: no rule can see into images, PDFs and some archives, and this has "+fmt.Sprint(r.Unread))
	}
	for _, where := range r.LeftOut {
		lines = append(lines, "warning: "+where+" is left out, as it cannot be decompressed")
	}
	for _, pattern := range r.Spelled {
		lines = append(lines, "warning: the rule "+pattern+" spells out what it hides, and a pack carries its rules: describe the value's shape instead")
	}
	for i, line := range lines {
		lines[i] = termtext.Line(line, 500)
	}
	return lines
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// SpellsOut reports whether a value can be read off the rule's regular expression.
func SpellsOut(r config.Redaction) bool {
	if builtIn(r.Pattern) != nil {
		return false
	}
	parsed, err := syntax.Parse(strings.TrimSuffix(strings.TrimPrefix(r.Pattern, "/"), "/"), syntax.Perl)
	if err != nil {
		return false
	}
	literal, wild := mostLiteral(parsed)
	return literal > 2 && literal >= 4*wild
}

// mostLiteral counts the characters that an expression spells and those that it
// leaves open, in its most literal alternative.
func mostLiteral(re *syntax.Regexp) (literal, wild int) {
	const many = 1000
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune), 0
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 0, 1
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return 0, many
	case syntax.OpAlternate:
		literal, wild = mostLiteral(re.Sub[0])
		for _, sub := range re.Sub[1:] {
			if l, w := mostLiteral(sub); l-4*w > literal-4*wild {
				literal, wild = l, w
			}
		}
	default:
		for _, sub := range re.Sub {
			l, w := mostLiteral(sub)
			literal, wild = literal+l, wild+w
		}
	}
	return literal, wild
}
