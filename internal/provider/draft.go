package provider

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// A draft is an answer that is being joined from its events. Answer and
// Rewrite fill it with the same readers, so what is masked and what is shown
// cannot disagree about which deltas belong together.
type draft struct {
	trace.Answer
	parts  []*part // in order of appearance
	bySlot map[slot]*part
	latest *part
	// position numbers the blocks of a stream that does not number them.
	position int
	// An event that starts with opening goes on with a delta for expected.
	opening  string
	expected slot

	rewriting bool
	event     int // which event is being read, when rewriting
}

// A slot says where in an answer a delta belongs. Formats that number all of
// their blocks leave kind empty.
type slot struct {
	choice, index int
	kind          trace.BlockKind
}

// A part is one block that arrives as a run of deltas.
type part struct {
	slot
	block    trace.Block // as its start announced it; no Kind, no block
	joined   []byte
	rawInput bool          // the tool takes text, not JSON
	final    []trace.Block // when the stream gave the part whole, in place of the above
	pieces   []piece       // only when rewriting
}

// A piece is a value in one of a stream's events.
type piece struct {
	event int
	value gjson.Result
}

// part returns the part in a slot, and starts one of the given kind there if
// there is none.
func (d *draft) part(s slot, kind trace.BlockKind) *part {
	if d.latest != nil && d.latest.slot == s {
		return d.latest
	}
	p := d.bySlot[s]
	if p == nil {
		if d.bySlot == nil {
			d.bySlot = map[slot]*part{}
		}
		p = &part{slot: s, block: trace.Block{Kind: kind}}
		d.bySlot[s] = p
		d.parts = append(d.parts, p)
	}
	d.latest = p
	return p
}

// add appends a delta to the part in a slot. An empty delta starts no part.
func (d *draft) add(s slot, kind trace.BlockKind, delta gjson.Result) {
	if delta.Str == "" {
		return
	}
	p := d.part(s, kind)
	if d.rewriting {
		p.pieces = append(p.pieces, piece{d.event, delta})
	} else {
		p.joined = append(p.joined, delta.Str...)
	}
}

// expectMore notes how an event began, up to the delta that was just added.
// All that says where a delta belongs must come before it.
func (d *draft) expectMore(event, delta gjson.Result) {
	d.opening, d.expected = event.Raw[:delta.Index-event.Index], d.latest.slot
}

// repeat adds the delta of an event that begins as expected, and reports
// whether it did. Nearly all of a stream is such events, and comparing their
// openings is several times faster than parsing them.
func (d *draft) repeat(event gjson.Result) bool {
	if d.opening == "" || d.rewriting || !strings.HasPrefix(event.Raw, d.opening) {
		return false
	}
	d.add(d.expected, trace.Text, gjson.Parse(event.Raw[len(d.opening):]))
	return true
}

// end makes the next delta for a slot start a new part.
func (d *draft) end(s slot) {
	delete(d.bySlot, s)
	if d.latest != nil && d.latest.slot == s {
		d.latest = nil
	}
}

// addWhole appends blocks that no delta will continue.
func (d *draft) addWhole(choice int, blocks []trace.Block) {
	d.parts = append(d.parts, &part{slot: slot{choice: choice}, final: blocks})
}

// offer lets Rewrite edit a value that is no part of any block.
func (d *draft) offer(value gjson.Result) {
	if d.rewriting && value.Exists() {
		d.parts = append(d.parts, &part{pieces: []piece{{d.event, value}}})
	}
}

// fail notes an error that arrived as an event.
func (d *draft) fail(event gjson.Result) {
	if message := errorMessage(event); message != "" {
		d.Error = message
		d.offer(first(event, "error.message", "message"))
	}
}

// keep sets a field, unless the value is empty or missing.
func keep(field *string, value gjson.Result) {
	if text := value.String(); text != "" {
		*field = text
	}
}

func (d *draft) answer() trace.Answer {
	a := d.Answer
	if a.Blocks == nil {
		for _, p := range d.parts {
			if p.choice == 0 {
				a.Blocks = append(a.Blocks, p.blocks()...)
			}
		}
	}
	// These outlive the call, and as substrings would pin its whole body.
	for _, field := range [...]*string{&a.ID, &a.Model, &a.StopReason, &a.Error} {
		*field = strings.Clone(*field)
	}
	return a
}

func (p *part) blocks() []trace.Block {
	if p.final != nil {
		return p.final
	}
	block, joined := p.block, string(p.joined)
	switch block.Kind {
	case trace.Text:
		return textBlock(joined)
	case trace.Thinking:
		return thinkingBlock(joined)
	case trace.ToolUse:
		if p.rawInput {
			block.Input = appendString(nil, joined)
		} else if joined != "" || block.Input == nil {
			block.Input = arguments(joined)
		}
	case trace.Unknown:
		if joined != "" { // the input of a tool that the provider runs
			input := member{"input", gjson.ParseBytes(arguments(joined))}
			block.Text = string(appendObject(nil, members(gjson.Parse(block.Text), input), 0))
		}
	case "":
		return nil
	}
	return []trace.Block{block}
}

// announce starts a part from the block that opens it.
func (p *part) announce(blocks []trace.Block) {
	if len(blocks) > 0 {
		p.block = blocks[0]
	}
}
