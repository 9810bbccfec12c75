package sidecar

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// Encodings returns a body's content encodings, in the order in which they come off.
func Encodings(h http.Header) []string {
	listed := strings.ToLower(strings.Join(h["Content-Encoding"], ","))
	encodings := strings.FieldsFunc(listed, func(r rune) bool { return r == ',' || r == ' ' })
	slices.Reverse(encodings)
	return slices.DeleteFunc(encodings, func(encoding string) bool { return encoding == "identity" })
}

// CanDecode reports whether [Decode] knows a content encoding.
func CanDecode(encoding string) bool {
	return slices.Contains([]string{"gzip", "x-gzip", "deflate", "br", "zstd"}, encoding)
}

// Decode takes one content encoding off a stream. It reads the stream's first
// bytes at once, and closing the result leaves the stream open.
func Decode(encoding string, body io.Reader, maxWindow uint64) (io.ReadCloser, error) {
	switch encoding {
	case "gzip", "x-gzip":
		return gzip.NewReader(body)
	case "deflate":
		buffered := bufio.NewReader(body)
		if head, _ := buffered.Peek(2); len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			return zlib.NewReader(buffered)
		}
		return flate.NewReader(buffered), nil // some servers leave out the wrapper
	case "br":
		return io.NopCloser(brotli.NewReader(body)), nil
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errors.ErrUnsupported
}
