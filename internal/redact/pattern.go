package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/trace"
)

// A pattern is one shape of value that a rule stands for.
type pattern struct {
	rule  trace.Redaction
	scope scope
	kind  kind
	name  string // of the kind of secret

	regexp  func() *regexp.Regexp // compiled once a keyword has been seen
	group   int                   // the part of a match that is the value
	entropy float64               // which a value must exceed, in bits a character
	accept  func(string) bool     // may be nil

	// A regexp is a hundred times slower than a search for words that any match has.
	keywords []string
	anyCase  bool // they are in lower case, and the text may not be
	// inWord is the length of the shortest match, if none has a space or a quote.
	// Only the words around the keywords are then looked at.
	inWord int

	onlyWarns bool
}

// firstGroup is, as in gitleaks, the first group that matched anything.
const firstGroup = -1

// tells reports whether the pattern knows a value by what is around it.
func (p *pattern) tells() bool { return p.group != 0 && p.scope == nil && !p.onlyWarns }

// A subject is a text that patterns are tried on.
type subject struct{ text, lower string }

func (s *subject) inCase(anyCase bool) string {
	if !anyCase {
		return s.text
	}
	if s.lower == "" {
		lower := []byte(s.text) // not strings.ToLower, which can move offsets
		for i, c := range lower {
			if c >= 'A' && c <= 'Z' {
				lower[i] = c + 'a' - 'A'
			}
		}
		s.lower = string(lower)
	}
	return s.lower
}

// find calls found with each value in s, and the start of the match around it.
func (p *pattern) find(s *subject, found func(value span, from int)) {
	if len(s.text) < p.inWord {
		return
	}
	text := s.inCase(p.anyCase)
	if p.inWord == 0 {
		if len(p.keywords) == 0 || slices.ContainsFunc(p.keywords, func(keyword string) bool { return strings.Contains(text, keyword) }) {
			p.match(s.text, span{0, len(text)}, found)
		}
		return
	}
	for _, keyword := range p.keywords {
		for from := 0; ; {
			at := strings.Index(text[from:], keyword)
			if at < 0 {
				break
			}
			word := wordAround(text, from+at)
			if from = word.end; word.size() >= p.inWord {
				p.match(s.text, word, found)
			}
		}
	}
}

func wordAround(text string, at int) span {
	inWord := func(c byte) bool { return c > ' ' && c != '"' }
	word := span{at, at + 1}
	for word.start > 0 && inWord(text[word.start-1]) {
		word.start--
	}
	for word.end < len(text) && inWord(text[word.end]) {
		word.end++
	}
	return word
}

func (p *pattern) match(text string, within span, found func(value span, from int)) {
	for _, m := range p.regexp().FindAllStringSubmatchIndex(within.of(text), -1) {
		group := p.group
		if group == firstGroup {
			for group = 1; 2*group+2 < len(m) && m[2*group] == m[2*group+1]; {
				group++
			}
		}
		value := span{within.start + m[2*group], within.start + m[2*group+1]}
		if value.size() > 0 && (p.accept == nil || p.accept(value.of(text))) && (p.entropy == 0 || entropy(value.of(text)) > p.entropy) {
			found(value, within.start+m[0])
		}
	}
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
