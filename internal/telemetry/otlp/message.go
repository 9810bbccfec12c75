package otlp

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
)

// A message is one of the protocol's, from which both of its encodings are made.
// They are written out here because the generated code would cost every
// playhead command its start-up time.
type message []field

// A field's value is a string, an id as []byte, an int64, an enum, a float64, a
// bool, a time.Time, a message or a []message.
type field struct {
	number int
	name   string
	value  any
}

type enum uint64

// The wire types of Protocol Buffers.
const (
	varint = iota
	fixed64
	delimited
)

func (m message) protobuf() (out []byte) {
	for _, f := range m {
		tag := func(wireType int) []byte { return binary.AppendUvarint(out, uint64(f.number<<3|wireType)) }
		bytes := func(data []byte) []byte {
			return append(binary.AppendUvarint(tag(delimited), uint64(len(data))), data...)
		}
		switch v := f.value.(type) {
		case string:
			out = bytes([]byte(strings.ToValidUTF8(v, "\uFFFD"))) // a receiver may refuse the whole request for one bad byte
		case []byte:
			out = bytes(v)
		case int64:
			out = binary.AppendUvarint(tag(varint), uint64(v))
		case enum:
			out = binary.AppendUvarint(tag(varint), uint64(v))
		case bool:
			if out = append(tag(varint), 0); v {
				out[len(out)-1] = 1
			}
		case float64:
			out = binary.LittleEndian.AppendUint64(tag(fixed64), math.Float64bits(v))
		case time.Time:
			out = binary.LittleEndian.AppendUint64(tag(fixed64), uint64(v.UnixNano()))
		case message:
			out = bytes(v.protobuf())
		case []message:
			for _, element := range v {
				out = bytes(element.protobuf())
			}
		}
	}
	return out
}

// object returns the message as OTLP's JSON has it: ids in hexadecimal, and
// 64-bit numbers as strings.
func (m message) object() map[string]any {
	object := make(map[string]any, len(m))
	for _, f := range m {
		switch v := f.value.(type) {
		case []byte:
			object[f.name] = hex.EncodeToString(v)
		case int64:
			object[f.name] = strconv.FormatInt(v, 10)
		case time.Time:
			object[f.name] = strconv.FormatUint(uint64(v.UnixNano()), 10)
		case message:
			object[f.name] = v.object()
		case []message:
			elements := make([]any, len(v))
			for i, element := range v {
				elements[i] = element.object()
			}
			object[f.name] = elements
		default:
			object[f.name] = v
		}
	}
	return object
}

// find returns one field of an encoded message, as a number or as bytes. It
// gives up at a fixed-size field, which no answer has.
func find(encoded []byte, number uint64) (value uint64, data []byte) {
	for {
		tag, tagSize := binary.Uvarint(encoded)
		if tagSize <= 0 {
			return 0, nil
		}
		value, size := binary.Uvarint(encoded[tagSize:])
		if size <= 0 {
			return 0, nil
		}
		encoded, data = encoded[tagSize+size:], nil
		if tag&7 == delimited && value <= uint64(len(encoded)) {
			data, encoded, value = encoded[:value], encoded[value:], 0
		} else if tag&7 != varint {
			return 0, nil
		}
		if tag>>3 == number {
			return value, data
		}
	}
}
