package redact

import (
	"fmt"
	"strings"
)

// A kind of value has a placeholder of its own shape, so that a program which
// checks an address or an id still accepts it in a replay. None needs quoting
// in JSON, a URL, a shell or a file's name.
type kind int

const (
	plainValue kind = iota
	secretValue
	emailValue
	uuidValue
	numberValue
	kinds
)

func (k kind) placeholder(n int) string {
	return fmt.Sprintf([kinds]string{
		"REDACTED_%d_VALUE", "REDACTED_%d_SECRET", "redacted-%d@example.invalid", "00000000-0000-4000-8000-%012d", "9999990%06d",
	}[k], n)
}

// placeholders returns the patterns of each kind's.
func placeholders() []*pattern {
	of := func(k kind, keyword, expression string) *pattern {
		return &pattern{kind: k, keywords: []string{keyword}, inWord: len(keyword), regexp: lazily(expression)}
	}
	return []*pattern{
		of(plainValue, "REDACTED_", `REDACTED_\d+_VALUE`),
		of(secretValue, "REDACTED_", `REDACTED_\d+_SECRET`),
		of(emailValue, "@example.invalid", `redacted-\d+@example\.invalid`),
		of(uuidValue, "00000000-0000-4000-8000-", `00000000-0000-4000-8000-\d{12}`),
		of(numberValue, "9999990", `9999990\d{6}`),
	}
}

// names gives out placeholders, numbered in the order in which values are met.
type names struct {
	blind    bool // all get the number 0
	byValue  map[string]string
	taken    map[string]bool // by an earlier redaction of the run
	last     [kinds]int
	patterns []*pattern
}

func (n *names) of(value string, k kind) string {
	if k == plainValue && strings.Trim(value, "0123456789") == "" {
		k = numberValue // it may be a JSON number elsewhere
	}
	if n.blind {
		return k.placeholder(0)
	}
	name, known := n.byValue[value]
	for !known {
		n.last[k]++
		name = k.placeholder(n.last[k])
		known = !n.taken[name]
	}
	if n.byValue == nil {
		n.byValue = map[string]string{}
	}
	n.byValue[strings.Clone(value)] = name
	return name
}

func (n *names) reserve(placeholder string) {
	if n.taken == nil {
		n.taken = map[string]bool{}
	}
	n.taken[strings.Clone(placeholder)] = true
}

func (n *names) hasReserved() bool { return len(n.taken) > 0 }

// in returns the placeholders that a text already has.
func (n *names) in(s *subject) (hits []hit) {
	if n.patterns == nil {
		n.patterns = placeholders()
	}
	for _, p := range n.patterns {
		p.find(s, func(at span, _ int) {
			hits = append(hits, hit{parts: []span{at}, pattern: p, kind: p.kind, value: at.of(s.text), isPlaceholder: true})
		})
	}
	return hits
}
