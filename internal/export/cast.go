package export

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// Cast writes a run's terminal as asciicast v2, which every version of asciinema
// plays, with a marker at each of the model's main calls.
func Cast(to io.Writer, st *store.Store, runs []trace.Run) error {
	run := runs[len(runs)-1]
	calls, err := st.Calls(run.ID)
	if err != nil {
		return err
	}
	reader, err := st.Read(run.ID)
	if err != nil {
		return err
	}
	defer reader.Close()
	c := &cast{to: newJSONWriter(to), run: run, held: map[trace.Stream][]byte{}}
	c.marked = slices.DeleteFunc(calls, func(call trace.Call) bool { return call.Role != trace.Main || call.Kind != trace.ModelCall })
	if err := reader.Output(c.add); err != nil {
		return err
	}
	c.begin(nil)
	c.markUpTo(1<<63 - 1)
	return c.to.err
}

type cast struct {
	to     *jsonWriter
	run    trace.Run
	marked []trace.Call // those that have no marker yet
	begun  bool
	now    time.Duration
	held   map[trace.Stream][]byte // the start of a character that a write has cut in two
}

// begin writes the header, once. A run without a terminal has no size.
func (c *cast) begin(size []byte) {
	if c.begun {
		return
	}
	c.begun = true
	header := struct {
		Version   int    `json:"version"`
		Width     int    `json:"width"`
		Height    int    `json:"height"`
		Timestamp int64  `json:"timestamp"`
		Command   string `json:"command,omitempty"`
		Title     string `json:"title,omitempty"`
	}{2, 80, 24, c.run.Started.Unix(), strings.Join(c.run.Command, " "), cmp.Or(c.run.Name, c.run.Title)}
	if width, height, ok := parseSize(size); ok {
		header.Width, header.Height = width, height
	}
	c.to.line(header)
}

func parseSize(size []byte) (width, height int, ok bool) {
	_, err := fmt.Sscanf(string(size), "%dx%d", &width, &height)
	return width, height, err == nil && width > 0 && height > 0
}

func (c *cast) add(event trace.Output) error {
	if event.Stream == trace.Resize && !c.begun {
		c.begin(event.Data)
		return c.to.err
	}
	c.begin(nil)
	c.markUpTo(event.At)
	if event.Stream != trace.Resize {
		c.event(event.At, "o", c.text(event))
	} else if width, height, ok := parseSize(event.Data); ok {
		c.event(event.At, "r", fmt.Sprintf("%dx%d", width, height))
	}
	return c.to.err
}

// text returns whole characters only, as a cast is UTF-8.
func (c *cast) text(event trace.Output) string {
	data := slices.Concat(c.held[event.Stream], event.Data)
	whole := len(data)
	for start := max(0, whole-utf8.UTFMax+1); start < whole; start++ {
		if utf8.RuneStart(data[start]) && !utf8.FullRune(data[start:]) {
			whole = start
		}
	}
	data, c.held[event.Stream] = data[:whole], data[whole:]
	if event.Stream != trace.Terminal {
		// A terminal would have added the carriage returns.
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	}
	return string(data)
}

func (c *cast) markUpTo(at time.Duration) {
	for ; len(c.marked) > 0 && c.marked[0].Started <= at; c.marked = c.marked[1:] {
		c.event(c.marked[0].Started, "m", fmt.Sprintf("call %d", c.marked[0].N))
	}
}

func (c *cast) event(at time.Duration, code, data string) {
	if c.now = max(c.now, at); data != "" {
		c.to.line([]any{float64(c.now.Microseconds()) / 1e6, code, data})
	}
}
