package config

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/playhead/playhead/internal/smallfile"
)

// AddRedaction puts a rule at the end of a settings file, which it makes if
// there is none. It reports false if the file has the rule already.
func AddRedaction(path string, rule Redaction) (added bool, err error) {
	err = editRedactions(path, func(text string, rules []Redaction) (string, []Redaction) {
		if added = !slices.Contains(rules, rule); !added {
			return text, rules
		}
		lines := []string{"[[redact]]"}
		for _, pair := range [][2]string{{"pattern", rule.Pattern}, {"path", rule.Path}, {"gitleaks", rule.Gitleaks}} {
			if pair[1] != "" {
				lines = append(lines, pair[0]+" = "+quote(pair[1]))
			}
		}
		lineEnd := "\n"
		if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
			lineEnd = "\r\n"
		}
		for text != "" && !endsInBlankLine(text) {
			text += lineEnd
		}
		return text + strings.Join(lines, lineEnd) + lineEnd, append(rules, rule)
	})
	return added, err
}

// RemoveRedaction takes a rule out of a settings file. Its comments stay.
func RemoveRedaction(path string, rule Redaction) error {
	return editRedactions(path, func(text string, rules []Redaction) (string, []Redaction) {
		index := slices.Index(rules, rule)
		if index < 0 {
			return text, rules
		}
		return withoutTable(text, "redact", index), slices.Delete(rules, index, index+1)
	})
}

// editRedactions changes a file's text, in its own encoding, and only if it then
// reads as the rules that edit means it to have.
func editRedactions(path string, edit func(text string, rules []Redaction) (string, []Redaction)) error {
	root := filepath.Dir(path)
	before, err := new(Config).addFile(path, root)
	if err != nil {
		return err
	}
	saved := []byte(smallfile.Read(path))
	text, wanted := edit(string(smallfile.AsUTF8(saved)), before.Redactions)
	if after, err := new(Config).add([]byte(text), root, false); err != nil || !slices.Equal(after.Redactions, wanted) {
		return fmt.Errorf("%s does not have each rule under a [[redact]] line of its own, so change it by hand", path)
	}
	edited := smallfile.EncodedLike(saved, []byte(text))
	if bytes.Equal(edited, saved) {
		return nil
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	return smallfile.Replace(path, 0o666, func(to io.Writer) error {
		_, err := to.Write(edited)
		return err
	})
}

// quote writes a TOML string, so that a regular expression's backslashes stay single if they can.
func quote(text string) string {
	if strings.ContainsAny(text, `\"`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, unicode.IsControl) {
		return "'" + text + "'"
	}
	var quoted strings.Builder
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			quoted.WriteString(`\` + string(c))
		case unicode.IsControl(c):
			fmt.Fprintf(&quoted, `\u%04X`, c)
		default:
			quoted.WriteRune(c)
		}
	}
	return `"` + quoted.String() + `"`
}

// withoutTable cuts the header and the keys of the index'th [[name]] out of a text.
func withoutTable(text, name string, index int) string {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var cuts [][2]int
	for inside := false; parser.NextExpression(); {
		expression := parser.Expression()
		keys := expression.Key()
		keys.Next()
		key := keys.Node()
		start := int(key.Raw.Offset)
		if expression.Kind == unstable.KeyValue {
			if value := expression.Value().Raw; inside {
				cuts = append(cuts, [2]int{start, int(value.Offset + value.Length)})
			}
			continue
		}
		if inside = expression.Kind == unstable.ArrayTable && strings.EqualFold(string(key.Data), name); inside {
			inside, index = index == 0, index-1
		}
		if inside {
			cuts = append(cuts, [2]int{strings.LastIndex(text[:start], "[["), start + strings.Index(text[start:], "]]") + len("]]")})
		}
	}
	for i, cut := range slices.Backward(cuts) {
		before, after := text[:cut[0]], strings.TrimLeft(text[cut[1]:], " \t")
		if !strings.HasPrefix(after, "#") {
			before = strings.TrimRight(before, " \t")
			_, after, _ = strings.Cut(after, "\n")
		}
		// Of the empty lines around the table, one is enough.
		if rest, isBlank := cutLineEnd(after); i == 0 && isBlank && (before == "" || endsInBlankLine(before)) {
			after = rest
		} else if i == 0 && after == "" && endsInBlankLine(before) {
			before = strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r")
		}
		text = before + after
	}
	return text
}

func cutLineEnd(text string) (string, bool) {
	return strings.CutPrefix(strings.TrimPrefix(text, "\r"), "\n")
}

func endsInBlankLine(text string) bool {
	return strings.HasSuffix(text, "\n\n") || strings.HasSuffix(text, "\n\r\n")
}
