package smallfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

const byteOrderMark = "\ufeff"

// AsUTF8 undoes what editors on Windows do to a text file.
func AsUTF8(text []byte) []byte {
	if order := orderOf(text); order != nil {
		units := make([]uint16, len(text)/2)
		for i := range units {
			units[i] = order.Uint16(text[2*i:])
		}
		text = []byte(string(utf16.Decode(units)))
	}
	return bytes.TrimPrefix(text, []byte(byteOrderMark))
}

// EncodedLike returns UTF-8 text in the encoding of another, with its byte order mark.
func EncodedLike(original, text []byte) []byte {
	order := orderOf(original)
	if order == nil && !bytes.HasPrefix(original, []byte(byteOrderMark)) {
		return text
	}
	marked := byteOrderMark + string(text)
	if order == nil {
		return []byte(marked)
	}
	units := utf16.Encode([]rune(marked))
	encoded := make([]byte, 2*len(units))
	for i, unit := range units {
		order.PutUint16(encoded[2*i:], unit)
	}
	return encoded
}

// orderOf returns nil for a text that is not marked as UTF-16.
func orderOf(text []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(text, []byte{0xff, 0xfe}):
		return binary.LittleEndian
	case bytes.HasPrefix(text, []byte{0xfe, 0xff}):
		return binary.BigEndian
	}
	return nil
}
