package redact

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	gramSize     = 8  // the shortest value that an index holds
	shortestTold = 12 // below that it may be a word, such as the password "postgres"
	shortestPart = 12
)

// A valueIndex finds any number of known values in one pass over a text.
type valueIndex struct {
	values []*knownValue
	has    map[string]bool
	grams  map[uint64][]gram
	filter *[1 << 16]bool // of the grams' hashes, which spares most lookups
}

type knownValue struct {
	text, squeezed string
	pattern        *pattern
}

// A gram is where eight bytes are in a value's squeezed text.
type gram struct {
	value *knownValue
	at    int
}

func gramAt(text string, at int) (key uint64, hash uint16) {
	key = binary.LittleEndian.Uint64([]byte(text[at : at+gramSize]))
	return key, uint16(key * 0x9e3779b97f4a7c15 >> 48)
}

func (x *valueIndex) add(text string, p *pattern) {
	const longestIndexed, mostShared = 4 << 10, 4
	if x.has[text] || len(text) < gramSize {
		return
	}
	if x.has == nil {
		x.has, x.grams, x.filter = map[string]bool{}, map[uint64][]gram{}, new([1 << 16]bool)
	}
	text = strings.Clone(text)
	v := &knownValue{text, squeeze(text).text, p}
	x.has[text], x.values = true, append(x.values, v)
	for at := 0; at+gramSize <= min(len(v.squeezed), longestIndexed); at++ {
		if key, hash := gramAt(v.squeezed, at); at == 0 || len(x.grams[key]) < mostShared {
			x.grams[key], x.filter[hash] = append(x.grams[key], gram{v, at}), true
		}
		if p.kind == emailValue {
			break // its end is a domain, which is no secret
		}
	}
}

// isStartOfAnother recognises a value that was seen while it was still being typed.
func (x *valueIndex) isStartOfAnother(text string) bool {
	if len(text) < gramSize {
		return false
	}
	key, _ := gramAt(text, 0)
	return slices.ContainsFunc(x.grams[key], func(g gram) bool { return len(g.value.text) > len(text) && strings.HasPrefix(g.value.text, text) })
}

// scan returns the longest stretches of text that measure accepts as a value's.
func (x *valueIndex) scan(text string, measure func(rest string, g gram) int) (hits []hit) {
	if x.filter == nil {
		return nil
	}
	for at := 0; at+gramSize <= len(text); at++ {
		key, hash := gramAt(text, at)
		if !x.filter[hash] {
			continue
		}
		var best *knownValue
		longest := 0
		for _, g := range x.grams[key] {
			if size := measure(text[at:], g); size > longest {
				best, longest = g.value, size
			}
		}
		if best != nil {
			hits = append(hits, best.pattern.hit(span{at, at + longest}, best.text))
			at += longest - 1
		}
	}
	return hits
}

// whole finds the values themselves.
func (x *valueIndex) whole(text string) []hit {
	return x.scan(text, func(rest string, g gram) int {
		if value := g.value.text; len(value) >= shortestTold && strings.HasPrefix(rest, value) {
			return len(value)
		}
		return 0
	})
}

// parts finds enough of a value to matter, in a squeezed text.
func (x *valueIndex) parts(text string) []hit {
	return x.scan(text, func(rest string, g gram) int {
		value := g.value.squeezed
		size := 0
		for size < len(rest) && g.at+size < len(value) && rest[size] == value[g.at+size] {
			size++
		}
		for size > 0 && size < len(rest) && !utf8.RuneStart(rest[size]) {
			size--
		}
		enough := size == len(value) || size >= shortestPart
		if g.value.pattern.kind == emailValue {
			enough = strings.Contains(rest[:size], "@")
		}
		if !enough || !utf8.RuneStart(rest[0]) {
			return 0
		}
		return size
	})
}

// squeeze reads a text without what lays it out: spaces, line breaks, the sides
// of boxes, and control sequences.
func squeeze(text string) reading {
	return read(text, " \t\r\n\x1b│┃", func(text string) (string, int, bool) {
		if text[0] == '\x1b' {
			_, size, _ := control(text)
			return "", size, true
		}
		_, size := utf8.DecodeRuneInString(text)
		return "", size, true
	})
}
