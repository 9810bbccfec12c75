package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

// A history is one run's snapshots.
type history struct {
	*snapshot.Album
	calls []trace.Call
}

func (c *Comparison) compareFiles(st *store.Store, callsA, callsB []trace.Call) error {
	both := [2]history{{calls: callsA}, {calls: callsB}}
	var ends [2]snapshot.Snapshot
	for i, run := range []trace.Run{c.A, c.B} {
		album, err := snapshot.Open(st, run.ID)
		if err != nil {
			return err
		}
		defer album.Close()
		var found bool
		both[i].Album = album
		if ends[i], found = album.At(snapshot.End); !found {
			c.NoFiles = fmt.Sprintf("run %s has none, as %s", run.ID, cmp.Or(run.Files.Missing, "it was recorded without them"))
			return nil
		}
	}
	for i := range c.Pairs {
		if err := c.Pairs[i].compareFiles(both); err != nil {
			return err
		}
	}
	return c.compareEnds(both, ends)
}

func (c *Comparison) compareEnds(both [2]history, ends [2]snapshot.Snapshot) error {
	touched := map[string]bool{}
	for _, h := range both {
		own, err := h.Between(snapshot.Start, snapshot.End)
		if err != nil {
			return err
		}
		for _, change := range own {
			touched[change.Path] = true
		}
	}
	changes, err := both[0].Compare(ends[0].Files, ends[1].Files)
	if err != nil {
		return err
	}
	// What the runs did comes first, and so is compared within the limits.
	var own, others []snapshot.Change
	for _, change := range changes {
		switch {
		case !change.Matters():
		case touched[change.Path] || c.A.Kind == trace.Saved || c.B.Kind == trace.Saved:
			own = append(own, change)
		default:
			others = append(others, change)
		}
	}
	c.Files, err = Files(both[0].Album, slices.Concat(own, others))
	for i := range c.Files {
		c.Files[i].Untouched = i >= len(own)
	}
	return err
}

// ranInParallel recognises a tool call among others, whose order and share of the changes are chance.
func (h history) ranInParallel(call *trace.Call) bool {
	if call == nil || call.Kind != trace.ToolCall {
		return false
	}
	const reach = 100
	i, _ := view.IndexOf(h.calls, call.N)
	return slices.ContainsFunc(h.calls[max(i-reach, 0):min(i+reach, len(h.calls))], func(c trace.Call) bool {
		return c.Kind == trace.ToolCall && c.Role == trace.Main && c.N != call.N &&
			c.Started < call.Started+call.Duration && call.Started < c.Started+c.Duration
	})
}

// compareFiles adds the files that either step changed, if they are then not the
// same. Sub-agents work side by side, so their changes count with the main call's.
func (p *Pair) compareFiles(both [2]history) error {
	if cmp.Or(p.A, p.B).Role != trace.Main || both[0].ranInParallel(p.A) || both[1].ranInParallel(p.B) {
		return nil
	}
	calls := [2]*trace.Call{p.A, p.B}
	var made [2]map[string]snapshot.Change
	paths := map[string]bool{}
	for i, call := range calls {
		if call == nil {
			continue
		}
		changes, err := both[i].Step(both[i].calls, call.N)
		if err != nil {
			return err
		}
		made[i] = map[string]snapshot.Change{}
		for _, change := range changes {
			if change.Matters() {
				made[i][change.Path], paths[change.Path] = change, true
			}
		}
	}
	var texts [2]strings.Builder
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		var after [2]snapshot.Entry
		var lines [2]string
		for i, call := range calls {
			if change, changed := made[i][path]; changed {
				after[i], lines[i] = change.After, describe(change)
			} else if call != nil {
				before, _ := both[i].At(call.N)
				var err error
				if after[i], err = both[i].Find(before.Files, path); err != nil {
					return err
				}
			}
		}
		if p.A == nil || p.B == nil || (snapshot.Change{Before: after[0], After: after[1]}).Matters() {
			texts[0].WriteString(lines[0])
			texts[1].WriteString(lines[1])
		}
	}
	if texts[0].Len()+texts[1].Len() == 0 {
		return nil
	}
	if p.Parts = append(p.Parts, Part{StepFiles, texts[0].String(), texts[1].String()}); p.A != nil && p.B != nil {
		p.Differs, p.Real = append(p.Differs, StepFiles), true
	}
	return nil
}

func describe(c snapshot.Change) string {
	text := StatusOf(c) + " " + strings.ReplaceAll(c.Path, "\n", `\n`)
	if !c.After.HasContent() {
		return text + "\n"
	}
	kind := ""
	if c.After.Kind == snapshot.Link {
		kind = "a link, "
	} else if c.After.Mode&0o100 != 0 {
		kind = "executable, "
	}
	return fmt.Sprintf("%s (%s%d bytes, %x)\n", text, kind, c.After.Size, c.After.Sum[:4])
}
