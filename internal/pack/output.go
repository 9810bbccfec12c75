package pack

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/trace"
)

// partSize is about how much of some lines goes into one blob, and into one transaction.
const partSize = 1 << 20

// lineParts cuts lines into blobs.
type lineParts struct {
	writer *writer
	lines  []byte
	refs   []ref
}

func (p *lineParts) add(line []byte) {
	if p.lines = append(p.lines, line...); len(p.lines) >= partSize {
		p.close()
	}
}

func (p *lineParts) close() []ref {
	if len(p.lines) > 0 {
		p.refs, p.lines = append(p.refs, p.writer.put(p.lines, false)), p.lines[:0]
	}
	return p.refs
}

func (w *writer) writeOutput() error {
	var latest int64
	parts := lineParts{writer: w}
	defer func() { w.header.Output = parts.close() }()
	return w.redactor.Output(w.reader.InputAndOutput, func(events []trace.Output) error {
		for _, event := range events {
			latest = max(latest, event.At.Microseconds())
			line := outputLine{At: latest, Stream: string(rune(event.Stream)), Bytes: event.Data}
			if utf8.Valid(event.Data) {
				line.Text, line.Bytes = string(event.Data), nil
			}
			text, err := encodeJSON(line, "")
			if err != nil {
				return err
			}
			parts.add(text)
		}
		return nil
	})
}

func (r *pass) readOutput() error {
	var latest int64
	for i, reference := range r.header.Output {
		text, err := r.load(reference)
		if err == nil {
			err = r.readEvents(reference, text, &latest)
		}
		if err != nil {
			return fieldError{fmt.Sprintf("output.%d", i), err}
		}
	}
	return nil
}

func (r *pass) readEvents(reference ref, text []byte, latest *int64) error {
	var events []trace.Output
	number, size := 0, 0
	for line := range bytes.Lines(text) {
		number++
		event, err := parseEvent(line, *latest)
		if err != nil {
			return fmt.Errorf("%s/%s:%d: %w", blobsName, reference, number, err)
		}
		*latest, events = event.At.Microseconds(), append(events, event)
		if size += len(line); size >= partSize {
			if err := r.addOutput(events); err != nil {
				return err
			}
			events, size = events[:0], 0
		}
	}
	return r.addOutput(events)
}

func (r *pass) addOutput(events []trace.Output) error {
	if r.writer == nil || len(events) == 0 {
		return nil
	}
	return r.writer.AddOutput(events)
}

func parseEvent(text []byte, earliest int64) (event trace.Output, err error) {
	const largestEvent = 4 << 20 // the store could not read a larger one back
	var line outputLine
	if len(text) > maxLineSize {
		return event, tooLarge("the line", maxLineSize)
	}
	if _, err := decodeJSON(text, &line); err != nil {
		return event, err
	}
	c := &checker{}
	within(c, "at_us", line.At, earliest, longestTime)
	if c.want(len(line.Stream) == 1 && unicode.IsLetter(rune(line.Stream[0])), "stream", line.Stream, "one letter"); c.err != nil {
		return event, c.err
	}
	event = trace.Output{At: micros(line.At), Stream: trace.Stream(line.Stream[0]), Data: append([]byte(line.Text), line.Bytes...)}
	if len(event.Data) > largestEvent {
		return event, tooLarge("the event", largestEvent)
	}
	if event.Stream == trace.Resize {
		c.want(isTerminalSize(string(event.Data)), "text", string(event.Data), "a terminal's size")
	}
	return event, c.err
}

// isTerminalSize keeps a viewer from making a screen of gigabytes.
func isTerminalSize(text string) bool {
	columns, rows, _ := strings.Cut(text, "x")
	_, wide := strconv.ParseUint(columns, 10, 11)
	_, high := strconv.ParseUint(rows, 10, 11)
	return wide == nil && high == nil
}
