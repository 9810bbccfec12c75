package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A leaf is one value of a JSON document, masked, under its dotted path.
type leaf struct {
	path, value string
	isText      bool
}

// maxDepth bounds the recursion. Anything deeper is compared as text.
const maxDepth = 48

// A flattener visits the leaves of a part's element in one spelling: keys
// sorted, ignored fields left out, and in a turn a plain string as one text block.
type flattener struct {
	part
	rules *Rules
	visit func(leaf)
}

func (r *Rules) walk(p part, data string, visit func(leaf)) {
	if !gjson.Valid(data) {
		visit(leaf{value: r.mask(withoutBoundary(data)), isText: true})
		return
	}
	f := flattener{p, r, visit}
	f.value(gjson.Parse(data), "", "", 0)
}

// withoutBoundary drops the random separator of a multipart body.
func withoutBoundary(data string) string {
	const longestBoundary = 72
	boundary, _, found := strings.Cut(data[:min(len(data), longestBoundary+2)], "\r\n")
	if !found || len(boundary) <= 2 || !strings.HasPrefix(boundary, "--") {
		return data
	}
	return strings.ReplaceAll(data, boundary, "--")
}

// value visits the leaves of v. shape is path with # for each index.
func (f *flattener) value(v gjson.Result, path, shape string, depth int) {
	switch {
	case slices.Contains(f.ignored, shape):
	case v.Type == gjson.String && f.turns && shape == "content":
		if text := f.rules.mask(v.Str); !isBlank(text) {
			f.visit(leaf{"content.0.text", text, true})
			f.visit(leaf{"content.0.type", "text", true})
		}
	case v.Type == gjson.String:
		f.visit(leaf{path, f.rules.mask(v.Str), true})
	case v.IsObject() && depth < maxDepth:
		f.object(v, path, shape, depth+1)
	case v.IsArray() && depth < maxDepth && strings.ContainsAny(v.Raw, `"{`):
		f.array(v, path, shape, depth+1)
	case v.IsArray() && depth < maxDepth:
		// Tokens and vectors come by the million, and are one value.
		f.visit(leaf{path: path, value: strings.Map(dropSpace, v.Raw)})
	default:
		f.visit(leaf{path: path, value: strings.TrimSpace(v.Raw)})
	}
}

func dropSpace(r rune) rune {
	if r <= ' ' {
		return -1
	}
	return r
}

func (f *flattener) object(v gjson.Result, path, shape string, depth int) {
	type member struct {
		key   string
		value gjson.Result
	}
	var members []member
	for key, value := range v.ForEach {
		members = append(members, member{key.Str, value})
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	for _, m := range members {
		f.value(m.value, join(path, m.key), join(shape, m.key), depth)
	}
	if len(members) == 0 {
		f.visit(leaf{path: path, value: "{}"})
	}
}

func (f *flattener) array(v gjson.Result, path, shape string, depth int) {
	index, inner := 0, join(shape, "#")
	next := func(element gjson.Result) {
		f.value(element, join(path, strconv.Itoa(index)), inner, depth)
		index++
	}
	if len(f.rules.Listings) > 0 && (strings.HasSuffix(shape, ".enum") || shape == "functionDeclarations") {
		for _, element := range slices.SortedFunc(slices.Values(v.Array()), byRaw) {
			next(element)
		}
		return
	}
	holdsBlocks := f.turns && (shape == "content" || shape == "parts")
	for _, element := range v.ForEach {
		if !holdsBlocks || !f.isAmbient(element) {
			next(element)
		}
	}
}

func byRaw(a, b gjson.Result) int { return strings.Compare(a.Raw, b.Raw) }

// isAmbient recognises a block that is masked whole, and may be absent another time.
func (f *flattener) isAmbient(block gjson.Result) bool {
	text := block.Get("text")
	return text.Type == gjson.String && isBlank(f.rules.mask(text.Str))
}

func join(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
