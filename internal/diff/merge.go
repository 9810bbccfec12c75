package diff

import (
	"slices"
	"strings"
)

// A Version is a text, and what conflict markers call it.
type Version struct{ Label, Text string }

// Merge applies to base both the changes that led to ours and those that led to
// theirs. As in git, changes that overlap or touch are a conflict unless they
// are the same, and a conflict has both sides between markers.
//
// udiff.Merge would not do: it cannot say where a conflict is, and it takes two
// different insertions at one place for none.
func Merge(base string, ours, theirs Version) (merged string, conflicts int) {
	old := lines(base)
	sides := [2]*mergeSide{{lines: lines(ours.Text)}, {lines: lines(theirs.Text)}}
	for _, side := range sides {
		side.edits = edits(old, side.lines)
	}
	out := mergeOutput{newline: "\n"}
	if endsInCRLF(sides[0].lines) && endsInCRLF(sides[1].lines) && endsInCRLF(old) && strings.Contains(ours.Text+theirs.Text, "\r\n") {
		out.newline = "\r\n"
	}
	done := 0
	for len(sides[0].edits)+len(sides[1].edits) > 0 {
		start := min(sides[0].next(len(old)), sides[1].next(len(old)))
		fromOurs, fromTheirs, end := start+sides[0].shift, start+sides[1].shift, start
		for more := true; more; {
			more = sides[0].take(&end) || sides[1].take(&end)
		}
		a, b := sides[0].lines[fromOurs:end+sides[0].shift], sides[1].lines[fromTheirs:end+sides[1].shift]
		out.write(old[done:start])
		switch was := old[start:end]; {
		case slices.Equal(a, was):
			out.write(b)
		case slices.Equal(b, was), slices.Equal(a, b):
			out.write(a)
		default:
			out.conflict(a, b, ours.Label, theirs.Label)
			conflicts++
		}
		done = end
	}
	out.write(old[done:])
	return out.String(), conflicts
}

// endsInCRLF goes by the first line, and is true of a text that has no say.
func endsInCRLF(lines []string) bool {
	return len(lines) == 0 || !strings.HasSuffix(lines[0], "\n") || strings.HasSuffix(lines[0], "\r\n")
}

type mergeSide struct {
	lines []string
	edits []edit // those still to come
	shift int    // how far those before have moved the base's lines
}

func (s *mergeSide) next(otherwise int) int {
	if len(s.edits) == 0 {
		return otherwise
	}
	return s.edits[0].Start
}

// take adds the next edit to a stretch of the base that it reaches.
func (s *mergeSide) take(end *int) bool {
	if len(s.edits) == 0 || s.edits[0].Start > *end {
		return false
	}
	e := s.edits[0]
	*end, s.shift, s.edits = max(*end, e.End), e.ReplEnd-e.End, s.edits[1:]
	return true
}

type mergeOutput struct {
	strings.Builder
	newline string
}

func (o *mergeOutput) write(lines []string) {
	for _, line := range lines {
		o.WriteString(line)
	}
}

// conflict keeps what both sides begin and end with outside the markers.
func (o *mergeOutput) conflict(a, b []string, labelA, labelB string) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		o.WriteString(a[0])
		a, b = a[1:], b[1:]
	}
	shared := 0
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	o.marker("<<<<<<< " + labelA)
	o.write(a[:len(a)-shared])
	o.marker("=======")
	o.write(b[:len(b)-shared])
	o.marker(">>>>>>> " + labelB)
	o.write(a[len(a)-shared:])
}

func (o *mergeOutput) marker(text string) {
	if o.Len() > 0 && !strings.HasSuffix(o.String(), "\n") {
		o.WriteString(o.newline)
	}
	o.WriteString(text + o.newline)
}
