package vault

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/playhead/playhead/internal/smallfile"
)

// valueLimit has room for a certificate chain, and fits in a variable.
const valueLimit = 64 << 10

// A Value is a secret itself. No verb of fmt prints it, and JSON has it as {}.
type Value struct{ text *string }

// NewValue checks that text can be a secret. Its errors never quote it.
func NewValue(text string) (Value, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return Value{}, errors.New("the value is empty")
	case len(text) > valueLimit:
		return Value{}, fmt.Errorf("the value is longer than %d KiB", valueLimit>>10)
	case strings.ContainsRune(text, 0):
		return Value{}, errors.New("the value has a zero byte, which no header or variable can carry: encode it, as with base64")
	}
	return Value{&text}, nil
}

// ReadValue reads a value to its end. What echo or an editor adds to a single
// line, such as its end, is dropped; several lines are kept as they are.
func ReadValue(r io.Reader) (Value, error) {
	text, err := io.ReadAll(io.LimitReader(r, 4*valueLimit))
	if err != nil {
		return Value{}, fmt.Errorf("read the value: %w", err)
	}
	text = smallfile.AsUTF8(text)
	if line := bytes.TrimRight(text, "\r\n"); !bytes.ContainsAny(line, "\r\n") {
		text = line
	}
	return NewValue(string(text))
}

// Reveal returns the secret, for the request or the environment that it is meant for.
func (v Value) Reveal() string {
	if v.text == nil {
		return ""
	}
	return *v.text
}

// Format hides the secret.
func (Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[secret]") }
