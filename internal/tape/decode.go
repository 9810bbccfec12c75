package tape

import (
	"bytes"
	"errors"
	"io"
	"net/http"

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
	for _, encoding := range sidecar.Encodings(sent) {
		var err error
		if decoded, err = inflate(encoding, decoded); err != nil {
			return body
		}
	}
	stored.Del("Content-Encoding")
	return decoded
}

func inflate(encoding string, body []byte) ([]byte, error) {
	var decoded bytes.Buffer
	_, err := Inflate(&decoded, encoding, body, sidecar.MaxBody)
	return decoded.Bytes(), err
}

// ErrBomb means that a body holds more than [Inflate] was to take out of it.
var ErrBomb = errors.New("it unpacks to more than the limit")

// Inflate writes what a body holds under one content encoding, and returns its
// size. A body that is cut short gives what it has.
func Inflate(to io.Writer, encoding string, body []byte, limit int64) (int64, error) {
	reader, err := sidecar.Decode(encoding, bytes.NewReader(body), uint64(limit))
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	size, err := io.Copy(to, io.LimitReader(reader, limit+1))
	switch {
	case size > limit:
		return size, ErrBomb
	case errors.Is(err, io.ErrUnexpectedEOF):
		return size, nil
	}
	return size, err
}
