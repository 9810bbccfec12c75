// Package jsonedit changes a person's JSON file and keeps their comments and layout.
//
// [Parse] gives the top [Value]. [Value.Append] adds to an object or a list, and
// [Value.Without] takes from one. Each returns the whole new text, and taking out
// what was last appended gives back the same bytes.
package jsonedit

import (
	"strings"

	"github.com/tailscale/hujson"
)

// A Value is one value in a text. The zero Value is an absent one.
type Value struct {
	Name string // in its object

	text string
	node *hujson.Value
	lead *hujson.Value // its name, or else the node
}

// Parse reads JSON, which may have comments and trailing commas. A text with
// nothing but space and comments gives an absent value.
func Parse(text string) (Value, error) {
	ended := []byte(text + "\n") // hujson wants a line comment ended
	if hujson.Extra(ended).IsValid() {
		return Value{}, nil
	}
	top, err := hujson.Parse(ended)
	if err != nil {
		return Value{}, syntaxError{err}
	}
	return Value{text: text, node: &top, lead: &top}, nil
}

type syntaxError struct{ error }

func (e syntaxError) Error() string { return strings.TrimPrefix(e.error.Error(), "hujson: ") }

// Exists reports whether the value is in the text.
func (v Value) Exists() bool { return v.node != nil }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.Exists() && v.node.Value.Kind() == '{' }

// IsList reports whether the value is an array.
func (v Value) IsList() bool { return v.Exists() && v.node.Value.Kind() == '[' }

// String returns a string's text, another literal as it is written, or nothing.
func (v Value) String() string {
	if !v.Exists() {
		return ""
	}
	literal, _ := v.node.Value.(hujson.Literal)
	return literal.String()
}

// Items returns what an object or a list holds.
func (v Value) Items() (items []Value) {
	if !v.Exists() {
		return nil
	}
	switch container := v.node.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			member := &container.Members[i]
			name := Value{node: &member.Name}.String()
			items = append(items, Value{name, v.text, &member.Value, &member.Name})
		}
	case *hujson.Array:
		for i := range container.Elements {
			items = append(items, Value{"", v.text, &container.Elements[i], &container.Elements[i]})
		}
	}
	return items
}

// Get returns an object's member. Of two with one name the last counts, as in JavaScript.
func (v Value) Get(name string) (member Value) {
	for _, item := range v.Items() {
		if item.Name == name {
			member = item
		}
	}
	return member
}

// Cut returns the text without the top value.
func (v Value) Cut() string { return v.text[:v.start()] + v.text[v.end():] }

func (v Value) start() int { return v.lead.StartOffset }
func (v Value) end() int   { return v.node.EndOffset }

// comma returns where the comma after an item is, or -1.
func (v Value) comma() int {
	if at := v.end() + len(v.node.AfterExtra); v.text[at] == ',' {
		return at
	}
	return -1
}
