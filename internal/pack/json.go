package pack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// A word is one word of a command. It is written as a string, or as an array of
// lines if it has line breaks or tabs, so that no string in a command needs to
// hold a character that could break a line.
type word struct {
	lines   []string
	asLines bool
}

func wordOf(text string) word {
	return word{strings.Split(text, "\n"), strings.ContainsAny(text, "\n\t")}
}

func (w word) String() string { return strings.Join(w.lines, "\n") }

func (w word) MarshalJSON() ([]byte, error) {
	if w.asLines {
		return encodeJSON(w.lines, "")
	}
	return encodeJSON(w.String(), "")
}

func (w *word) UnmarshalJSON(text []byte) error {
	if w.asLines = text[0] == '['; text[0] == '"' {
		text = []byte("[" + string(text) + "]")
	}
	if json.Unmarshal(text, &w.lines) != nil {
		w.lines = nil // the check of the command knows the line
	}
	return nil
}

// An item is one new element of a list, or a span of old ones.
type item struct {
	ref  ref
	span *span
}

func (i item) MarshalJSON() ([]byte, error) {
	if i.span != nil {
		return json.Marshal(i.span)
	}
	return json.Marshal(i.ref)
}

func (i *item) UnmarshalJSON(text []byte) error {
	if text[0] == '{' {
		return json.Unmarshal(text, &i.span)
	}
	return json.Unmarshal(text, &i.ref)
}

// encodeJSON returns a value and a line break.
func encodeJSON(value any, indent string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return text.Bytes(), err
}

// decodeJSON reads an object. It returns the offset of a fault, and says what is
// wrong in the format's words and not in Go's.
func decodeJSON(text []byte, into any) (offset int, err error) {
	switch {
	case bytes.HasPrefix(text, []byte("\xff\xfe")), bytes.HasPrefix(text, []byte("\xfe\xff")):
		return 0, errors.New("it has been saved as UTF-16, and must be UTF-8")
	case !utf8.Valid(text):
		return 0, errors.New("it is not UTF-8")
	case bytes.Count(text, []byte(",")) > maxValues:
		return 0, fmt.Errorf("it holds more than %d values", maxValues)
	}
	err = json.Unmarshal(text, into)
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		if strings.Contains(err.Error(), "unexpected end") {
			return len(text), errors.New("it is cut off")
		}
		return int(syntax.Offset), fmt.Errorf("it is not JSON: %w", err)
	}
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		if wrong.Field == "" {
			return int(wrong.Offset), fmt.Errorf("it has a JSON %.40s in place of an object", wrong.Value)
		}
		return int(wrong.Offset), fmt.Errorf("%q cannot be a JSON %.40s", wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:], wrong.Value)
	}
	if wrong, is := errors.AsType[*time.ParseError](err); is {
		return max(0, bytes.Index(text, []byte(`"`+wrong.Value))), fmt.Errorf("%s is not a time as in RFC 3339", quote(wrong.Value))
	}
	return 0, err
}

func withoutByteOrderMark(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }
