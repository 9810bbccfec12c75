package vet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/playhead/playhead/internal/termtext"
)

// mostForOneRule bounds what is reported of one input.
const mostForOneRule = 10

// An Input is a text to check.
type Input struct {
	Source string // as a person would name it: "issue 12", "the argument"
	Path   string // from the project's root, if the text is a file's; it then stands for an empty Source
	Text   string
}

// A Finding is a place where a rule fits.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Source   string   `json:"source"`
	Line     int      `json:"line"`
	Says     string   `json:"says"`
	Text     string   `json:"text"` // its start, with all that cannot be seen spelt out
}

func (f Finding) String() string {
	return fmt.Sprintf("%s, line %d: %s: %s %s", f.Source, f.Line, f.Rule, f.Says, f.Text)
}

// Check returns what the rules find, by input and line.
func (r *Rules) Check(inputs ...Input) (all []Finding) {
	for _, input := range inputs {
		if input.Path != "" && slices.ContainsFunc(r.allowedPaths, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, input.Path) }) {
			continue
		}
		var found []Finding
		for _, text := range readings(input.Text) {
			found = append(found, r.find(text, cmp.Or(input.Source, input.Path))...)
		}
		slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule)) })
		all = append(all, slices.CompactFunc(found, func(a, b Finding) bool { return a.Line == b.Line && a.Rule == b.Rule })...)
	}
	return all
}

func (r *Rules) find(text, source string) (found []Finding) {
	isAllowed := r.allowedIn(text)
	for _, rule := range r.rules {
		if rule.Severity == off {
			continue
		}
		count := 0
		for _, match := range rule.compiled.FindAllStringIndex(text, -1) {
			start, end := match[0], trimBoundary(text, match[0], match[1])
			if isAllowed(start, end) {
				continue
			}
			found = append(found, Finding{
				Rule: rule.ID, Severity: rule.Severity, Source: source, Line: 1 + strings.Count(text[:start], "\n"),
				Says: cmp.Or(rule.Says, "it has"), Text: strconv.QuoteToASCII(termtext.Shorten(text[start:end], 60)),
			})
			if count++; count == mostForOneRule {
				break
			}
		}
	}
	return found
}

// allowedIn returns whether a span of text lies wholly inside something allowed.
func (r *Rules) allowedIn(text string) func(start, end int) bool {
	var spans [][][]int
	for _, allowed := range r.allowed {
		spans = append(spans, allowed.FindAllStringIndex(text, -1))
	}
	return func(start, end int) bool {
		return slices.ContainsFunc(spans, func(inOrder [][]int) bool {
			i, _ := slices.BinarySearchFunc(inOrder, end, func(span []int, end int) int { return cmp.Compare(span[1], end) })
			return i < len(inOrder) && inOrder[i][0] <= start
		})
	}
}

// trimBoundary drops what a pattern had to take in to see that a word has ended.
func trimBoundary(text string, start, end int) int {
	return start + max(len(strings.TrimRight(text[start:end], " \t\n`'\";&|),")), min(end-start, 1))
}
