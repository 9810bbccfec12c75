package snapshot

import (
	"encoding/binary"
	"hash/crc32"
)

// The cache is a camera's last tree with its stamps, after a checksum and this
// number. One that cannot be read costs only time.
const cacheFormat = 1

func encodeCache(tree *Entry) []byte {
	data := appendCached([]byte{0, 0, 0, 0, cacheFormat}, tree)
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[4:]))
	return data
}

func appendCached(to []byte, e *Entry) []byte {
	var excluded uint64
	if e.excluded {
		excluded = 1
	}
	to = appendEntry(to, e)
	s := e.stamp
	for _, n := range [...]uint64{
		s.device, s.number, uint64(s.size), uint64(s.modified), uint64(s.changed), excluded, e.rules, uint64(len(e.entries)),
	} {
		to = binary.AppendUvarint(to, n)
	}
	for _, inner := range e.entries {
		to = appendCached(to, inner)
	}
	return to
}

func parseCache(data []byte) *Entry {
	if len(data) < 5 || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[4:]) || data[4] != cacheFormat {
		return nil
	}
	r := reader{rest: string(data[5:])}
	if tree := r.cached(0); !r.failed {
		return tree
	}
	return nil
}

func (r *reader) cached(depth int) *Entry {
	e := r.entry()
	e.stamp = stamp{identity{inode{r.number(), r.number()}, int64(r.number()), int64(r.number())}, int64(r.number())}
	e.excluded, e.rules = r.number() == 1, r.number()
	count := r.number()
	r.failed = r.failed || depth > maxDepth+3 || depth > 0 && !isName(e.Name)
	if e.Kind == Folder {
		e.entries = make([]*Entry, 0, min(count, uint64(len(r.rest))))
	}
	for ; count > 0 && !r.failed; count-- {
		e.entries = append(e.entries, r.cached(depth+1))
	}
	return e
}
