package redact

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/trace"
)

// Call masks a call with its request and its answer. An element that many
// requests repeat is looked at once.
func (r *Redactor) Call(call trace.Call, request chunk.Request, response chunk.Response) (trace.Call, chunk.Request, chunk.Response) {
	r.where = fmt.Sprintf("call %d's request", call.N)
	masked := r.address(call)
	if r.isUnreadable(request.Header, request.Body.Outline.Data) {
		request = chunk.Request{Header: without(request.Header, "Content-Encoding"), Body: chunk.Body{Outline: chunk.Of(nil)}}
	}
	request = chunk.Request{Header: r.header(request.Header), Body: r.body(call, request.Body)}

	r.where = fmt.Sprintf("call %d's answer", call.N)
	if r.isUnreadable(response.Header, response.Body) {
		response = chunk.Response{Header: without(response.Header, "Content-Encoding")}
	}
	body := r.answer(call, response.Body)
	if !slices.Equal(body, response.Body) {
		response.Header = without(response.Header, "Content-Length", "Content-Md5", "Content-Digest", "Digest", "X-Amz-Crc32")
	}
	return masked, request, chunk.Response{Header: r.header(response.Header), Body: body}
}

func (r *Redactor) address(call trace.Call) trace.Call {
	call.Origin, call.Model = r.text(call.Origin), r.text(call.Model)
	path, query, hasQuery := strings.Cut(call.Path, "?")
	if call.Path = r.text(path); hasQuery {
		call.Path += "?" + r.query(query)
	}
	return call
}

// query masks a query as it is, and then as it reads with a space for each plus.
func (r *Redactor) query(query string) string {
	if query = r.text(query); !strings.Contains(query, "+") {
		return query
	}
	return splice(query, r.edits(r.inText(strings.ReplaceAll(query, "+", " "), place{})))
}

// isUnreadable recognises a body that could not be decompressed when it was
// recorded. Nobody knows what is in it, so under any rule it is left out.
func (r *Redactor) isUnreadable(h http.Header, body []byte) bool {
	if encoding := h.Get("Content-Encoding"); !r.masks() || len(body) == 0 || encoding == "" || encoding == "identity" {
		return false
	}
	r.tally.leftOut = append(r.tally.leftOut, r.where)
	return true
}

func without(h http.Header, names ...string) http.Header {
	h = h.Clone()
	for _, name := range names {
		h.Del(name)
	}
	return h
}

func (r *Redactor) header(h http.Header) http.Header {
	h = h.Clone()
	for _, name := range slices.Sorted(maps.Keys(h)) {
		if name == "Content-Type" || name == "Content-Length" {
			continue
		}
		for i, value := range h[name] {
			h[name][i] = r.text(value)
		}
	}
	return h
}

// An element is a piece of a request, masked.
type element struct {
	chunk *chunk.Chunk
	edits []edit
}

type elementID struct {
	sum      chunk.Sum
	path     string
	protocol bool
}

// shift returns where an offset between two tokens has gone.
func (e *element) shift(at int) int {
	shifted := at
	for _, edit := range e.edits {
		if edit.start < at {
			shifted += len(edit.with) - (min(at, edit.end) - edit.start)
		}
	}
	return shifted
}

func (r *Redactor) body(call trace.Call, body chunk.Body) chunk.Body {
	top := place{protocol: call.Provider != ""}
	if len(body.Lists) == 0 && !scanJSON(body.Outline.Text(), top, nil) {
		if isForm(body.Outline.Text()) {
			return chunk.Body{Outline: chunk.Of([]byte(r.query(body.Outline.Text())))}
		}
		return chunk.Body{Outline: chunk.Of(r.data(body.Outline.Data, place{}))}
	}
	outline := r.element(body.Outline, "", top)
	masked := chunk.Body{Outline: outline.chunk, Lists: slices.Clone(body.Lists)}
	for i, list := range body.Lists {
		masked.Lists[i] = r.list(list, top)
		masked.Lists[i].At = outline.shift(list.At)
	}
	return masked
}

func isForm(text string) bool {
	return strings.Contains(text, "=") && !strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c > '~' })
}

func (r *Redactor) list(list chunk.List, at place) chunk.List {
	for key := range strings.SplitSeq(list.Field, ".") {
		at.protocol = at.protocol && (len(at.path) == 0 || !holdsOwnData(at.path))
		at.path = append(at.path, key)
	}
	masked := list
	masked.Items, masked.Cuts = make([]*chunk.Chunk, len(list.Items)), slices.Clone(list.Cuts)
	if !isFieldName(strings.ReplaceAll(list.Field, ".", "")) || !at.protocol {
		masked.Field = r.text(list.Field)
	}
	if !list.Bare {
		at.path = append(at.path, "")
	}
	isScoped := slices.ContainsFunc(r.patterns, func(p *pattern) bool { return p.scope != nil })
	elements := make([]*element, len(list.Items))
	for i, item := range list.Items {
		path := list.Field
		if !list.Bare && isScoped {
			at.path[len(at.path)-1] = strconv.Itoa(i)
			path = strings.Join(at.path, ".")
		}
		elements[i] = r.element(item, path, at)
		masked.Items[i] = elements[i].chunk
	}
	for i, cut := range list.Cuts {
		masked.Cuts[i] = chunk.Cut{Item: cut.Item, At: elements[cut.Item].shift(cut.At), Text: r.marker(cut.Text)}
	}
	return masked
}

// marker masks a cache marker, which is one member of an object.
func (r *Redactor) marker(text *chunk.Chunk) *chunk.Chunk {
	hits, _ := r.inJSON("{"+text.Text(), place{protocol: true}, nil)
	if edits := r.edits(moved(hits, -len("{"))); len(edits) > 0 {
		return chunk.Of([]byte(splice(text.Text(), edits)))
	}
	return text
}

func (r *Redactor) element(item *chunk.Chunk, path string, at place) *element {
	id := elementID{item.Sum, path, at.protocol}
	e := r.elements[id]
	if e != nil {
		if e.chunk == nil {
			return &element{chunk: item}
		}
		return e
	}
	text := item.Text()
	hits, ok := r.inJSON(text, at, nil)
	if start := len(text) - len(strings.TrimLeft(text, " \t\r\n")); !ok && strings.HasPrefix(text[start:], `"`) {
		content, _, _ := scalarAt(text, start)
		hits = settle(r.inToken(text, token{span: content, place: at}))
	} else if !ok {
		hits = r.inText(text, at)
	}
	if e = (&element{edits: r.edits(hits)}); len(e.edits) == 0 {
		r.elements[id] = e // without the chunk, so that a long run is not all kept
		return &element{chunk: item}
	}
	e.chunk = chunk.Of([]byte(splice(text, e.edits)))
	r.elements[id] = e
	return e
}
