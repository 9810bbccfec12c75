package search

import (
	"cmp"
	"slices"
	"strings"
)

// maxTerms and maxTermWords bound what the index is asked. The rest of a longer
// query is still checked against each match's text.
const maxTerms, maxTermWords = 32, 32

// A pattern is what was typed. A text fits if it holds every term.
type pattern []term

// A term is a phrase in quotes, or what stands between spaces.
type term struct {
	text   string
	words  []word
	quoted bool
}

// A Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// parse accepts anything. Only a quote that opens a term and is closed later
// has a meaning.
func parse(typed string) pattern {
	var p pattern
	rest := strings.Join(strings.Fields(strings.NewReplacer("“", `"`, "”", `"`).Replace(typed)), " ")
	for rest != "" {
		var t term
		if phrase, after, closed := strings.Cut(rest[1:], `"`); rest[0] == '"' && closed {
			t, rest = term{text: strings.TrimSpace(phrase), quoted: true}, after
		} else {
			t.text, rest, _ = strings.Cut(strings.TrimPrefix(rest, `"`), " ")
			t.text = cmp.Or(strings.TrimRight(t.text, "*"), t.text) // every word is a prefix already
		}
		if t.words = slices.Collect(words(t.text)); t.text != "" {
			p = append(p, t)
		}
		rest = strings.TrimPrefix(rest, " ")
	}
	return p
}

// isPrefix reports whether the term's last word may be the start of a longer one.
// One letter alone would stand for too many.
func (t term) isPrefix() bool {
	last := t.words[len(t.words)-1]
	return !t.quoted && last.end == len(t.text) && (len(t.words) > 1 || len(last.folded) > 1)
}

// query returns the pattern for FTS5, or "" if it has no words. Words hold no
// quote, so nothing typed can become syntax.
func (p pattern) query() string {
	var phrases []string
	for _, t := range p {
		if len(t.words) == 0 || len(phrases) == maxTerms {
			continue
		}
		var parts []string
		for _, w := range t.words[:min(len(t.words), maxTermWords)] {
			parts = append(parts, indexed(w.folded))
		}
		phrase := `"` + strings.Join(parts, " ") + `"`
		if t.isPrefix() {
			phrase += "*"
		}
		phrases = append(phrases, phrase)
	}
	return strings.Join(phrases, " AND ")
}

// find returns where the terms are in a text, in order, or nil if one is missing.
// The index knows no punctuation, so this is what tells a.go from "a go".
func (p pattern) find(text string) []Span {
	all := slices.Collect(words(text))
	var spans []Span
	for _, t := range p {
		found := t.find(text, all)
		if len(found) == 0 {
			return nil
		}
		spans = append(spans, found...)
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}

func (t term) find(text string, all []word) []Span {
	const most = 50
	if len(t.words) == 0 {
		if at := strings.Index(text, t.text); at >= 0 {
			return []Span{{at, at + len(t.text)}}
		}
		return nil
	}
	var spans []Span
	for i := 0; i+len(t.words) <= len(all) && len(spans) < most; i++ {
		if span, fits := t.at(text, all[i:i+len(t.words)]); fits {
			spans = append(spans, span)
		}
	}
	return spans
}

// at reports whether the term stands at some words of a text, as many as its own.
func (t term) at(text string, there []word) (Span, bool) {
	last := len(there) - 1
	for i, w := range t.words {
		if there[i].folded != w.folded && (i < last || !t.isPrefix() || !strings.HasPrefix(there[i].folded, w.folded)) {
			return Span{}, false
		}
		if i > 0 && !joins(t.text[t.words[i-1].end:w.start], text[there[i-1].end:there[i].start]) {
			return Span{}, false
		}
	}
	before, after := t.text[:t.words[0].start], t.text[t.words[last].end:]
	start, end := there[0].start, there[last].end
	if !strings.HasSuffix(text[:start], before) || !strings.HasPrefix(text[end:], after) {
		return Span{}, false
	}
	return Span{start - len(before), end + len(after)}, true
}

// joins reports whether what was typed between two words fits what the text has
// there. A phrase's space stands for anything, and other punctuation for itself.
func joins(typed, there string) bool {
	bare := strings.NewReplacer(" ", "", "\n", "", "\t", "", "\r", "", "’", "'").Replace
	return typed == there || typed == " " || typed != "" && bare(typed) == bare(there)
}
