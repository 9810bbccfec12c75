package secret

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// pieceLength is the shortest part of a key that a screen knows by itself.
	pieceLength = 8
	// leastHeld is the shortest start of a value that a screen waits on. With
	// less, a prompt or the echo of a key press would hang.
	leastHeld = 4
)

// A Screen hides values in output that a person or an agent is reading. Unlike
// a [Stream] it also knows their parts, and never waits on a byte or two: of a
// value that is written byte by byte, the first three get through.
//
// Its zero value hides nothing, and it is safe for concurrent use.
type Screen struct {
	mu      sync.Mutex
	needles []needle
}

// A needle is a value, or a part of one.
type needle struct {
	text  []byte
	whole bool
	until time.Time // zero for ever
}

// Hide adds a value, until a time unless that is zero.
func (s *Screen) Hide(value string, until time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	for _, spelling := range spellings(value) {
		s.needles = append(s.needles, needle{[]byte(spelling), true, until})
	}
	for _, key := range keysIn(value) {
		s.needles = append(s.needles, needle{[]byte(key), true, until})
		for i := 0; i+pieceLength <= len(key); i++ {
			s.needles = append(s.needles, needle{[]byte(key[i : i+pieceLength]), false, until})
		}
	}
}

// keysIn returns the parts of a value that mean nothing elsewhere. The
// "localhost" of a database's URL is none of them.
func keysIn(value string) []string {
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		if password, _ := address.User.Password(); len(password) >= shortestKnown {
			return []string{password}
		}
		return nil
	}
	words := strings.Fields(value)
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < len(value) && len(word) < MinLength })
}

func (s *Screen) current() []needle {
	s.mu.Lock()
	defer s.mu.Unlock()
	isOver := func(n needle) bool { return !n.until.IsZero() && time.Now().After(n.until) }
	if slices.ContainsFunc(s.needles, isOver) {
		s.needles = slices.DeleteFunc(slices.Clone(s.needles), isOver)
	}
	return s.needles
}

// A Filter puts one stream through a [Screen].
type Filter struct {
	screen *Screen
	tail   []byte // the end of what came, in which a needle may have begun
	passed int    // how much of the tail has been dealt with
	hiding bool   // the last byte that was dealt with was hidden
}

// Filter starts on one stream.
func (s *Screen) Filter() *Filter { return &Filter{screen: s} }

// Next takes the next piece, and returns what can now be shown.
func (f *Filter) Next(piece []byte) []byte { return f.next(piece, false) }

// Rest returns what was held back, once the stream has ended.
func (f *Filter) Rest() []byte { return f.next(nil, true) }

func (f *Filter) next(piece []byte, last bool) (shown []byte) {
	needles := f.screen.current()
	if len(needles) == 0 && len(f.tail) == 0 {
		return piece
	}
	text := slices.Concat(f.tail, piece)
	hidden, keep, end := make([]bool, len(text)), len(text), len(text)
	for _, n := range needles {
		n.mark(text, hidden)
		begun := n.begunAt(text)
		if keep = min(keep, begun); n.whole && !last && len(text)-begun >= leastHeld {
			end = min(end, max(begun, f.passed))
		}
	}
	for i := f.passed; i < end; i++ {
		if !hidden[i] {
			shown = append(shown, text[i])
		} else if !f.hiding {
			shown = append(shown, CredentialMarker...)
		}
		f.hiding = hidden[i]
	}
	// What is held may be the end of a needle that began before it.
	for keep = min(keep, end); end < len(text) && keep > 0 && hidden[keep-1]; {
		keep--
	}
	f.tail, f.passed = bytes.Clone(text[keep:]), end-keep
	return shown
}

// mark sets the bytes of text that the needle covers.
func (n needle) mark(text []byte, hidden []bool) {
	for from := 0; ; from++ {
		i := bytes.Index(text[from:], n.text)
		if i < 0 {
			return
		}
		from += i
		for j := range n.text {
			hidden[from+j] = true
		}
	}
}

// begunAt returns where the longest unfinished start of the needle is at the
// end of text, or the length of text.
func (n needle) begunAt(text []byte) int {
	for start := max(0, len(text)-len(n.text)+1); start < len(text); start++ {
		if text[start] == n.text[0] && bytes.HasPrefix(n.text, text[start:]) {
			return start
		}
	}
	return len(text)
}
