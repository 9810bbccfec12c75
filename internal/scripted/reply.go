package scripted

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// object is a JSON object.
type object map[string]any

// with returns a copy that has more fields, or other values for some.
func (o object) with(more object) object {
	joined := maps.Clone(o)
	maps.Copy(joined, more)
	return joined
}

// encode writes JSON as providers do, leaving <, > and & alone.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // every value here is made of maps, slices and scalars
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// deltas cuts text into a few characters at a time, so that a reader has to
// join them.
func deltas(text string) []string {
	var pieces []string
	for piece := range slices.Chunk([]rune(text), 7) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// A reply is a successful answer: one JSON value, or else frames that are each
// sent at once.
type reply struct {
	whole       any
	frames      []string
	contentType string // of the frames
}

const eventStream = "text/event-stream"

// namedEvents streams server-sent events that are named after their type field.
func namedEvents(events []object) reply {
	stream := reply{contentType: eventStream}
	for _, event := range events {
		stream.frames = append(stream.frames, fmt.Sprintf("event: %s\ndata: %s\n\n", event["type"], encode(event)))
	}
	return stream
}

// dataEvents streams server-sent events that have no names.
func dataEvents(events []object, newline string) reply {
	stream := reply{contentType: eventStream}
	for _, event := range events {
		stream.frames = append(stream.frames, "data: "+encode(event)+newline+newline)
	}
	return stream
}

func (r reply) send(ctx context.Context, w http.ResponseWriter, pace time.Duration) {
	if r.frames == nil {
		sendJSON(w, http.StatusOK, r.whole)
		return
	}
	w.Header().Set("Content-Type", r.contentType)
	control := http.NewResponseController(w)
	for _, frame := range r.frames {
		time.Sleep(pace)
		if _, err := io.WriteString(w, frame); err != nil || control.Flush() != nil || ctx.Err() != nil {
			return
		}
	}
}

func sendJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	w.Write([]byte(encode(value)))
}
