package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/sidecar"
)

func isEventStream(response *http.Response) bool {
	return response.StatusCode == http.StatusOK && strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), eventStream)
}

func writeEvent(w io.Writer, message []byte) {
	_, _ = w.Write(slices.Concat([]byte("event: message\ndata: "), message, []byte("\n\n"))) // the client has gone
}

// An eventReader passes on a stream of server-sent events as it is. It has each
// message heard before the blank line on which a client would act.
type eventReader struct {
	source io.ReadCloser
	lines  *bufio.Reader
	hear   func(message)
	closed func(resumable bool)

	unread []byte
	data   []byte
	hasID  bool
	err    error
}

func newEventReader(source io.ReadCloser, hear func(message), closed func(resumable bool)) *eventReader {
	return &eventReader{source: source, lines: bufio.NewReader(source), hear: hear, closed: closed}
}

func (r *eventReader) Read(p []byte) (int, error) {
	// It waits for one line only, and takes any more that have come with it.
	for r.err == nil && (len(r.unread) == 0 || len(r.unread) < len(p) && r.hasLine()) {
		var line []byte
		line, r.err = r.lines.ReadBytes('\n')
		if r.unread = append(r.unread, line...); r.err == nil {
			r.take(bytes.TrimRight(line, "\r\n"))
		}
	}
	if len(r.unread) == 0 {
		return 0, r.err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *eventReader) hasLine() bool {
	buffered, _ := r.lines.Peek(r.lines.Buffered())
	return bytes.IndexByte(buffered, '\n') >= 0
}

func (r *eventReader) take(line []byte) {
	switch field, value, _ := bytes.Cut(line, []byte(":")); {
	case len(line) == 0:
		messages, _ := parse(r.data)
		for _, m := range messages {
			r.hear(m)
		}
		r.data = nil
	case string(field) == "data":
		if r.data = append(append(r.data, value...), '\n'); len(r.data) > sidecar.MaxBody {
			r.err = sidecar.ErrTooLarge
		}
	case string(field) == "id":
		r.hasID = true
	}
}

func (r *eventReader) Close() error {
	r.closed(r.hasID)
	return r.source.Close()
}

// eachMessage reads an answer in either form, for as long as more says so.
func eachMessage(response *http.Response, more func(message) bool) error {
	wanted := true
	take := func(m message) { wanted = wanted && more(m) }
	if !isEventStream(response) {
		whole, err := io.ReadAll(io.LimitReader(response.Body, sidecar.MaxBody))
		messages, _ := parse(whole)
		for _, m := range messages {
			take(m)
		}
		return err
	}
	events, piece := newEventReader(response.Body, take, nil), make([]byte, 4<<10)
	for wanted {
		if _, err := events.Read(piece); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// stream returns a response whose body a goroutine writes. Closing the body waits
// for that, so that nothing of a request outlasts the sidecar.
func stream(ctx context.Context, contentType string, write func(gone <-chan struct{}, w *io.PipeWriter)) *http.Response {
	ctx, cancel := context.WithCancel(ctx)
	reader, writer := io.Pipe()
	body := &streamBody{PipeReader: reader, cancel: cancel}
	body.writing.Go(func() {
		defer writer.Close()
		write(ctx.Done(), writer)
	})
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, ContentLength: -1, Body: body}
}

type streamBody struct {
	*io.PipeReader
	cancel  context.CancelFunc
	writing sync.WaitGroup
}

func (b *streamBody) Close() error {
	defer b.writing.Wait()
	b.cancel()
	return b.PipeReader.Close()
}
