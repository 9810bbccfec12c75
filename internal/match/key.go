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

// A part is the outline of a request or one of its lists, with the paths to
// ignore in its elements.
type part struct {
	field   string // empty for the outline
	bare    bool
	turns   bool // it is the history
	items   []*chunk.Chunk
	ignored []string
}

// Equal elements have equal digests only within one field, as the paths that
// are ignored depend on it.
type elementID struct {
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
			p.turns, p.ignored = true, ignoredInTurns
		}
		parts = append(parts, p)
	}
	slices.SortStableFunc(parts, func(a, b part) int { return strings.Compare(a.field, b.field) })
	return parts
}

func (r *reader) digest(p part, item *chunk.Chunk) chunk.Sum {
	id := elementID{item.Sum, p.field}
	sum, known := r.exact[id]
	if !known {
		hash := sha256.New()
		r.text.Reset(hash)
		r.rules.walk(p, item.Text(), func(l leaf) {
			fmt.Fprintf(r.text, "%q %t %d ", l.path, l.isText, len(l.value))
			_, _ = r.text.WriteString(l.value) // a hash takes all
		})
		_ = r.text.Flush()
		sum = chunk.Sum(hash.Sum(nil))
		r.exact[id] = sum
	}
	return sum
}

// looseKey is equal for requests that are the same conversation.
func (r *reader) looseKey(request Request) chunk.Sum {
	text := r.scratch[:0]
	if request.Format == nil {
		// With no conversation to go by, any difference is a miss.
		body := r.fold(request, "", r.digest)
		text = append(text, body[:]...)
	}
	text = append(text, r.endpoint(request)...)
	for _, element := range request.History() {
		for _, said := range r.saidIn(request.Format, element) {
			text = append(text, said[:]...)
		}
	}
	r.scratch = text
	return sha256.Sum256(text)
}

// exactKey is equal for bodies that are the same after masks.
func (r *reader) exactKey(request Request) chunk.Sum {
	return r.fold(request, request.maybeKeys, r.digest)
}

// rawKey is equal for bodies that need no masks to be the same, and is much
// cheaper to compute.
func (r *reader) rawKey(request Request) chunk.Sum {
	return r.fold(request, request.maybeKeys, func(_ part, item *chunk.Chunk) chunk.Sum { return item.Sum })
}

func (r *reader) fold(request Request, start string, digest func(part, *chunk.Chunk) chunk.Sum) chunk.Sum {
	text := r.scratch[:0]
	text = append(text, start...)
	for _, p := range r.parts(request) {
		text = strconv.AppendQuote(text, p.field)
		for _, item := range p.items {
			sum := digest(p, item)
			text = append(text, sum[:]...)
		}
	}
	r.scratch = text
	return sha256.Sum256(text)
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
