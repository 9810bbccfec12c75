package export

import (
	"encoding/json"
	"io"
)

// A jsonWriter writes a document a piece at a time, since a long run's requests
// do not fit in memory together. It does nothing more after its first error.
type jsonWriter struct {
	to      io.Writer
	encoder *json.Encoder
	err     error
}

func newJSONWriter(to io.Writer) *jsonWriter {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	return &jsonWriter{to: to, encoder: encoder}
}

// line writes a value, and a line break.
func (w *jsonWriter) line(value any) {
	if w.err == nil {
		w.err = w.encoder.Encode(value)
	}
}

func (w *jsonWriter) raw(text string) {
	if w.err == nil {
		_, w.err = io.WriteString(w.to, text)
	}
}
