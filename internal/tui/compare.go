package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/diff"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// A comparison is two runs side by side, with the cursor at their first divergence.
type comparison struct {
	diff.Comparison
	app    *app
	empty  string // what shows while there are no pairs
	loaded bool
	cursor cursor
	labels map[*trace.Call]line
}

// newComparison makes the older run A, so that what a fork did reads as added.
func newComparison(a *app, first, second trace.Run) *comparison {
	if second.Started.Before(first.Started) {
		first, second = second, first
	}
	c := &comparison{Comparison: diff.Comparison{A: first, B: second}, app: a, empty: "Comparing…", labels: map[*trace.Call]line{}}
	st := a.store
	a.background(func() event {
		result, err := diff.Runs(st, first, second)
		return func() {
			if err != nil {
				c.empty = "The runs cannot be compared: " + err.Error()
				return
			}
			c.Comparison, c.loaded, c.empty = result, true, "Neither run made a call. "+result.Summary()
			c.cursor.resize(len(c.Pairs))
			c.cursor.moveTo(c.First)
			c.cursor.top = c.First - 2 // with a little of what they share
		}
	})
	return c
}

func (c *comparison) title() (string, line) {
	return "Compare " + c.A.ID + " with " + c.B.ID, plain.of(c.cursor.place())
}

func (c *comparison) draw(width, height int) []line {
	if len(c.Pairs) == 0 {
		return message(c.empty, width)
	}
	half := (width - gutter - 3) / 2
	both := func(middle line, side func(name string, run trace.Run) line) line {
		return join(side("A", c.A).fit(half), middle, side("B", c.B))
	}
	var head []line
	if height >= 10 {
		for _, side := range []func(string, trace.Run) line{
			func(name string, run trace.Run) line { return join(heading.of(name+" "), about(run)) },
			func(_ string, run trace.Run) line { return join(outcome(run), faint.of(" · "+figures(run))) },
		} {
			head = append(head, join(spaces(gutter), both(faint.of(" │ "), side)))
		}
		head = slices.Concat(bold.wrap(c.Summary(), 1, width), []line{nil}, head, []line{faint.of(strings.Repeat("─", width))})
	}
	return append(head, c.cursor.draw(width, height-len(head), func(i, _ int) line {
		pair, middle := c.Pairs[i], faint.of(" = ")
		if pair.Real {
			middle = warning.of(" ≠ ")
		} else if len(pair.Parts) > 0 {
			middle = faint.of(" ~ ")
		}
		return join(c.label(c.A, pair.A).fit(half), middle, c.label(c.B, pair.B))
	})...)
}

func (c *comparison) label(run trace.Run, call *trace.Call) line {
	if call != nil && c.labels[call] == nil {
		c.labels[call] = bad.of("cannot be read")
		if exchanges, err := view.Answers(c.app.store, run, []trace.Call{*call}); !c.app.fail(err) {
			c.labels[call] = join(faint.of(fmt.Sprintf("%d ", call.N)), label(exchanges[0]))
		}
	}
	return c.labels[call]
}

func (c *comparison) keys() (keys []key) {
	if len(c.Pairs) > 0 {
		pair := c.Pairs[c.cursor.at]
		keys = []key{
			{"enter right l", "differences", "Show what differs in this pair: = is the same, ≠ differs, and ~ is a side call or a retry", func() {
				c.app.push(newPager(c.app, pair.Summary(), func() (document, error) { return pairDocument(pair), nil }))
			}},
			{"n ] tab", "next", "To the next pair that differs", func() { c.toDifference(1) }},
			{"p [ shift+tab", "previous", "To the one before", func() { c.toDifference(-1) }},
			c.stepKey("a", c.A, pair.A), c.stepKey("b", c.B, pair.B),
		}
	}
	if c.loaded {
		keys = append(keys, key{"D d", "files", "Show the files, from A's end to B's", func() {
			none := "The files at the end are the same."
			if c.NoFiles != "" {
				none = "Files are not compared: " + c.NoFiles + "."
			}
			files := newPager(c.app, "Files, from the end of "+c.A.ID+" (-) to the end of "+c.B.ID+" (+)", nil)
			files.show(filesDocument(c.Files, none))
			c.app.push(files)
		}})
	}
	return append(keys, c.cursor.keys()...)
}

func (c *comparison) stepKey(name string, run trace.Run, call *trace.Call) key {
	side := strings.ToUpper(name)
	return key{name, "go to " + side, "Show this step in run " + side, func() {
		if call == nil {
			c.app.tell(side + " does not have this call.")
		} else {
			c.app.push(newStepList(c.app, run, call.N))
		}
	}}
}

func (c *comparison) toDifference(direction int) {
	for i := c.cursor.at + direction; i >= 0 && i < len(c.Pairs); i += direction {
		if c.Pairs[i].Real {
			c.cursor.moveTo(i)
			return
		}
	}
	c.app.tell("No more pairs differ that way.")
}

func pairDocument(pair diff.Pair) document {
	hunks := make([][]diff.Hunk, len(pair.Parts))
	for i, part := range pair.Parts {
		hunks[i] = diff.Text(part.A, part.B)
	}
	return func(width int) []line {
		if len(pair.Parts) == 0 {
			return message(fmt.Sprintf("Call %d is the same in both runs, ids and timings aside.", cmp.Or(pair.A, pair.B).N), width)
		}
		rows := []line{join(bad.of(" - A"), good.of("   + B"))}
		for i, part := range pair.Parts {
			rows = append(append(rows, nil, heading.of(" "+strings.ReplaceAll(part.What, "_", " "))), drawHunks(hunks[i], width)...)
		}
		return rows
	}
}
