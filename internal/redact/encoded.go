package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// shortestEncoded is in characters, and holds 9 bytes of base64.
const shortestEncoded = 12

func isBase64(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '/' && c <= '9' || c == '+' || c == '-' || c == '_'
}

func base64End(text string, at int) int {
	for at < len(text) && isBase64(text[at]) {
		at++
	}
	return at
}

// inEncoded finds values inside base64 and hexadecimal. Such a hit is all of the
// encoded text, which is encoded anew.
func (r *Redactor) inEncoded(text string, at place) (hits []hit) {
	if at.layers >= mostLayers {
		return nil
	}
	for start := 0; start+shortestEncoded <= len(text); {
		end := base64End(text, start)
		if end-start >= shortestEncoded {
			end = wrappedEnd(text, start, end)
			hits = append(hits, moved(r.inRun(text[start:end], at), start)...)
		}
		start = end + 1
	}
	return hits
}

// wrappedEnd follows a run over the line breaks that base64(1), MIME and PEM put
// in, and takes in its padding.
func wrappedEnd(text string, start, end int) int {
	for width := end - start; width == 76 || width == 64 || width == 60; {
		next := len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n"))
		if width = base64End(text, next) - next; width > 0 {
			end = next + width
		}
	}
	for padding := 0; padding < 2 && end < len(text) && text[end] == '='; padding++ {
		end++
	}
	return end
}

// inRun looks into one run of base64's characters. The encoded part may begin
// anywhere in it, as in a URL's path, so each of four alignments is tried.
func (r *Redactor) inRun(run string, at place) []hit {
	at.layers++
	if strings.TrimLeft(run, "0123456789abcdefABCDEF\r\n") == "" {
		if data, err := hex.DecodeString(strings.Join(strings.Fields(run), "")); err == nil {
			return r.inDecoded(run, data, at, hex.EncodeToString)
		}
	}
	for skip := range 4 {
		if hits := r.inDecoded(run[skip:], decodeBase64(run[skip:]), at, r.encoderLike(run[skip:])); hits != nil {
			return moved(hits, skip)
		}
	}
	return nil
}

// inMedia looks into base64 that is a text or an archive, and notes any other as unread.
func (r *Redactor) inMedia(encoded string, at place) []hit {
	data := decodeBase64(encoded)
	if containerOf(data) == nil && !utf8.Valid(data) {
		if at.protocol {
			r.tally.unread(data)
		}
		return nil
	}
	at.layers++
	return r.inDecoded(encoded, data, at, r.encoderLike(encoded))
}

func (r *Redactor) inDecoded(encoded string, data []byte, at place, encode func([]byte) string) []hit {
	at.protocol = false
	whole := hit{parts: []span{{0, len(encoded)}}, value: encoded, kind: secretValue}
	var hits []hit
	if containerOf(data) != nil {
		masked := r.data(data, at)
		if bytes.Equal(masked, data) {
			return nil
		}
		whole.pattern, whole.recode = &pattern{}, func() string { return encode(masked) }
		return []hit{whole}
	}
	for _, stretch := range textStretches(data) {
		hits = append(hits, moved(r.inValue(string(data[stretch.start:stretch.end]), at), stretch.start)...)
	}
	if hits = settle(hits); len(hits) == 0 {
		return nil
	}
	whole.pattern, whole.warns = hits[0].pattern, hits[0].warns
	whole.recode = func() string {
		if edits := r.edits(hits); len(edits) > 0 {
			return encode([]byte(splice(string(data), edits)))
		}
		return ""
	}
	return []hit{whole}
}

// textStretches returns the parts of data that chance does not explain.
func textStretches(data []byte) (stretches []span) {
	shortest := min(16, len(data))
	start := 0
	for at := 0; at <= len(data); {
		c, size := utf8.DecodeRune(data[at:])
		if c == utf8.RuneError || c < ' ' && !strings.ContainsRune("\t\r\n\x1b", c) {
			if at-start >= shortest && at > start {
				stretches = append(stretches, span{start, at})
			}
			start = at + 1
		}
		at += max(size, 1)
	}
	return stretches
}

// decodeBase64 takes either alphabet, with or without padding.
func decodeBase64(text string) []byte {
	standard := make([]byte, 0, len(text))
	for i := range len(text) {
		switch c := text[i]; {
		case c == '-':
			standard = append(standard, '+')
		case c == '_':
			standard = append(standard, '/')
		case isBase64(c):
			standard = append(standard, c)
		}
	}
	if len(standard)%4 == 1 {
		standard = standard[:len(standard)-1]
	}
	data, _ := base64.RawStdEncoding.AppendDecode(nil, standard) // all that is left can be decoded
	return data
}

// encoderLike keeps a text's alphabet and padding. It does not wrap lines, whose
// breaks might need escapes.
func (r *Redactor) encoderLike(encoded string) func([]byte) string {
	encoding := base64.StdEncoding
	switch {
	case r.names.blind:
	case strings.ContainsAny(encoded, "-_") && strings.HasSuffix(encoded, "="):
		encoding = base64.URLEncoding
	case strings.ContainsAny(encoded, "-_") || len(encoded)%4 != 0 && !strings.ContainsAny(encoded, "=\n+/"):
		encoding = base64.RawURLEncoding
	}
	return encoding.EncodeToString
}
