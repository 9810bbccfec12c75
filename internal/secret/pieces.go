package secret

import (
	"bytes"
	"strings"
)

// A Stream masks bytes that come in pieces, such as a terminal's output, where
// a value can begin in one piece and end in the next.
type Stream struct {
	set  *Set
	held []byte
}

// Stream starts masking one stream.
func (s *Set) Stream() *Stream { return &Stream{set: s} }

// Next takes the next piece, and returns what can now be stored. It holds
// back a tail that could be the start of a value. The result may share memory
// with piece.
func (st *Stream) Next(piece []byte) []byte {
	if len(st.held) > 0 {
		piece = append(st.held, piece...)
	}
	cut := st.set.safeCut(piece)
	st.held = bytes.Clone(piece[cut:])
	return st.set.Mask(piece[:cut])
}

// Held returns how many bytes are held back.
func (st *Stream) Held() int { return len(st.held) }

// Rest returns what was held back, once the stream has ended.
func (st *Stream) Rest() []byte {
	rest := st.held
	st.held = nil
	return st.set.Mask(rest)
}

// safeCut returns the last offset in b that no value spans, whatever follows b.
func (s *Set) safeCut(b []byte) int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	cut := len(b)
	for moved := true; moved; {
		moved = false
		for _, v := range s.values {
			for start := max(0, cut-len(v.text)+1); start < cut; start++ {
				if b[start] == v.text[0] && bytes.HasPrefix(v.text, b[start:min(len(b), start+len(v.text))]) {
					cut, moved = start, true
				}
			}
		}
	}
	return cut
}

// MaskPieces masks the values in the text that pieces make when joined. It
// returns as many pieces, or nil if there is nothing to mask.
func (s *Set) MaskPieces(pieces []string) []string {
	if !s.In([]byte(strings.Join(pieces, ""))) {
		return nil
	}
	stream := s.Stream()
	masked := make([]string, len(pieces))
	for i, piece := range pieces {
		masked[i] = string(stream.Next([]byte(piece)))
	}
	masked[len(masked)-1] += string(stream.Rest())
	return masked
}
