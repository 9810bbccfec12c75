// Package secret keeps credentials out of what is stored.
//
// A [Set] learns values from the environment and from the places where HTTP
// carries them, and replaces each with a fixed marker wherever it then shows
// up. It knows values, not shapes: one that it never saw, or that a program
// has transformed, is not masked.
package secret

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// The markers that are stored in place of values.
const (
	CredentialMarker = "[playhead:credential]"
	TokenMarker      = "[playhead:token]"
)

const (
	// minLength keeps words such as "test" or "none" from being masked
	// everywhere because somebody used one as a key.
	minLength = 16
	// maxCookies bounds the work when a server sets a new cookie on each answer.
	maxCookies = 64
)

// A Set holds the values to mask. It is safe for concurrent use.
type Set struct {
	mu      sync.RWMutex
	values  []value // longest first, so that none hides part of a longer one
	cookies int
}

type value struct {
	text, marker []byte
	cookie       int // counts cookies from 1 as they are learnt; 0 for other values
}

// NewSet returns a set that knows the run's token, and the credentials among
// the NAME=value pairs of env.
func NewSet(token string, env []string) *Set {
	s := new(Set)
	s.add(token, TokenMarker, 0)
	for _, pair := range env {
		name, text, _ := strings.Cut(pair, "=")
		if isCredentialVariable(name, text) {
			s.Learn(text)
		} else if strings.Contains(text, "@") {
			if address, err := url.Parse(text); err == nil {
				s.LearnURL(address)
			}
		}
	}
	return s
}

func isCredentialVariable(name, text string) bool {
	if strings.HasPrefix(text, "/") && strings.Contains(text, ".") {
		return false // the path of a key file
	}
	words := strings.Split(strings.ToUpper(name), "_")
	switch words[len(words)-1] {
	case "KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PGPASSWORD", "PAT":
		return true
	}
	return name == "AWS_ACCESS_KEY_ID" || name == "AWS_BEARER_TOKEN_BEDROCK"
}

// Learn adds a credential, unless it is too short to be told from other text.
func (s *Set) Learn(credential string) {
	s.add(strings.TrimSpace(credential), CredentialMarker, 0)
}

func (s *Set) learnCookie(text string) {
	if len(text) < minLength || s.knows(text) {
		return
	}
	s.mu.Lock()
	s.cookies++
	newest := s.cookies
	s.values = slices.DeleteFunc(s.values, func(v value) bool { return v.cookie > 0 && v.cookie <= newest-maxCookies })
	s.mu.Unlock()
	s.add(text, CredentialMarker, newest)
}

func (s *Set) add(text, marker string, cookie int) {
	if len(text) < minLength || s.knows(text) || strings.Contains(marker, text) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spelling := range spellings(text) {
		s.values = append(s.values, value{[]byte(spelling), []byte(marker), cookie})
	}
	slices.SortStableFunc(s.values, func(a, b value) int { return len(b.text) - len(a.text) })
}

func (s *Set) knows(text string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.ContainsFunc(s.values, func(v value) bool { return string(v.text) == text })
}

// spellings returns text as it looks alone, in JSON and in a URL.
func spellings(text string) []string {
	all := []string{text, url.QueryEscape(text)}
	for _, escapeHTML := range []bool{false, true} {
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(escapeHTML)
		_ = encoder.Encode(text) // a string always encodes
		inner := quoted.String()[1 : quoted.Len()-len("\"\n")]
		all = append(all, inner, strings.ReplaceAll(inner, "/", `\/`))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// In reports whether b holds a known value.
func (s *Set) In(b []byte) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.ContainsFunc(s.values, func(v value) bool { return bytes.Contains(b, v.text) })
}

// Mask returns b with each known value replaced. It never changes b, and
// returns b itself if there is nothing to replace.
func (s *Set) Mask(b []byte) []byte {
	if len(b) < minLength {
		return b
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, v := range s.values {
		if bytes.Contains(b, v.text) {
			b = bytes.ReplaceAll(b, v.text, v.marker)
		}
	}
	return b
}

// MaskString is Mask for a string.
func (s *Set) MaskString(text string) string { return string(s.Mask([]byte(text))) }

// MaskAll returns a masked copy of texts.
func (s *Set) MaskAll(texts []string) []string {
	masked := make([]string, len(texts))
	for i, text := range texts {
		masked[i] = s.MaskString(text)
	}
	return masked
}

// MaskCommand is MaskAll for a command line, from which it first learns the
// values of flags and variables with names such as --api-key or GITHUB_TOKEN.
func (s *Set) MaskCommand(args []string) []string {
	for i, arg := range args {
		name, text, joined := strings.Cut(arg, "=")
		if !joined && strings.HasPrefix(name, "-") && i+1 < len(args) {
			text = args[i+1]
		}
		if !strings.ContainsAny(name+text, " \n") && isCredentialVariable(strings.ReplaceAll(name, "-", "_"), text) {
			s.Learn(text)
		}
	}
	return s.MaskAll(args)
}
