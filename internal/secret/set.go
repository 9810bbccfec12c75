// Package secret keeps credentials out of what is stored.
//
// A [Set] learns values from the environment and from the places where HTTP
// carries them, and replaces each with a fixed marker wherever it then shows
// up. It knows values, not shapes: one that it never saw, or that a program
// has transformed, is not masked.
package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// The markers that are stored in place of values.
const (
	CredentialMarker = "[playhead:credential]"
	TokenMarker      = "[playhead:token]"
)

const (
	// MinLength keeps words such as "test" or "none" from being masked
	// everywhere because somebody used one as a key.
	MinLength = 16
	// shortestKnown is the limit for a value that is known to be a secret. Less
	// would turn up by chance, and masking it would damage downloads.
	shortestKnown = 6
	// maxCookies bounds the work when a server sets a new cookie on each answer.
	maxCookies = 64
)

// A Set holds the values to mask. Its zero value has none, and it is safe for concurrent use.
type Set struct {
	mu       sync.RWMutex
	declared map[string]bool // the environment's credentials
	values   []value         // longest first, so that none hides part of a longer one
	cookies  int
}

type value struct {
	text, marker []byte
	cookie       int // counts cookies from 1 as they are learnt; 0 for other values
}

// NewSet returns a set that knows the run's token, and the credentials among
// the NAME=value pairs of env.
func NewSet(token string, env []string) *Set {
	s := &Set{}
	s.add(token, TokenMarker, 0)
	for _, pair := range env {
		name, text, _ := strings.Cut(pair, "=")
		if isCredentialVariable(name, text) {
			s.Declare(text)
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
	case "HEADERS":
		return words[0] == "OTEL"
	}
	return name == "AWS_ACCESS_KEY_ID" || name == "AWS_BEARER_TOKEN_BEDROCK"
}

// learn adds a credential, unless it is too short to be told from other text.
func (s *Set) learn(credential string) {
	s.add(strings.TrimSpace(credential), CredentialMarker, 0)
}

// Declare is learn for a credential that a replay will have another of.
func (s *Set) Declare(credential string) {
	s.learn(credential)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.declared == nil {
		s.declared = map[string]bool{}
	}
	s.declared[credential] = true
}

func (s *Set) isDeclared(text string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.declared[text]
}

// Replace adds a value that is known to be a secret, with a marker of its own.
// It is also found inside base64.
func (s *Set) Replace(text, marker string) {
	if len(text) < shortestKnown || s.knows(text) {
		return
	}
	s.insert(append(spellings(text), inBase64(text)...), marker, 0)
}

func (s *Set) learnCookie(text string) {
	if len(text) < MinLength || s.knows(text) {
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
	if len(text) < MinLength || s.knows(text) || strings.Contains(marker, text) {
		return
	}
	s.insert(spellings(text), marker, cookie)
}

func (s *Set) insert(texts []string, marker string, cookie int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spelling := range texts {
		s.values = append(s.values, value{[]byte(spelling), []byte(marker), cookie})
	}
	slices.SortStableFunc(s.values, func(a, b value) int { return len(b.text) - len(a.text) })
}

func (s *Set) knows(text string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.ContainsFunc(s.values, func(v value) bool { return string(v.text) == text })
}

// spellings returns text as it looks alone, in a URL, on a terminal and in JSON.
func spellings(text string) []string {
	all := []string{text, url.QueryEscape(text), url.PathEscape(text), strings.ReplaceAll(text, "\n", "\r\n")}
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

// inBase64 returns the characters that text alone decides in base64, at each of
// the three places where it can start in a group.
func inBase64(text string) (all []string) {
	for before := range 3 {
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString(append(make([]byte, before), text...))
			if own := encoded[(8*before+5)/6 : 8*(before+len(text))/6]; !slices.Contains(all, own) {
				all = append(all, own)
			}
		}
	}
	return all
}

// Len returns how many spellings of values each Mask looks for.
func (s *Set) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.values)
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
	if len(b) < shortestKnown {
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

// MaskCommand is MaskAll for a command line. It first learns what looks like a
// credential there, also inside a script: the value of --api-key, GITHUB_TOKEN=,
// ?key= or a header.
func (s *Set) MaskCommand(args []string) []string {
	words := strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`"';&?`, r)
	})
	for i, word := range words {
		name, text, joined := strings.Cut(word, "=")
		if !joined && (strings.HasPrefix(name, "-") || strings.HasSuffix(name, ":")) && i+1 < len(words) {
			text = words[i+1]
		}
		isScheme := i > 0 && strings.EqualFold(words[i-1], "bearer")
		switch name = strings.ReplaceAll(strings.TrimSuffix(name, ":"), "-", "_"); {
		case strings.HasPrefix(text, "$") || strings.HasPrefix(word, "$"): // a shell will fill it in
		case isScheme && i > 1 && strings.HasSuffix(words[i-2], ":"):
			s.learn(word)
		case isCredentialVariable(name, text):
			s.learn(text)
		}
	}
	return s.MaskAll(args)
}
