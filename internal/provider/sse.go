package provider

import (
	"bytes"
	"strings"
)

// endOfChat is the data of the last event of OpenAI's chat streams.
const endOfChat = "[DONE]"

// A span is a range of bytes.
type span struct{ start, end int }

// splitSSE yields the data of server-sent events. Their names are not needed,
// as every format repeats them in the data.
func splitSSE(body string, yield func(event) bool) {
	var data []span
	flush := func() bool {
		e := joinData(body, data)
		data = data[:0]
		return yield(e)
	}
	lines := lineScanner{text: body, next: valueStart(body)}
	for lines.next < len(body) {
		line := lines.scan()
		switch {
		case line.start == line.end:
			if len(data) > 0 && !flush() {
				return
			}
		case strings.HasPrefix(body[line.start:line.end], "data:"):
			// Some servers leave out the empty line between events.
			if len(data) == 1 && valid(body[data[0].start:data[0].end]) && !flush() {
				return
			}
			data = append(data, span{line.start + len("data:"), line.end})
		}
	}
	if len(data) > 0 {
		e := joinData(body, data)
		e.cut = !valid(e.data) && strings.TrimSpace(e.data) != endOfChat
		yield(e)
	}
}

// joinData blanks what lies between an event's data lines instead of cutting
// it out, so that an offset in the data is still an offset in the body.
func joinData(body string, lines []span) event {
	start, end := lines[0].start, lines[len(lines)-1].end
	if len(lines) == 1 {
		return event{data: body[start:end], at: start}
	}
	joined := bytes.Repeat([]byte{' '}, end-start)
	for _, line := range lines {
		copy(joined[line.start-start:], body[line.start:line.end])
	}
	return event{data: string(joined), at: start}
}

// A lineScanner finds lines that end in LF, CRLF or CR.
type lineScanner struct {
	text string
	next int
	// feed is the next LF. It is kept so that a text with CRs only is not
	// searched to its end for every line.
	feed int
}

func (s *lineScanner) scan() span {
	if s.feed <= s.next {
		s.feed = len(s.text)
		if i := strings.IndexByte(s.text[s.next:], '\n'); i >= 0 {
			s.feed = s.next + i
		}
	}
	line := span{s.next, s.feed}
	if i := strings.IndexByte(s.text[line.start:line.end], '\r'); i >= 0 {
		line.end = line.start + i
	}
	s.next = line.end + 1
	if s.next == s.feed {
		s.next++ // CRLF
	}
	return line
}
