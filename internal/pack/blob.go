package pack

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/playhead/playhead/internal/chunk"
)

// A ref names a blob by its SHA-256, after the form that its content is in.
type ref string

// The forms. No blob holds CR LF in any of them, so that what git does to line
// ends can always be undone.
const (
	asIs    = ""
	folded  = "folded:"  // JSON on one line, with line breaks and tabs added for a reviewer
	escaped = "escaped:" // with %25 for each % and %0D for each CR
)

var crlf = []byte("\r\n")

// parse returns a ref's form, and its blob's name.
func (r ref) parse() (form, name string, err error) {
	at := strings.IndexByte(string(r), ':') + 1
	form, name = string(r[:at]), string(r[at:])
	if form != asIs && form != folded && form != escaped || !isSum(name) {
		return "", "", fmt.Errorf("%s does not name a blob by its SHA-256", quote(string(r)))
	}
	return form, name, nil
}

func isSum(name string) bool { return len(name) == 2*len(chunk.Sum{}) && isHex(name) }

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// encode returns the blob for some content. Only JSON of a call is worth folding.
func encode(content []byte, mayFold bool) (form string, blob []byte) {
	const largestFolded = 8 << 20
	start := bytes.TrimLeft(content, " ")
	switch {
	case bytes.Contains(content, crlf):
		return escaped, bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("%"), []byte("%25")), []byte("\r"), []byte("%0D"))
	case mayFold && len(start) > 0 && len(start) <= largestFolded && strings.IndexByte(`{["`, start[0]) >= 0 && !bytes.ContainsAny(content, "\n\r\t"):
		return folded, fold(content)
	}
	return asIs, content
}

// decode undoes encode, in the blob's own memory.
func decode(form string, blob []byte) []byte {
	if form == asIs {
		return blob
	}
	content := blob[:0]
	for i := 0; i < len(blob); i++ {
		switch c := blob[i]; {
		case form == folded && (c == '\n' || c == '\t'):
		case form == escaped && bytes.HasPrefix(blob[i:], []byte("%25")):
			content, i = append(content, '%'), i+2
		case form == escaped && bytes.HasPrefix(blob[i:], []byte("%0D")):
			content, i = append(content, '\r'), i+2
		default:
			content = append(content, c)
		}
	}
	return content
}

// fold gives each member of JSON a line, and each line of a string in it.
func fold(text []byte) []byte {
	const deepest = "\t\t\t\t\t\t\t\t"
	out := make([]byte, 0, len(text)+len(text)/4)
	depth, inString, afterBackslash := 0, false, false
	breakLine := func() { out = append(append(out, '\n'), deepest[:max(0, min(depth, len(deepest)))]...) }
	opens := func(i int) bool { return i >= 0 && (text[i] == '{' || text[i] == '[') }
	closes := func(i int) bool { return i < len(text) && (text[i] == '}' || text[i] == ']') }
	for i, c := range text {
		if !inString && closes(i) {
			if depth--; !opens(i - 1) {
				breakLine()
			}
		}
		out = append(out, c)
		switch {
		case afterBackslash:
			if afterBackslash = false; c == 'n' {
				breakLine()
			}
		case c == '"':
			inString = !inString
		case inString:
			afterBackslash = c == '\\'
		case opens(i):
			if depth++; !closes(i + 1) {
				breakLine()
			}
		case c == ',':
			breakLine()
		}
	}
	return append(out, '\n')
}

// withLF undoes a checkout with CRLF, in the blob's own memory.
func withLF(blob []byte) []byte {
	if !bytes.Contains(blob, crlf) {
		return blob
	}
	kept := blob[:0]
	for part := range bytes.SplitAfterSeq(blob, crlf) {
		if line, found := bytes.CutSuffix(part, crlf); found {
			kept = append(append(kept, line...), '\n')
		} else {
			kept = append(kept, part...)
		}
	}
	return kept
}
