package pack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/playhead/playhead/internal/chunk"
)

// A callReader reads calls.jsonl.
type callReader struct {
	*pass
	previous, count int
	recent          []recentCall[*piece]
	items           int

	held      []*piece // those whose chunk is in memory
	heldBytes int
}

// A piece is an item of a list. Its chunk is dropped when too many are held.
type piece struct {
	ref   ref
	chunk *chunk.Chunk
}

// A recentCall is one whose lists a span can repeat, by their fields.
type recentCall[T any] struct {
	n     int
	lists map[string][]T
}

func remember[T any](recent []recentCall[T], call recentCall[T]) []recentCall[T] {
	return append(slices.Delete(recent, 0, max(0, len(recent)+1-reach)), call)
}

func (r *pass) readCalls() error {
	file, err := r.files.open(callsName)
	if err != nil {
		return fmt.Errorf("%s: %w", callsName, err)
	}
	defer file.Close()
	calls := &callReader{pass: r}
	lines := bufio.NewScanner(io.LimitReader(file, r.files.sizes[callsName]+1))
	lines.Buffer(nil, maxLineSize)
	number := 1
	for ; lines.Scan(); number++ {
		if number > 2*maxCalls {
			return fmt.Errorf("%s:%d: it has too many lines", callsName, number)
		}
		if err := calls.readLine(bytes.TrimSpace(withoutByteOrderMark(lines.Bytes()))); err != nil {
			return fmt.Errorf("%s:%d: %w", callsName, number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return tooLarge(fmt.Sprintf("%s:%d", callsName, number), maxLineSize)
	case err != nil:
		return fmt.Errorf("%s:%d: %w", callsName, number, err)
	case calls.count != r.header.CallCount:
		return fmt.Errorf("%s:%d: it ends after %d calls, and %s counts %d", callsName, number, calls.count, runName, r.header.CallCount)
	}
	return nil
}

func (r *callReader) readLine(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	var line callLine
	if _, err := decodeJSON(text, &line); err != nil {
		return err
	}
	if err := line.check(r.previous); err != nil {
		return err
	}
	r.previous, r.count = line.N, r.count+1
	var request chunk.Request
	var response chunk.Response
	var outline []byte
	var err error
	if request.Header, outline, err = r.message(line.Request.messageParts); err == nil {
		request.Body, err = r.body(line.N, outline, line.Request.Lists)
	}
	if err != nil {
		return fieldError{"request", err}
	}
	if response.Header, response.Body, err = r.message(line.Response); err != nil {
		return fieldError{"response", err}
	}
	if r.writer == nil {
		return nil
	}
	return r.writer.AddCall(line.call(), request, response)
}

func (r *callReader) message(parts messageParts) (header http.Header, body []byte, err error) {
	text, err := r.load(parts.Header)
	if err == nil {
		header, err = parseHeader(text)
	}
	if err == nil {
		body, err = r.load(parts.Body)
	}
	return header, body, err
}

// A requestSize is what a request has come to so far.
type requestSize struct{ items, bytes int }

func (s *requestSize) add(c *chunk.Chunk) error {
	if s.items, s.bytes = s.items+1, s.bytes+len(c.Data); s.items > maxItems {
		return fmt.Errorf("it has more than %d pieces", maxItems)
	} else if s.bytes > maxBlobSize {
		return fmt.Errorf("it comes to more than %d MiB, which is the limit", maxBlobSize>>20)
	}
	return nil
}

func (r *callReader) body(n int, outline []byte, lists []listParts) (chunk.Body, error) {
	if r.heldBytes > maxBlobSize {
		for _, p := range r.held {
			p.chunk = nil
		}
		r.held, r.heldBytes = nil, 0
	}
	body, size := chunk.Body{Outline: chunk.Of(outline)}, &requestSize{bytes: len(outline)}
	call := recentCall[*piece]{n, map[string][]*piece{}}
	for _, parts := range lists {
		pieces, err := r.expand(parts)
		if err != nil {
			return body, err
		}
		list, err := r.list(parts, pieces, size)
		if err != nil {
			return body, err
		}
		body.Lists, call.lists[parts.Field] = append(body.Lists, list), pieces
	}
	if r.items += size.items; r.items > maxAllItems {
		return body, fmt.Errorf("the requests have more than %d pieces in all", maxAllItems)
	}
	if !body.Joinable() || slices.ContainsFunc(body.Lists, func(l chunk.List) bool { return outline[l.At] != '[' }) {
		return body, errors.New("its lists and cuts do not fit where they say")
	}
	r.recent = remember(r.recent, call)
	return body, nil
}

// expand returns a list's pieces, with those that its spans repeat.
func (r *callReader) expand(list listParts) (pieces []*piece, err error) {
	for _, entry := range list.Items {
		s := entry.span
		if s == nil {
			pieces = append(pieces, &piece{ref: entry.ref})
			continue
		}
		var old []*piece
		if i := slices.IndexFunc(r.recent, func(c recentCall[*piece]) bool { return c.n == s.Call }); i >= 0 {
			old = r.recent[i].lists[list.Field]
		}
		if s.From < 0 || s.Count < 1 || s.Count > len(old)-s.From || len(pieces) > maxItems {
			return nil, fmt.Errorf("%s repeats pieces of call %d that are not there", quote(list.Field), s.Call)
		}
		pieces = append(pieces, old[s.From:s.From+s.Count]...)
	}
	return pieces, nil
}

func (r *callReader) list(parts listParts, pieces []*piece, size *requestSize) (list chunk.List, err error) {
	list = chunk.List{Field: parts.Field, At: parts.At, Bare: parts.Bare, Items: make([]*chunk.Chunk, len(pieces))}
	if len(pieces) == 0 || parts.Bare && len(pieces) > 1 {
		return list, fmt.Errorf("%s cannot have %d pieces", quote(parts.Field), len(pieces))
	}
	for i, p := range pieces {
		if list.Items[i], err = r.chunkOf(p, size); err != nil {
			return list, err
		}
	}
	for _, cut := range parts.Cuts {
		text, err := r.chunkOf(&piece{ref: cut.Text}, size)
		if err != nil {
			return list, err
		}
		list.Cuts = append(list.Cuts, chunk.Cut{Item: cut.Item, At: cut.At, Text: text})
	}
	return list, nil
}

func (r *callReader) chunkOf(p *piece, size *requestSize) (*chunk.Chunk, error) {
	const overhead = 256
	if p.chunk == nil {
		content, err := r.load(p.ref)
		if err != nil {
			return nil, err
		}
		p.chunk = chunk.Of(content)
		r.held, r.heldBytes = append(r.held, p), r.heldBytes+cap(content)+overhead
	}
	return p.chunk, size.add(p.chunk)
}
