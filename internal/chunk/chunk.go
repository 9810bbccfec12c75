// Package chunk cuts request bodies into pieces that repeat.
//
// An agent sends its whole history with every call. A [Splitter] turns each
// request into a [Body], whose messages, tools and system blocks are separate
// [Chunk]s named by their content, so that whoever stores or compares them
// does the work once for each. [Body.Bytes] gives back the exact bytes.
package chunk

import (
	"crypto/sha256"
	"slices"
	"unsafe"

	"github.com/tidwall/gjson"
)

// A Sum is the SHA-256 of a chunk's data.
type Sum [sha256.Size]byte

// A Chunk is a piece of a body. It is shared, and never changed.
type Chunk struct {
	Sum  Sum
	Data []byte
}

// Of returns data as a chunk. It keeps data.
func Of(data []byte) *Chunk {
	return &Chunk{Sum: sha256.Sum256(data), Data: data}
}

// Text returns the data as a string, without a copy: an element can be most of
// a very large request.
func (c *Chunk) Text() string { return unsafe.String(unsafe.SliceData(c.Data), len(c.Data)) }

// A Body is a request in pieces.
type Body struct {
	// Outline is the request with [] where each list was, and so still JSON.
	// A body that is not a JSON object is all outline.
	Outline *Chunk
	Lists   []List // in the order of their places in Outline
}

// A List is an array of objects, or one long value, lifted out of an outline.
type List struct {
	Field string // dotted, such as "messages" or "systemInstruction.parts"
	At    int    // the offset of its [ in the outline
	Bare  bool   // it is one value, and the brackets are not in the request
	Items []*Chunk
	Cuts  []Cut // ordered by item, then offset
}

// A Cut is a cache marker that was taken out of an item. Agents move these
// along the history, which would otherwise make old messages look new.
type Cut struct {
	Item, At int
	Text     *Chunk
}

// Bytes joins the body again.
func (b Body) Bytes() []byte {
	outline := b.Outline.Data
	joined := make([]byte, 0, b.maxSize())
	done := 0
	for _, list := range b.Lists {
		upTo, resume := list.At+1, list.At+1
		if list.Bare {
			upTo, resume = list.At, list.At+len("[]")
		}
		joined = list.appendItems(append(joined, outline[done:upTo]...))
		done = resume
	}
	return append(joined, outline[done:]...)
}

func (l List) appendItems(to []byte) []byte {
	cuts := l.Cuts
	for i, item := range l.Items {
		if i > 0 {
			to = append(to, ',')
		}
		done := 0
		for ; len(cuts) > 0 && cuts[0].Item == i; cuts = cuts[1:] {
			to = append(append(to, item.Data[done:cuts[0].At]...), cuts[0].Text.Data...)
			done = cuts[0].At
		}
		to = append(to, item.Data[done:]...)
	}
	return to
}

func (b Body) maxSize() int {
	size := len(b.Outline.Data)
	for _, list := range b.Lists {
		for _, item := range list.Items {
			size += len(item.Data) + 1
		}
		for _, cut := range list.Cuts {
			size += len(cut.Text.Data)
		}
	}
	return size
}

// Items returns the elements of the first of fields that the body has. A
// short value that stayed in the outline counts as one element.
func (b Body) Items(fields []string) []*Chunk {
	for _, field := range fields {
		if i := slices.IndexFunc(b.Lists, func(l List) bool { return l.Field == field }); i >= 0 {
			return b.Lists[i].Items
		}
		if value := gjson.GetBytes(b.Outline.Data, field); value.Type != gjson.Null && value.Raw != "[]" {
			return []*Chunk{Of([]byte(value.Raw))}
		}
	}
	return nil
}

// Joinable reports whether all offsets are in order and in range, as they are
// in a splitter's bodies. Ask before calling Bytes on one from elsewhere.
func (b Body) Joinable() bool {
	free := 0
	for _, list := range b.Lists {
		if list.At < free || list.At > len(b.Outline.Data)-len("[]") {
			return false
		}
		free = list.At + len("[]")
		var last Cut
		for _, cut := range list.Cuts {
			backwards := cut.Item < last.Item || cut.Item == last.Item && cut.At < last.At
			if backwards || cut.Item >= len(list.Items) || cut.At < 0 || cut.At > len(list.Items[cut.Item].Data) {
				return false
			}
			last = cut
		}
	}
	return true
}
