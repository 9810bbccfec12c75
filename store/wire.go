package store

import (
	"encoding/binary"
	"hash/crc32"
)

// withCheck ends a value with its CRC. No hash covers a list of ids, and one
// with a wrong bit would name other chunks, which are whole.
func withCheck(value []byte) []byte {
	return binary.LittleEndian.AppendUint32(value, crc32.ChecksumIEEE(value))
}

// readChecked returns a cursor on what withCheck was given, or one that has failed.
func readChecked(value []byte) cursor {
	end := len(value) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(value[end:]) != crc32.ChecksumIEEE(value[:end]) {
		return cursor{err: errDamaged}
	}
	return cursor{rest: value[:end]}
}

// appendIDs writes chunk ids as a count and their differences, which are small
// because a conversation's chunks are stored in the order of its turns.
func appendIDs(to []byte, ids []int64) []byte {
	to = appendNumber(to, len(ids))
	var previous int64
	for _, id := range ids {
		to = binary.AppendVarint(to, id-previous)
		previous = id
	}
	return to
}

func appendNumber[N int | int64](to []byte, n N) []byte {
	return binary.AppendUvarint(to, uint64(n))
}

func appendBytes(to, b []byte) []byte { return append(appendNumber(to, len(b)), b...) }

// A cursor reads what the append functions wrote. After its first failure it
// returns zeros, so that callers check err once.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) advance(size int) bool {
	if size <= 0 {
		c.rest, c.err = nil, errDamaged
		return false
	}
	c.rest = c.rest[size:]
	return true
}

func (c *cursor) number() int64 {
	n, size := binary.Uvarint(c.rest)
	if n >= 1<<62 {
		size = 0
	}
	if !c.advance(size) {
		return 0
	}
	return int64(n)
}

// count reads the number of things that follow, each at least a byte long.
func (c *cursor) count() int {
	n := c.number()
	if n > int64(len(c.rest)) {
		c.advance(0)
		return 0
	}
	return int(n)
}

func (c *cursor) bytes() []byte {
	size := c.count()
	b := c.rest[:size:size]
	c.rest = c.rest[size:]
	return b
}

func (c *cursor) ids() []int64 {
	ids := make([]int64, c.count())
	var previous int64
	for i := range ids {
		step, size := binary.Varint(c.rest)
		if !c.advance(size) {
			return nil
		}
		previous += step
		ids[i] = previous
	}
	return ids
}
