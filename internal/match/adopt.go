package match

import (
	"slices"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// An Adopter brings recorded requests up to date with a replay's, and changes as
// little as it can. It is not safe for concurrent use.
type Adopter struct{ reader *reader }

// NewAdopter returns one that leaves alone what the rules overlook.
func NewAdopter(rules Rules) *Adopter { return &Adopter{newReader(rules)} }

// Adopt returns now, with the recorded element wherever that is the same after masks.
func (a *Adopter) Adopt(call trace.Call, recorded, now chunk.Body) chunk.Body {
	before, after := a.digests(call, recorded), a.digests(call, now)
	adopted := chunk.Body{Outline: now.Outline, Lists: slices.Clone(now.Lists)}
	sameShape := slices.EqualFunc(recorded.Lists, now.Lists, func(x, y chunk.List) bool { return x.Field == y.Field && x.Bare == y.Bare })
	if sameShape && before[""][0] == after[""][0] {
		adopted.Outline = recorded.Outline
		for i := range adopted.Lists {
			adopted.Lists[i].At = recorded.Lists[i].At
		}
	}
	for i, list := range adopted.Lists {
		if j := slices.IndexFunc(recorded.Lists, func(l chunk.List) bool { return l.Field == list.Field }); j >= 0 {
			adopted.Lists[i] = adoptList(recorded.Lists[j], list, before["."+list.Field], after["."+list.Field])
		}
	}
	return adopted
}

// digests returns those of a body's elements, by their parts' fields.
func (a *Adopter) digests(call trace.Call, body chunk.Body) map[string][]chunk.Sum {
	all := map[string][]chunk.Sum{}
	for _, p := range a.reader.parts(a.reader.blinded(Read(call, body))) {
		for _, item := range p.items {
			all[p.field] = append(all[p.field], a.reader.digest(p, item))
		}
	}
	return all
}

func adoptList(recorded, now chunk.List, before, after []chunk.Sum) chunk.List {
	if len(before) != len(recorded.Items) || len(after) != len(now.Items) {
		return now // it is overlooked whole, or its field is there twice
	}
	adopted := chunk.List{Field: now.Field, At: now.At, Bare: now.Bare}
	for i := range now.Items {
		from := now
		if i < len(before) && before[i] == after[i] {
			from = recorded
		}
		adopted.Items = append(adopted.Items, from.Items[i])
		for _, cut := range from.Cuts {
			if cut.Item == i {
				adopted.Cuts = append(adopted.Cuts, cut)
			}
		}
	}
	return adopted
}
