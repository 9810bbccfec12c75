package store

// A manifest names the chunks that make up one call's bytes.
type manifest struct {
	requestHeader, outline   int64
	responseHeader, response int64
	lists                    []listRef
}

// groupSize is the number of a list's items that are named by one group chunk.
// Later requests repeat the same groups, so a manifest stays small however long
// the history grows.
const groupSize = 64

// A listRef is a chunk.List with ids in place of chunks.
type listRef struct {
	field  string
	at     int64
	bare   bool
	groups []int64 // each names groupSize items
	items  []int64 // those after the last group
	cuts   []cutRef
}

type cutRef struct{ item, at, text int64 }

func (m manifest) encode() []byte {
	b := appendIDs(nil, []int64{m.requestHeader, m.outline, m.responseHeader, m.response})
	b = appendNumber(b, len(m.lists))
	for _, list := range m.lists {
		place := list.at << 1
		if list.bare {
			place |= 1
		}
		b = appendNumber(appendBytes(b, []byte(list.field)), place)
		b = appendIDs(appendIDs(b, list.groups), list.items)
		b = appendNumber(b, len(list.cuts))
		for _, cut := range list.cuts {
			b = appendNumber(appendNumber(appendNumber(b, cut.item), cut.at), cut.text)
		}
	}
	return withCheck(b)
}

func decodeManifest(b []byte) (manifest, error) {
	c := readChecked(b)
	ids := c.ids()
	if len(ids) != 4 {
		return manifest{}, errDamaged
	}
	m := manifest{ids[0], ids[1], ids[2], ids[3], make([]listRef, c.count())}
	for i := range m.lists {
		list := &m.lists[i]
		list.field = string(c.bytes())
		place := c.number()
		list.at, list.bare = place>>1, place&1 == 1
		list.groups = c.ids()
		list.items = c.ids()
		for range c.count() {
			list.cuts = append(list.cuts, cutRef{c.number(), c.number(), c.number()})
		}
	}
	return m, c.err
}

// chunks returns the ids that the manifest names directly.
func (m manifest) chunks() []int64 {
	ids := []int64{m.requestHeader, m.outline, m.responseHeader, m.response}
	for _, list := range m.lists {
		ids = append(append(ids, list.groups...), list.items...)
		for _, cut := range list.cuts {
			ids = append(ids, cut.text)
		}
	}
	return ids
}
