package chunk

import (
	"bytes"
	"hash/maphash"
)

const (
	minSweep = 4 << 20 // bytes that the memo holds before it forgets any
	patience = 64      // requests after which an unseen element is forgotten
)

// An element is one that some request has held.
type element struct {
	raw      []byte   // as sent, but for cache markers
	chunk    *Chunk   // the same, cleaned
	next     *element // what followed it last
	lastSeen int
	repeated bool
}

// A memo remembers the elements of the conversations that are still going on.
// Forgetting one is harmless: it is hashed again when it comes back.
type memo struct {
	seed     maphash.Seed
	elements map[uint64]*element
	request  int
	held     int
	sweepAt  int
}

func newMemo() memo {
	return memo{seed: maphash.MakeSeed(), elements: map[uint64]*element{}, sweepAt: minSweep}
}

func (m *memo) intern(raw []byte, clean func([]byte) []byte) *element {
	key := maphash.Bytes(m.seed, raw)
	if known := m.elements[key]; known != nil && bytes.Equal(known.raw, raw) {
		m.touch(known)
		return known
	}
	raw = bytes.Clone(raw)
	fresh := &element{raw: raw, chunk: Of(clean(raw)), lastSeen: m.request}
	m.elements[key] = fresh
	m.held += len(raw)
	return fresh
}

func (m *memo) touch(e *element) {
	e.lastSeen, e.repeated = m.request, true
}

func (m *memo) nextRequest() {
	m.request++
	if m.held < m.sweepAt {
		return
	}
	stale := func(e *element) bool {
		age := m.request - e.lastSeen
		return age > patience || age > 1 && !e.repeated
	}
	m.held = 0
	for key, e := range m.elements {
		if stale(e) {
			delete(m.elements, key)
			continue
		}
		m.held += len(e.raw)
		if e.next != nil && stale(e.next) {
			e.next = nil
		}
	}
	m.sweepAt = m.held + max(minSweep, m.held/2)
}
