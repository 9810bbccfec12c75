package chunk

import "bytes"

// The scanner finds where JSON values end, and checks no more than it needs
// for that. It can afford to: whatever it cuts is joined to the same bytes.

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func skipSpace(b []byte, at int) int {
	for at < len(b) && isSpace(b[at]) {
		at++
	}
	return at
}

// peek returns b[at], or 0 outside b.
func peek(b []byte, at int) byte {
	if at < 0 || at >= len(b) {
		return 0
	}
	return b[at]
}

// stringEnd returns the offset after the string that opens at b[at], or -1.
func stringEnd(b []byte, at int) int {
	for at++; ; at++ {
		quote := bytes.IndexByte(b[at:], '"')
		if quote < 0 {
			return -1
		}
		at += quote
		backslashes := 0
		for b[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at + 1
		}
	}
}

// valueEnd returns the offset after the value that starts at b[at], or -1.
func valueEnd(b []byte, at int) int {
	switch peek(b, at) {
	case '"':
		return stringEnd(b, at)
	case '{', '[':
		return containerEnd(b, at)
	}
	if length := bytes.IndexAny(b[at:], ",]} \n\r\t"); length > 0 {
		return at + length
	}
	return -1
}

func containerEnd(b []byte, at int) int {
	for depth := 0; at < len(b); at++ {
		switch b[at] {
		case '"':
			if at = stringEnd(b, at) - 1; at < 0 {
				return -1
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

const markerKey = `"cache_control"`

// nextMarker finds the first cache marker in b at or after from, with the
// comma that joins it to its neighbours.
func nextMarker(b []byte, from int) (start, end int, found bool) {
	const longestMarker = 128
	for {
		// The search is quickest when it starts with a rare byte.
		const rare = len(`"cache`)
		i := bytes.Index(b[from:], []byte(markerKey[rare:]))
		if i < 0 {
			return 0, 0, false
		}
		floor, key := from, from+i-rare
		if from = key + len(markerKey); key < floor || string(b[key:from]) != markerKey {
			continue
		}
		colon := skipSpace(b, from)
		if peek(b, colon) != ':' {
			continue
		}
		value := skipSpace(b, colon+1)
		end = valueEnd(b[:min(len(b), value+longestMarker)], value)
		if end < 0 || !bytes.Contains(b[value:end], []byte(`"ephemeral"`)) {
			continue
		}
		before := key - 1
		for isSpace(peek(b, before)) {
			before--
		}
		if before >= floor && b[before] == ',' {
			return before, end, true
		}
		if after := skipSpace(b, end); peek(b, after) == ',' {
			return key, skipSpace(b, after+1), true
		}
	}
}
