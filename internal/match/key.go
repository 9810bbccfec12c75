package match

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/chunk"
)

// A key sums up a request twice. Requests with equal loose keys are the same
// conversation; with equal exact keys too, they are the same request.
type key struct{ loose, exact chunk.Sum }

// A part is the outline of a request or one of its lists, with the paths to
// ignore in its elements.
type part struct {
	field   string // empty for the outline
	bare    bool
	items   []*chunk.Chunk
	ignored []string
}

// Equal elements have equal digests only within one field, as the paths that
// are ignored depend on it.
type exactKey struct {
	sum   chunk.Sum
	field string
}

// parts returns a request's parts in the order of their fields.
func (r *reader) parts(request Request) []part {
	var ignored, ignoredInTurns, history []string
	if format := request.Format; format != nil {
		ignored, ignoredInTurns, history = r.rules.Fields, slices.Concat(format.TurnIDs, r.rules.TurnFields), format.History
	}
	parts := []part{{items: []*chunk.Chunk{request.Body.Outline}, ignored: ignored}}
	for _, list := range request.Body.Lists {
		if slices.ContainsFunc(ignored, func(field string) bool { return strings.HasPrefix(list.Field+".", field+".") }) {
			continue
		}
		p := part{field: "." + list.Field, bare: list.Bare, items: list.Items}
		if slices.Contains(history, list.Field) {
			p.ignored = ignoredInTurns
		}
		parts = append(parts, p)
	}
	slices.SortStableFunc(parts, func(a, b part) int { return strings.Compare(a.field, b.field) })
	return parts
}

func (r *reader) digest(p part, item *chunk.Chunk) chunk.Sum {
	id := exactKey{item.Sum, p.field}
	sum, known := r.exact[id]
	if !known {
		hash := sha256.New()
		for _, l := range r.rules.flatten(item.Data, p.ignored) {
			fmt.Fprintf(hash, "%q %t %d %s", l.path, l.isText, len(l.value), l.value)
		}
		hash.Sum(sum[:0])
		r.exact[id] = sum
	}
	return sum
}

func (r *reader) key(request Request) key {
	text := []byte(r.endpoint(request))
	if request.Format != nil {
		for _, said := range r.conversation(request) {
			text = append(text, said[:]...)
		}
	}
	loose := sha256.Sum256(text)

	text = append(text[:0], loose[:]...)
	for _, p := range r.parts(request) {
		text = strconv.AppendQuote(text, p.field)
		for _, item := range p.items {
			sum := r.digest(p, item)
			text = append(text, sum[:]...)
		}
	}
	exact := sha256.Sum256(text)
	if request.Format == nil {
		// With no conversation to go by, any difference is a miss.
		return key{exact, exact}
	}
	return key{loose, exact}
}

// endpoint describes all that must agree besides the conversation. A streamed
// answer is of no use to a client that asked for a whole one.
func (r *reader) endpoint(request Request) string {
	text := r.rules.mask(request.target)
	if request.Head.Model != "" {
		text += ", model " + request.Head.Model
	}
	if request.Head.Stream {
		text += ", streamed"
	}
	if request.Head.PreviousResponse != "" {
		text += ", after " + request.Head.PreviousResponse
	}
	if request.Format != nil {
		if stored := gjson.GetBytes(request.Body.Outline.Data, "conversation"); stored.Exists() {
			text += ", in " + stored.Raw
		}
	}
	return text
}
