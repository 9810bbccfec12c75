package playhead

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
)

// encode returns a value's JSON, unless that would quietly leave some of it out.
func encode(value any, what string) (json.RawMessage, error) {
	text, err := marshal(value) // first, since it also refuses a value that contains itself
	if err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	if field := hiddenField(reflect.ValueOf(value)); field != "" {
		return nil, fmt.Errorf(`%s has data in the unexported field %s: export it, or tag it json:"-"`, what, field)
	}
	return text, nil
}

// marshal leaves <, > and & as they are, for whoever reads the recording.
func marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// hiddenField names an unexported field that is not zero, anywhere in v.
func hiddenField(v reflect.Value) (name string) {
	if !v.IsValid() || encodesItself(v.Type()) {
		return ""
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return hiddenField(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && name == "" && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			name = hiddenField(v.Index(i))
		}
	case reflect.Map:
		for entries := v.MapRange(); name == "" && entries.Next(); {
			name = hiddenField(entries.Value())
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && name == ""; i++ {
			switch field := v.Type().Field(i); {
			case field.Tag.Get("json") == "-":
			case field.IsExported() || field.Anonymous:
				name = hiddenField(v.Field(i))
			case !v.Field(i).IsZero():
				name = v.Type().String() + "." + field.Name
			}
		}
	default:
	}
	return name
}

func encodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}
