package span

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// An ID names a span within its trace.
type ID [8]byte

// A Context names a span anywhere.
type Context struct {
	Trace [16]byte
	Span  ID
	State string // W3C's tracestate
}

// NewID returns the id of a part of a run. It is the same each time, so a
// destination can tell what it has already.
func NewID(run string, part ...any) ID {
	sum := sha256.Sum256(fmt.Appendln([]byte("span "+run+" "), part...))
	return ID(sum[:])
}

// OfRun returns the context of a run's own span: in the trace of traceparent if
// that is valid, and else in one of its own.
func OfRun(run, traceparent, tracestate string) (own Context, parent ID) {
	sum := sha256.Sum256([]byte("trace " + run))
	own = Context{Trace: [16]byte(sum[:]), Span: NewID(run)}
	if outside, ok := parse(traceparent); ok {
		own.Trace, own.State, parent = outside.Trace, tracestate, outside.Span
	}
	return own, parent
}

// Traceparent writes a context as W3C's Trace Context does.
func (c Context) Traceparent() string { return fmt.Sprintf("00-%x-%x-01", c.Trace, c.Span) }

func parse(traceparent string) (c Context, ok bool) {
	fields := strings.Split(strings.TrimSpace(traceparent), "-")
	// A later version may have more fields.
	if len(fields) < 4 || fields[0] == "ff" || fields[0] == "00" && len(fields) > 4 {
		return c, false
	}
	var version, flags [1]byte
	for i, into := range [][]byte{version[:], c.Trace[:], c.Span[:], flags[:]} {
		decoded, err := hex.DecodeString(fields[i])
		if err != nil || len(decoded) != len(into) || fields[i] != strings.ToLower(fields[i]) {
			return c, false
		}
		copy(into, decoded)
	}
	return c, c.Trace != [16]byte{} && c.Span != ID{}
}
