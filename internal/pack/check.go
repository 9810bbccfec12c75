package pack

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/termtext"
)

const (
	longestName = 4096
	longestTime = int64(366 * 24 * time.Hour / time.Microsecond)
)

// A fieldError is a fault in one value of a JSON text.
type fieldError struct {
	field string // a dotted path
	cause error
}

func (e fieldError) Error() string { return fmt.Sprintf("%s: %v", e.field, e.cause) }

// A checker keeps the first fault that it is shown, so that callers look once.
type checker struct{ err error }

func (c *checker) fail(field string, cause error) {
	if c.err == nil && cause != nil {
		c.err = fieldError{field, cause}
	}
}

// want notes that a value is not what it should be, unless ok.
func (c *checker) want(ok bool, field, value, what string) {
	if !ok {
		c.fail(field, fmt.Errorf("%s is not %s", quote(value), what))
	}
}

// plain wants text that can be printed on one line as it is.
func (c *checker) plain(field, text string) {
	if !isPlain(text) {
		c.fail(field, fmt.Errorf("%s holds a control character", quote(text)))
	} else if len(text) > longestName {
		c.fail(field, fmt.Errorf("it is longer than %d bytes", longestName))
	}
}

func (c *checker) absolute(field, text string) {
	c.plain(field, text)
	c.want(text == "" || path.IsAbs(text) && path.Clean(text) == text, field, text, "an absolute path without . or ..")
}

func within[N int | int64 | float64](c *checker, field string, n, least, most N) {
	if n < least || n > most {
		c.fail(field, fmt.Errorf("%v is not between %v and %v", n, least, most))
	}
}

func oneOf[S ~string](c *checker, field string, value S, allowed ...S) {
	if !slices.Contains(allowed, value) {
		c.fail(field, fmt.Errorf("%s is none of %q", quote(string(value)), allowed))
	}
}

func isPlain(text string) bool {
	return termtext.Escape(text) == text && !strings.ContainsAny(text, "\n\t")
}

// isWord takes only what needs no quoting in a path, a command or a settings file.
func isWord(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return text != "" && len(text) <= 128 && text[0] != '-' && strings.Trim(text, letters) == ""
}

// quote and shown put a value of any length and content into a message.
func quote(text string) string { return strconv.Quote(termtext.Shorten(text, 100)) }

func shown(name string) string { return termtext.Line(name, 100) }
