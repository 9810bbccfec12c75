package importer

import (
	"fmt"
	"iter"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// An entry is one exchange as a capture has it, in no dialect and not yet checked.
type entry struct {
	n                 int // from 1, in the file; the turns on a WebSocket share theirs
	method, url       string
	status            int
	request, response message

	started             time.Time
	unordered           bool // its format does not promise that entries are in order
	firstByte, duration time.Duration

	// Only playhead's own export says these.
	exported bool
	provider string
	ending   trace.Ending

	unwanted string // why its format alone rules it out
}

// A message is a request or an answer. It points into the capture's text.
type message struct {
	header gjson.Result
	body   func() ([]byte, error) // undoes the capture's encoding, but not HTTP's
}

// A format is a family of recorders.
type format struct {
	word, noun string
	// entries returns nil for a document of another format.
	entries func(root gjson.Result) iter.Seq[entry]
}

var formats = [...]format{
	{"har", "a HAR file", harEntries},
	{"nock", "a nock recording", nockEntries},
	{"vcr", "a VCR cassette", vcrEntries},
}

// Formats returns the words for the formats that can be read.
func Formats() (words []string) {
	for _, f := range formats {
		words = append(words, f.word)
	}
	return words
}

// A FormatError means that a capture is of another format than was said.
type FormatError struct {
	Word string // for the format that it has

	is, isNot string
}

func (e *FormatError) Error() string { return fmt.Sprintf("it is %s, and not %s", e.is, e.isNot) }

func entriesOf(root gjson.Result, word string) (iter.Seq[entry], error) {
	var wanted, found format
	for _, f := range formats {
		entries := f.entries(root)
		switch {
		case f.word == word && entries != nil:
			return entries, nil
		case f.word == word:
			wanted = f
		case entries != nil:
			found = f
		}
	}
	if found.word != "" {
		return nil, &FormatError{found.word, found.noun, wanted.noun}
	}
	return nil, fmt.Errorf("it is JSON, but not %s, nor any other capture: it has no log.entries (har), "+
		"no scope and path (nock), and no http_interactions or interactions (vcr)", wanted.noun)
}

// eachOf reads the elements of an array as entries, and numbers them.
func eachOf(list gjson.Result, read func(gjson.Result) entry) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		n := 0
		for item := range list.Values() {
			e := read(item)
			n++
			if e.n = n; !yield(e) {
				return
			}
		}
	}
}

// first returns the first of an object's fields that has a value.
func first(object gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if value := object.Get(path); value.Type != gjson.Null && value.Raw != `""` {
			return value
		}
	}
	return gjson.Result{}
}

// parseTime returns the zero time for a text that is none.
func parseTime(text string) time.Time {
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime, http.TimeFormat} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}

// milliseconds returns 0 for a span that is unknown, or that no call takes.
func milliseconds(n float64) time.Duration {
	if n > 0 && n < float64(24*time.Hour/time.Millisecond) {
		return time.Duration(n * float64(time.Millisecond))
	}
	return 0
}
