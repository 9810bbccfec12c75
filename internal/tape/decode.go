package tape

import (
	"bytes"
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

	"github.com/playhead/playhead/internal/sidecar"
)

// decode removes a body's content encoding, and makes the header that will be
// stored agree. A body that is cut short gives what it has. One that cannot be
// decoded stays as it is, with its Content-Encoding.
func decode(body []byte, sent, stored http.Header) []byte {
	if len(body) > 0 {
		stored.Del("Content-Length") // masking changes it too
	}
	decoded := body
	encodings := strings.FieldsFunc(strings.Join(sent["Content-Encoding"], ","), func(r rune) bool { return r == ',' || r == ' ' })
	for _, encoding := range slices.Backward(encodings) {
		var err error
		if decoded, err = inflate(strings.ToLower(encoding), decoded); err != nil {
			return body
		}
	}
	stored.Del("Content-Encoding")
	return decoded
}

func inflate(encoding string, body []byte) ([]byte, error) {
	if encoding == "identity" {
		return body, nil
	}
	var decoded bytes.Buffer
	_, err := Inflate(&decoded, encoding, body, sidecar.MaxBody)
	return decoded.Bytes(), err
}

// ErrBomb means that a body holds more than [Inflate] was to take out of it.
var ErrBomb = errors.New("it unpacks to more than the limit")

// Inflate writes what a body holds under one content encoding, and returns its
// size. A body that is cut short gives what it has.
func Inflate(to io.Writer, encoding string, body []byte, limit int64) (int64, error) {
	var reader io.Reader
	var err error
	switch encoding {
	case "gzip", "x-gzip":
		reader, err = gzip.NewReader(bytes.NewReader(body))
	case "deflate":
		if reader, err = zlib.NewReader(bytes.NewReader(body)); err != nil {
			reader, err = flate.NewReader(bytes.NewReader(body)), nil // some servers leave out the wrapper
		}
	case "br":
		reader = brotli.NewReader(bytes.NewReader(body))
	case "zstd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(limit))); err == nil {
			defer decoder.Close()
		}
		reader = decoder
	default:
		err = errors.ErrUnsupported
	}
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(to, io.LimitReader(reader, limit+1))
	switch {
	case size > limit:
		return size, ErrBomb
	case errors.Is(err, io.ErrUnexpectedEOF):
		return size, nil
	}
	return size, err
}
