package standin

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
)

// sendMasked sends a request, and masks the values of echoes in all that comes back.
func sendMasked(request *sidecar.Request, send sidecar.Sender, echoes *secret.Set) (*http.Response, error) {
	acceptOnlyReadable(request.Header)
	response, err := send(request)
	if err != nil {
		return nil, maskedError{echoes.MaskString(err.Error()), err}
	}
	response.Status, response.Request = "", nil // each may have the value
	maskHeader(response.Header, echoes)
	if response.StatusCode == http.StatusSwitchingProtocols || response.ContentLength == 0 || request.Method == http.MethodHead {
		return response, nil
	}
	encodings := sidecar.Encodings(response.Header)
	if i := slices.IndexFunc(encodings, func(encoding string) bool { return !sidecar.CanDecode(encoding) }); i >= 0 {
		_ = response.Body.Close()
		return sidecar.Refuse(http.StatusBadGateway, fmt.Sprintf(
			"%s answered in the encoding %q, in which an echo of a secret cannot be masked", request.URL.Host, encodings[i])), nil
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	response.ContentLength = -1
	response.Body = &maskedBody{
		response: response, echoes: echoes, stream: echoes.Stream(), encodings: encodings,
		plain: response.Body, closers: []io.Closer{response.Body},
	}
	return response, nil
}

func acceptOnlyReadable(header http.Header) {
	offers := strings.Split(strings.Join(header["Accept-Encoding"], ","), ",")
	offers = slices.DeleteFunc(offers, func(offer string) bool {
		encoding, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(offer)), ";")
		return encoding != "identity" && !sidecar.CanDecode(encoding)
	})
	if header.Del("Accept-Encoding"); len(offers) > 0 {
		header.Set("Accept-Encoding", strings.TrimSpace(strings.Join(offers, ",")))
	}
}

func maskHeader(header http.Header, echoes *secret.Set) {
	for name, values := range header {
		header[name] = echoes.MaskAll(values)
	}
}

// A maskedError may quote what a server sent.
type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

// A maskedBody decodes and masks an answer as it comes. It holds back only a
// tail that could begin a value, so that events keep flowing.
type maskedBody struct {
	response  *http.Response
	echoes    *secret.Set
	stream    *secret.Stream
	encodings []string // still to be taken off; that reads, so it waits for the first Read

	plain   io.Reader
	closers []io.Closer
	ready   []byte
	end     error
}

func (b *maskedBody) Read(p []byte) (int, error) {
	for ; len(b.encodings) > 0 && b.end == nil; b.encodings = b.encodings[1:] {
		var decoder io.ReadCloser
		if decoder, b.end = sidecar.Decode(b.encodings[0], b.plain, sidecar.MaxBody); b.end == nil {
			b.plain, b.closers = decoder, append(b.closers, decoder)
		}
	}
	for len(b.ready) == 0 && b.end == nil && len(p) > 0 {
		var n int
		n, b.end = b.plain.Read(p)
		b.ready = slices.Clone(b.stream.Next(p[:n]))
		if b.end == io.EOF { //nolint:errorlint // a reader's end is this very value
			// After a break the tail stays hidden: it may be all of a value but its last byte.
			b.ready = append(b.ready, b.stream.Rest()...)
			maskHeader(b.response.Trailer, b.echoes)
		}
	}
	n := copy(p, b.ready)
	if b.ready = b.ready[n:]; len(b.ready) > 0 {
		return n, nil
	}
	return n, b.end
}

func (b *maskedBody) Close() error {
	for _, decoder := range b.closers[1:] {
		_ = decoder.Close() // it only repeats what Read has said
	}
	return b.closers[0].Close()
}
