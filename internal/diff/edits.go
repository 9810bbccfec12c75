package diff

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// An edit replaces a[Start:End] with b[ReplStart:ReplEnd].
type edit = lcs.Diff

// edits returns, in order, the edits that turn a into b.
//
// lcs finds the shortest edits up to a small size, and beyond that gives up on
// the middle. So what it leaves is split at the lines that each side has once,
// and searched again.
func edits(a, b []string) []edit {
	const passes = 16
	s := search{a: a, b: b, budget: passes * (len(a) + len(b) + 10_000)}
	s.refine(edit{End: len(a), ReplEnd: len(b)})
	return settle(a, b, s.found)
}

type search struct {
	a, b   []string
	budget int // the lines that may still be looked at, which bounds the time
	found  []edit
}

func size(e edit) int { return e.End - e.Start + e.ReplEnd - e.ReplStart }

func (s *search) refine(e edit) {
	const exactUpTo = 100 // lcs's own limit
	for e.Start < e.End && e.ReplStart < e.ReplEnd && s.a[e.Start] == s.b[e.ReplStart] {
		e.Start, e.ReplStart = e.Start+1, e.ReplStart+1
	}
	for e.Start < e.End && e.ReplStart < e.ReplEnd && s.a[e.End-1] == s.b[e.ReplEnd-1] {
		e.End, e.ReplEnd = e.End-1, e.ReplEnd-1
	}
	if s.budget -= size(e); e.Start == e.End || e.ReplStart == e.ReplEnd || s.budget < 0 {
		if size(e) > 0 {
			s.found = append(s.found, e)
		}
		return
	}
	a, b := s.a[e.Start:e.End], s.b[e.ReplStart:e.ReplEnd]
	pieces, changed := lcs.DiffLines(a, b), 0
	for _, piece := range pieces {
		changed += size(piece)
	}
	if changed > exactUpTo {
		if between := betweenUniqueLines(a, b); len(between) > 1 {
			pieces = between
		}
	}
	for _, piece := range pieces {
		piece = edit{Start: e.Start + piece.Start, End: e.Start + piece.End, ReplStart: e.ReplStart + piece.ReplStart, ReplEnd: e.ReplStart + piece.ReplEnd}
		if changed > exactUpTo && piece != e {
			s.refine(piece)
		} else {
			s.found = append(s.found, piece)
		}
	}
}

// betweenUniqueLines returns the gaps around the longest ordered chain of lines
// that are once in a and once in b.
func betweenUniqueLines(a, b []string) []edit {
	type tally struct{ inA, inB, atB int }
	lines := make(map[string]tally, len(a))
	for _, line := range a {
		lines[line] = tally{inA: lines[line].inA + 1}
	}
	for j, line := range b {
		if t, known := lines[line]; known {
			lines[line] = tally{t.inA, t.inB + 1, j}
		}
	}
	type link struct {
		i, j     int
		previous *link
	}
	ends := []*link{{i: -1, j: -1}} // the best chain of each length
	for i, line := range a {
		if t := lines[line]; t.inA == 1 && t.inB == 1 {
			length, _ := slices.BinarySearchFunc(ends, t.atB, func(l *link, j int) int { return l.j - j })
			if length == len(ends) {
				ends = append(ends, nil)
			}
			ends[length] = &link{i, t.atB, ends[length-1]}
		}
	}
	var gaps []edit
	endA, endB := len(a), len(b)
	for l := ends[len(ends)-1]; l != nil; l = l.previous {
		gaps = append(gaps, edit{Start: l.i + 1, End: endA, ReplStart: l.j + 1, ReplEnd: endB})
		endA, endB = l.i, l.j
	}
	slices.Reverse(gaps)
	return gaps
}

// settle gives an insertion or a deletion that could stand in several places
// just one: joined to a neighbour if it can reach one, else as late as it goes.
// The two sides of a merge then spell the same change in the same way.
func settle(a, b []string, found []edit) []edit {
	repeats := func(e edit, offset int) bool {
		switch {
		case e.Start == e.End:
			return b[e.ReplStart+offset] == b[e.ReplEnd+offset]
		case e.ReplStart == e.ReplEnd:
			return a[e.Start+offset] == a[e.End+offset]
		}
		return false
	}
	moved := func(e edit, by int) edit {
		return edit{Start: e.Start + by, End: e.End + by, ReplStart: e.ReplStart + by, ReplEnd: e.ReplEnd + by}
	}
	var settled []edit
	for i, e := range found {
		for len(settled) > 0 {
			last, early := settled[len(settled)-1], e
			for early.Start > last.End && repeats(early, -1) {
				early = moved(early, -1)
			}
			if early.Start > last.End {
				break
			}
			e = edit{Start: last.Start, End: early.End, ReplStart: last.ReplStart, ReplEnd: early.ReplEnd}
			settled = settled[:len(settled)-1]
		}
		limit := len(a)
		if i+1 < len(found) {
			limit = found[i+1].Start
		}
		for e.End < limit && repeats(e, 0) {
			e = moved(e, 1)
		}
		settled = append(settled, e)
	}
	return settled
}
