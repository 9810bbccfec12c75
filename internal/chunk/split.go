package chunk

import (
	"bytes"
	"sync"
)

const (
	maxDepth  = 3       // of the objects that are searched for lists
	longValue = 1024    // a value of this size is worth a chunk of its own
	maxItems  = 200_000 // a body with more is no conversation, and is kept whole
)

// A Splitter splits the requests of one run. It remembers their elements, so
// that a repeated history costs one comparison of bytes. It is safe for
// concurrent use.
type Splitter struct {
	mu    sync.Mutex
	clean func([]byte) []byte
	memo  memo
}

// NewSplitter returns a splitter that passes all new bytes through clean
// before they become a chunk. clean must not change its argument, and must
// find nothing more to do in its own result.
func NewSplitter(clean func([]byte) []byte) *Splitter {
	return &Splitter{clean: clean, memo: newMemo()}
}

// Split cuts raw into pieces. The result shares no memory with raw.
func (s *Splitter) Split(raw []byte) Body {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.memo.nextRequest()

	p := parser{Splitter: s, raw: raw}
	start := skipSpace(raw, 0)
	if peek(raw, start) != '{' || p.object(start, "", 1) < 0 {
		return Body{Outline: Of(bytes.Clone(s.clean(raw)))}
	}
	p.keep(len(raw))
	return Body{Outline: Of(p.outline), Lists: p.lists}
}

// A parser splits one request. Its methods return the offset after what they
// read, or -1 if that was not JSON.
type parser struct {
	*Splitter
	raw     []byte
	done    int // raw[:done] is in outline or lists
	outline []byte
	lists   []List
	items   int
}

func (p *parser) keep(upTo int) {
	p.outline = append(p.outline, p.clean(p.raw[p.done:upTo])...)
	p.done = upTo
}

func (p *parser) object(at int, prefix string, depth int) int {
	if at = skipSpace(p.raw, at+1); peek(p.raw, at) == '}' {
		return at + 1
	}
	for peek(p.raw, at) == '"' {
		keyEnd := stringEnd(p.raw, at)
		if keyEnd < 0 {
			break
		}
		colon := skipSpace(p.raw, keyEnd)
		if peek(p.raw, colon) != ':' {
			break
		}
		field := prefix + string(p.clean(p.raw[at+1:keyEnd-1]))
		if at = p.member(skipSpace(p.raw, colon+1), field, depth); at < 0 {
			break
		}
		if at = skipSpace(p.raw, at); peek(p.raw, at) == '}' {
			return at + 1
		}
		if peek(p.raw, at) != ',' {
			break
		}
		at = skipSpace(p.raw, at+1)
	}
	return -1
}

func (p *parser) member(at int, field string, depth int) int {
	switch first := peek(p.raw, at); {
	case first == '{' && depth < maxDepth:
		return p.object(at, field+".", depth+1)
	case first == '[' && peek(p.raw, skipSpace(p.raw, at+1)) == '{':
		return p.array(at, field)
	}
	end := valueEnd(p.raw, at)
	if end-at >= longValue {
		p.keep(at)
		list := List{Field: field, At: len(p.outline), Bare: true}
		p.add(&list, p.raw[at:end])
		p.lists = append(p.lists, list)
		p.outline, p.done = append(p.outline, "[]"...), end
	}
	return end
}

// array lifts out an array's elements. Each keeps the white space before it.
func (p *parser) array(at int, field string) int {
	p.keep(at + 1)
	list := List{Field: field, At: len(p.outline) - 1}
	var previous *element
	for at++; p.items < maxItems; p.items++ {
		current, end := p.next(&list, previous, at)
		if end < 0 {
			break
		}
		if previous != nil {
			previous.next = current
		}
		if peek(p.raw, end) != ',' {
			if closing := skipSpace(p.raw, end); peek(p.raw, closing) == ']' {
				p.lists, p.done = append(p.lists, list), end
				return closing + 1
			}
			break
		}
		previous, at = current, end+1
	}
	return -1
}

// next adds the element at the offset, trying first the one that came after
// previous the last time.
func (p *parser) next(list *List, previous *element, at int) (*element, int) {
	if previous != nil && previous.next != nil && bytes.HasPrefix(p.raw[at:], previous.next.raw) {
		guess := previous.next
		end := at + len(guess.raw)
		if after := peek(p.raw, end); after == ',' || after == ']' {
			p.memo.touch(guess)
			list.Items = append(list.Items, guess.chunk)
			return guess, end
		}
	}
	end := valueEnd(p.raw, skipSpace(p.raw, at))
	if end < 0 {
		return nil, -1
	}
	if comma := skipSpace(p.raw, end); peek(p.raw, comma) == ',' {
		end = comma
	}
	return p.add(list, p.raw[at:end]), end
}

func (p *parser) add(list *List, raw []byte) *element {
	if _, _, marked := nextMarker(raw, 0); marked {
		// Clean first, since that moves the offsets which the cuts note.
		raw = list.cutMarkers(p.clean(raw))
	}
	known := p.memo.intern(raw, p.clean)
	list.Items = append(list.Items, known.chunk)
	return known
}

// cutMarkers returns the list's next item without its cache markers.
func (l *List) cutMarkers(item []byte) []byte {
	rest := make([]byte, 0, len(item))
	for done := 0; ; {
		start, end, found := nextMarker(item, done)
		if !found {
			return append(rest, item[done:]...)
		}
		rest = append(rest, item[done:start]...)
		l.Cuts = append(l.Cuts, Cut{Item: len(l.Items), At: len(rest), Text: Of(bytes.Clone(item[start:end]))})
		done = end
	}
}
