package importer

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/tape"
)

// What can be wrong with a body. Each text follows the words "its answer".
var (
	errNotBase64 = errors.New("is marked as base64, and is not")
	errNotHex    = errors.New("is meant to be hex, and is not")
	errMangled   = errors.New("is binary, and was spoilt by being saved as text")
	errNotUTF8   = errors.New("is not UTF-8: the file may have been saved in another encoding")
	errDamaged   = errors.New("is neither text nor a compressed body that can be unpacked")
)

func fromBase64(text string) ([]byte, error) {
	body, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.ReplaceAll(text, " ", ""), "=\r\n"))
	if err != nil {
		return nil, errNotBase64
	}
	return body, nil
}

func fromHex(text string) ([]byte, error) {
	body, err := hex.DecodeString(text)
	if err != nil {
		return nil, errNotHex
	}
	return body, nil
}

// fromText also takes back the bytes of a binary body that a recorder has written
// as Latin-1. One that wrote it as UTF-8 has lost some.
func fromText(text string) ([]byte, error) {
	switch {
	case !utf8.ValidString(text):
		return nil, errNotUTF8
	case !strings.HasPrefix(text, "\x00") && !strings.HasPrefix(text, "\x1f"): // neither AWS's frames nor gzip
		return []byte(text), nil
	}
	if body, is := asLatin1(text); is {
		return body, nil
	}
	return nil, errMangled
}

func asLatin1(text string) (original []byte, is bool) {
	for _, r := range text {
		if r > 0xff {
			return nil, false
		}
		original = append(original, byte(r))
	}
	return original, true
}

// fromJSON returns a string's text, and any other value as the JSON that a recorder has parsed.
func fromJSON(value gjson.Result) ([]byte, error) {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return fromText(value.Str)
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, []byte(value.Raw)) // the document is valid
	return fromText(compact.String())
}

// joined decodes a string, or each string of an array.
func joined(chunks gjson.Result, decode func(string) ([]byte, error)) (body []byte, err error) {
	for chunk := range chunks.Values() {
		piece, err := decode(chunk.String())
		if err != nil {
			return nil, err
		}
		body = append(body, piece...)
	}
	return body, nil
}

// unpack returns a message's body without its content encoding, and how many bytes
// came out of compression. Recorders leave Content-Encoding on what they have
// decoded, and take it off what they have not, so a conversation's bytes decide.
func (m message) unpack(conversation bool) (body []byte, inflated int64, err error) {
	body, err = m.body()
	declared := strings.ToLower(strings.TrimSpace(headerValue(m.header, "Content-Encoding")))
	if err != nil || !conversation && declared == "" {
		return body, 0, err
	}
	const mostLayers = 2
	for layer := 0; layer < mostLayers && !isReadable(body); layer++ {
		encoding := magicEncoding(body)
		if encoding == "" && declared == "deflate" {
			encoding = declared
		}
		encoding = cmp.Or(encoding, "br") // it has no mark
		// The first pass keeps nothing, so that a bomb costs no memory.
		size, err := tape.Inflate(io.Discard, encoding, body, maxInflated)
		if inflated += size; errors.Is(err, tape.ErrBomb) {
			return nil, inflated, err
		} else if err != nil || size == 0 {
			break
		}
		plain := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, _ = tape.Inflate(plain, encoding, body, maxInflated) // as it did just now
		if body = plain.Bytes(); !conversation {
			break
		}
	}
	if conversation && !isReadable(body) {
		return nil, inflated, errDamaged
	}
	return body, inflated, nil
}

func magicEncoding(body []byte) string {
	switch {
	case bytes.HasPrefix(body, []byte("\x1f\x8b")):
		return "gzip"
	case bytes.HasPrefix(body, []byte("\x28\xb5\x2f\xfd")):
		return "zstd"
	case len(body) > 1 && body[0] == 0x78 && (0x7800+int(body[1]))%31 == 0:
		return "deflate"
	}
	return ""
}

// isReadable reports whether a body begins as text does, or as AWS's event stream.
func isReadable(body []byte) bool {
	const enough = 512
	if len(body) > 12 && body[0] == 0 && body[4] == 0 && body[5] == 0 { // a frame's length, and its headers'
		return true
	}
	for at := 0; at < min(len(body), enough) && utf8.FullRune(body[at:]); {
		r, size := utf8.DecodeRune(body[at:])
		if r == utf8.RuneError && size == 1 || r < ' ' && r != '\t' && r != '\r' && r != '\n' {
			return false
		}
		at += size
	}
	return true
}
