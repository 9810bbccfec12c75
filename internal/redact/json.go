package redact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A place says where a text is. The zero value is outside any JSON.
type place struct {
	path []string
	// protocol is set in a provider's own fields, as opposed to the JSON of tools.
	protocol bool
	layers   int
}

func (at place) takes(p *pattern) bool { return p.scope.covers(at.path) }

// A token is a string, without its quotes, or a number.
type token struct {
	span
	isNumber, isKey bool
	key             span // of the member that it is the value of; empty in an array
	place           place
}

// inJSON finds values in the strings and numbers of a text, so that no edit can
// break it. It reports false if the text is no JSON. Strings for which skip is
// true are left to the caller.
func (r *Redactor) inJSON(text string, at place, skip func(token) bool) (hits []hit, ok bool) {
	if !scanJSON(text, at, nil) {
		return nil, false
	}
	scanJSON(text, at, func(t token) {
		if skip == nil || !skip(t) {
			hits = append(hits, r.inToken(text, t)...)
		}
	})
	return settle(hits), true
}

func (r *Redactor) inToken(text string, t token) []hit {
	raw, key := t.of(text), t.key.of(text)
	switch {
	case t.place.protocol && (t.isNumber || t.isKey && isFieldName(raw) || isOpaque(key, raw)):
		return nil
	case t.isNumber:
		hits := settle(append(r.inPlain(raw, t.place), r.inMember(text, t)...))
		if len(hits) == 0 || hits[0].warns {
			return nil
		}
		whole := hits[0]
		whole.parts, whole.kind, whole.value = []span{t.span}, numberValue, raw
		return []hit{whole}
	}
	value := readJSON(raw)
	var hits []hit
	if start, is := mediaStart(key, value.text); is {
		hits = moved(r.inMedia(value.text[start:], t.place), start)
	} else {
		hits = r.inValue(value.text, t.place)
	}
	hits = value.back(hits)
	if len(value.escapes) == 0 && !t.place.protocol {
		hits = append(hits, r.inMember(text, t)...)
	}
	return moved(hits, t.start)
}

// inMember finds what a pattern knows by its key, as in "password": "…". Only
// the value is masked, whatever else the pattern took in.
func (r *Redactor) inMember(text string, t token) (hits []hit) {
	const longest = 2 << 10
	if t.key.size() == 0 || t.size() > longest {
		return nil
	}
	start := t.key.start - len(`"`)
	s := &subject{text: text[start:min(len(text), t.end+len(`"`))]}
	value := span{t.start - start, t.end - start}
	for _, p := range r.patterns {
		if p.inWord > 0 || !t.place.takes(p) {
			continue
		}
		p.find(s, func(at span, from int) {
			at = span{max(at.start, value.start), min(at.end, value.end)}
			if from < t.key.end-start && at.size() > 0 {
				hits = append(hits, p.hit(at, at.of(s.text)))
			}
		})
	}
	return moved(hits, -value.start)
}

// A level is an object or an array that is open.
type level struct {
	isObject, protocol bool
	key                span
	index              int
}

// scanJSON visits the tokens of one or more objects or arrays, and reports
// whether that is all the text holds. It may end anywhere, as a broken stream does.
func scanJSON(text string, at place, visit func(token)) bool {
	var open []level
	path, wantsKey, begun := slices.Clip(at.path), false, false
	for i := len(text) - len(strings.TrimPrefix(text, "\ufeff")); i < len(text); {
		c, end := text[i], i+1
		if c == ' ' || c == '\n' || c == '\r' || c == '\t' {
			i++
			continue
		}
		if len(open) == 0 && c != '{' && c != '[' {
			return false
		}
		top := &level{protocol: at.protocol}
		if len(open) > 0 {
			top = &open[len(open)-1]
		}
		switch c {
		case '{', '[':
			protocol := top.protocol && (c == '[' || !top.isObject || !holdsOwnData(path))
			open, path = append(open, level{isObject: c == '{', protocol: protocol}), append(path, "0")
			wantsKey, begun = c == '{', true
		case '}', ']':
			open, path, wantsKey = open[:len(open)-1], path[:len(path)-1], false
		case ',':
			if top.index, wantsKey = top.index+1, top.isObject; !top.isObject && visit != nil {
				path[len(path)-1] = strconv.Itoa(top.index)
			}
		case ':':
			if !top.isObject {
				return false
			}
		default:
			t := token{key: top.key, place: place{path, top.protocol, at.layers}}
			if t.span, end, t.isNumber = scalarAt(text, i); end < 0 || wantsKey && c != '"' {
				return false
			}
			if wantsKey {
				top.key, path[len(path)-1], wantsKey = t.span, t.of(text), false
				t.isKey, t.key, t.place.path = true, span{}, nil
			}
			if visit != nil && t.size() > 0 {
				visit(t)
			}
		}
		i = end
	}
	return begun
}

// scalarAt returns the content of the string or number at an offset, which is
// empty for true, false and null, and where it ends: -1 if there is none.
func scalarAt(text string, start int) (content span, end int, isNumber bool) {
	if text[start] == '"' {
		for end = start + 1; end < len(text) && text[end] != '"'; end++ {
			switch text[end] {
			case '\\':
				end++
			case '\n':
				return span{}, -1, false
			}
		}
		end = min(end, len(text))
		return span{start + 1, end}, end + 1, false
	}
	end = len(text)
	if size := strings.IndexAny(text[start:], ",]} \t\r\n"); size >= 0 {
		end = start + size
	}
	word := text[start:end]
	switch {
	case strings.IndexByte("-0123456789", word[0]) >= 0 && gjson.Valid(word):
		return span{start, end}, end, true
	case word == "true" || word == "false" || word == "null":
		return span{}, end, false
	}
	return span{}, -1, false
}
