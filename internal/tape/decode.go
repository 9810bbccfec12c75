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
	var reader io.Reader
	var err error
	switch encoding {
	case "identity":
		return body, nil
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
		if decoder, err = zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(sidecar.MaxBody)); err == nil {
			defer decoder.Close()
		}
		reader = decoder
	default:
		err = errors.ErrUnsupported
	}
	if err != nil {
		return nil, err
	}
	decoded, err := io.ReadAll(io.LimitReader(reader, sidecar.MaxBody+1))
	switch {
	case len(decoded) > sidecar.MaxBody:
		return nil, sidecar.ErrTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		return decoded, nil
	}
	return decoded, err
}
