package match

import (
	"bytes"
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

// A flattener lists the leaves of a document in one spelling: keys sorted,
// ignored fields left out, and a plain string for content as one text block.
type flattener struct {
	rules   *Rules
	ignored []string // paths, with # for any index
	leaves  []leaf
}

func (r *Rules) flatten(data []byte, ignored []string) []leaf {
	if !gjson.ValidBytes(data) {
		return []leaf{{value: r.mask(string(withoutBoundary(data))), isText: true}}
	}
	f := flattener{rules: r, ignored: ignored}
	f.value(gjson.ParseBytes(data), "", "", 0)
	return f.leaves
}

// withoutBoundary drops the random separator of a multipart body.
func withoutBoundary(data []byte) []byte {
	const longestBoundary = 72
	boundary, _, found := bytes.Cut(data[:min(len(data), longestBoundary+2)], []byte("\r\n"))
	if !found || len(boundary) <= 2 || !bytes.HasPrefix(boundary, []byte("--")) {
		return data
	}
	return bytes.ReplaceAll(data, boundary, []byte("--"))
}

// value adds the leaves of v. shape is path with # for each index.
func (f *flattener) value(v gjson.Result, path, shape string, depth int) {
	switch {
	case slices.Contains(f.ignored, shape):
	case v.Type == gjson.String && shape == "content":
		if text := f.rules.mask(v.Str); !isBlank(text) {
			f.leaves = append(f.leaves, leaf{"content.0.text", text, true}, leaf{"content.0.type", "text", true})
		}
	case v.Type == gjson.String:
		f.leaves = append(f.leaves, leaf{path, f.rules.mask(v.Str), true})
	case v.IsObject() && depth < maxDepth:
		f.object(v, path, shape, depth+1)
	case v.IsArray() && depth < maxDepth:
		f.array(v, path, shape, depth+1)
	default:
		f.leaves = append(f.leaves, leaf{path: path, value: strings.TrimSpace(v.Raw)})
	}
}

func (f *flattener) object(v gjson.Result, path, shape string, depth int) {
	type member struct {
		key   string
		value gjson.Result
	}
	var members []member
	v.ForEach(func(key, value gjson.Result) bool {
		members = append(members, member{key.Str, value})
		return true
	})
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	for _, m := range members {
		f.value(m.value, join(path, m.key), join(shape, m.key), depth)
	}
	if len(members) == 0 {
		f.leaves = append(f.leaves, leaf{path: path, value: "{}"})
	}
}

func (f *flattener) array(v gjson.Result, path, shape string, depth int) {
	elements := v.Array()
	if len(f.rules.Listings) > 0 && strings.HasSuffix(shape, ".enum") {
		slices.SortFunc(elements, func(a, b gjson.Result) int { return strings.Compare(a.Raw, b.Raw) })
	}
	index := 0
	for _, element := range elements {
		start := len(f.leaves)
		at := join(path, strconv.Itoa(index))
		f.value(element, at, join(shape, "#"), depth)
		// A block that is all ambient context may be absent another time.
		if slices.ContainsFunc(f.leaves[start:], func(l leaf) bool { return isBlank(l.value) && l.path == at+".text" }) {
			f.leaves = f.leaves[:start]
		} else {
			index++
		}
	}
}

func join(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
