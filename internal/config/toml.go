package config

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Decode reads TOML, and takes an unknown key for a mistake. Its error starts with
// a line number, and may point to a page of the manual.
func Decode(text []byte, into any, manual string) error {
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	if err == nil {
		return nil
	}
	if missing, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := missing.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%d: unknown key %q: %s lists the keys", line, strings.Join(first.Key(), "."), manual)
	}
	line := 1
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if what, _, mismatch := strings.Cut(message, " into struct field "); mismatch {
		message = "a " + strings.TrimPrefix(what, "cannot decode ") + " does not belong here: " + manual + " shows each key's form"
	}
	if lines := bytes.Split(text, []byte("\n")); strings.Contains(message, "U+00C2") && bytes.ContainsRune(lines[min(line, len(lines))-1], '\u00a0') {
		message = "this line has a no-break space, as text from a web page does: type a plain one" // and not the decoder's "Â"
	}
	return fmt.Errorf("%d: %s", line, message)
}

// Lines has the line of each key of a TOML text, by its dotted path. The tables
// of a list count from 0, as in "after.1.run".
type Lines map[string]int

// LinesOf reads a text that [Decode] has accepted.
func LinesOf(text []byte) Lines {
	var parser unstable.Parser
	parser.Reset(text)
	lines, counts, table := Lines{}, map[string]int{}, ""
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			lines.addPair(&parser, table, expression)
			continue
		}
		path, line := lines.addKey(&parser, "", expression)
		if table = path; expression.Kind == unstable.ArrayTable {
			table = join(path, strconv.Itoa(counts[path]))
			counts[path]++
		}
		lines[table] = line
	}
	return lines
}

// Of returns the line of a path, or else of the nearest table around it.
func (l Lines) Of(path string) int {
	for ; path != ""; path = path[:max(0, strings.LastIndexByte(path, '.'))] {
		if line := l[path]; line > 0 {
			return line
		}
	}
	return 1
}

func (l Lines) addKey(parser *unstable.Parser, path string, node *unstable.Node) (_ string, line int) {
	for keys := node.Key(); keys.Next(); {
		path, line = join(path, strings.ToLower(string(keys.Node().Data))), parser.Shape(keys.Node().Raw).Start.Line
		if l[path] == 0 {
			l[path] = line
		}
	}
	return path, line
}

func (l Lines) addPair(parser *unstable.Parser, table string, pair *unstable.Node) {
	path, _ := l.addKey(parser, table, pair)
	l.addValue(parser, path, pair.Value())
}

func (l Lines) addValue(parser *unstable.Parser, path string, value *unstable.Node) {
	for i, children := 0, value.Children(); children.Next(); i++ {
		switch child := children.Node(); child.Kind {
		case unstable.KeyValue:
			l.addPair(parser, path, child)
		case unstable.InlineTable:
			element := join(path, strconv.Itoa(i))
			l[element] = parser.Shape(child.Raw).Start.Line
			l.addValue(parser, element, child)
		}
	}
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// LineOf finds a dotted key, or the index'th table of that name.
func LineOf(text []byte, key string, index int) int {
	return LinesOf(text).Of(join(key, strconv.Itoa(index)))
}
