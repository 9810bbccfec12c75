package redact

import (
	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// A Blind makes a redacted run and its replay comparable. It gives a value that
// the run's rules would mask and any placeholder of that kind one spelling,
// since the replay may have either: the value from its own code and files, the
// placeholder from a recorded answer.
//
// The nil Blind changes nothing. No other is safe for concurrent use.
type Blind struct{ r Redactor }

// NewBlind returns nil for a run that has no rules. A rule that does not
// compile masks nothing, and so shows as a difference.
func NewBlind(rules []trace.Redaction) *Blind {
	if len(rules) == 0 {
		return nil
	}
	b := &Blind{Redactor{elements: map[elementID]*element{}, names: names{blind: true}}}
	for _, rule := range rules {
		_ = b.r.adopt([]trace.Redaction{rule})
	}
	for _, p := range b.r.patterns {
		// A placeholder does not stay at its path: a tool may repeat it anywhere.
		// Only a pattern that would hide all differences is kept there.
		if p.scope != nil && !p.regexp().MatchString("The quick brown fox jumps over the lazy dog") {
			p.scope = nil
		}
	}
	return b
}

// Text returns a text, or a path, as it is compared.
func (b *Blind) Text(text string) string {
	if b == nil {
		return text
	}
	return b.r.text(text)
}

// Content returns a file's content as it is compared.
func (b *Blind) Content(data []byte) []byte {
	if b == nil {
		return data
	}
	return b.r.data(data, place{})
}

// Request returns a call and its request's body as they are compared.
func (b *Blind) Request(call trace.Call, body chunk.Body) (trace.Call, chunk.Body) {
	if b == nil {
		return call, body
	}
	return b.r.address(call), b.r.body(call, body)
}
