package match

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/chunk"
)

// A Difference is a place where a request is not as it was recorded, with a
// short excerpt of either side.
type Difference struct {
	Place, Recorded, Now string
}

// maxDifferences bounds what is said about one request.
const maxDifferences = 5

// drift lists the elements that differ, but for the pairs in seen, which it adds to.
func (r *reader) drift(recorded, request Request, seen map[[2]chunk.Sum]bool) []Difference {
	before, after := r.parts(recorded), r.parts(request)
	var fields []string
	for _, p := range slices.Concat(before, after) {
		fields = append(fields, p.field)
	}
	slices.Sort(fields)

	var differences []Difference
	if recorded.maybeKeys != request.maybeKeys {
		differences = append(differences, Difference{"the query", recorded.maybeKeys, request.maybeKeys})
	}
	for _, field := range slices.Compact(fields) {
		was, now := partNamed(before, field), partNamed(after, field)
		for i := 0; i < max(len(was.items), len(now.items)) && len(differences) < maxDifferences; i++ {
			pair := [2]chunk.Sum{r.digestAt(was, i), r.digestAt(now, i)}
			if pair[0] == pair[1] {
				continue
			}
			if !seen[pair] {
				seen[pair] = true
				differences = append(differences, r.firstDifference(was, now, i))
			}
			if len(was.items) != len(now.items) {
				break // all that follows is out of step
			}
		}
	}
	return differences
}

func partNamed(parts []part, field string) part {
	if i := slices.IndexFunc(parts, func(p part) bool { return p.field == field }); i >= 0 {
		return parts[i]
	}
	return part{field: field}
}

func (r *reader) digestAt(p part, i int) chunk.Sum {
	if i >= len(p.items) {
		return chunk.Sum{}
	}
	return r.digest(p, p.items[i])
}

func (r *reader) firstDifference(was, now part, i int) Difference {
	place := strings.TrimPrefix(was.field, ".")
	if was.field != "" && !was.bare && !now.bare {
		place = join(place, strconv.Itoa(i))
	}
	if i >= len(was.items) {
		return contrast(place, leaf{}, leaf{value: now.items[i].Text()})
	}
	if i >= len(now.items) {
		return contrast(place, leaf{value: was.items[i].Text()}, leaf{})
	}
	before, after := r.leaves(was, i), r.leaves(now, i)
	same := sharedStart(before, after)
	var a, b leaf
	if same < len(before) {
		a = before[same]
	}
	if same < len(after) {
		b = after[same]
	}
	// Leaves at different paths mean that one side lacks one.
	if a.path != b.path {
		if b != (leaf{}) && !slices.ContainsFunc(before, func(l leaf) bool { return l.path == b.path }) {
			a = leaf{path: b.path}
		} else {
			b = leaf{path: a.path}
		}
	}
	if place = join(place, a.path); place == "" {
		place = "the body"
	}
	return contrast(place, a, b)
}

// leaves lists an element's first leaves, which are enough to explain with.
func (r *reader) leaves(p part, i int) (leaves []leaf) {
	const most = 100_000
	r.rules.walk(p, p.items[i].Text(), func(l leaf) {
		if len(leaves) < most {
			leaves = append(leaves, l)
		}
	})
	return leaves
}

// contrast shows two values from a little before where they part.
func contrast(place string, was, now leaf) Difference {
	const lead, width = 30, 110
	from := max(0, sharedText(was.value, now.value)-lead)
	show := func(l leaf) string {
		switch {
		case l.isText:
			return strconv.Quote(excerpt(l.value, from, width))
		case l.value == "":
			return "nothing"
		}
		return excerpt(l.value, from, width)
	}
	return Difference{place, show(was), show(now)}
}

func sharedText(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// excerpt cuts about width bytes out of text, between characters.
func excerpt(text string, from, width int) string {
	to := min(len(text), from+width)
	for from > 0 && from < len(text) && !utf8.RuneStart(text[from]) {
		from--
	}
	for to > from && to < len(text) && !utf8.RuneStart(text[to]) {
		to--
	}
	cut := text[from:to]
	if from > 0 {
		cut = "…" + cut
	}
	if to < len(text) {
		cut += "…"
	}
	return cut
}
