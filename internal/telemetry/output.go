package telemetry

import (
	"bytes"
	"regexp"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/telemetry/span"
	"github.com/playhead/playhead/internal/trace"
)

// outputTexts emits what the agent wrote as plain text, in whole lines.
func (r *reading) outputTexts(w *writer, copied *redact.Copied) error {
	reader, err := copied.Store.Read(r.Run)
	if err != nil {
		return err
	}
	defer reader.Close()
	type stream struct {
		field string
		data  []byte
		since time.Duration
	}
	streams := map[trace.Stream]*stream{trace.Terminal: {field: "terminal"}, trace.Stdout: {field: "stdout"}, trace.Stderr: {field: "stderr"}}
	moves := regexp.MustCompile(`\x1b\[[0-9;]*[BCGH]`) // a full-screen program has these for spaces
	flush := func(s *stream, end int) {
		text := ansi.Strip(moves.ReplaceAllString(string(s.data[:end]), " "))
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		// Without its escapes, a value that was drawn in pieces may be whole.
		w.write(config.Logs, span.Text{Span: r.trace.Span, Time: r.run.Started.Add(s.since)}, s.field, copied.Mask(text))
		s.data = s.data[end:]
	}
	err = reader.Output(func(output trace.Output) error {
		s := streams[output.Stream]
		if s == nil {
			return nil
		}
		const pause = 5 * time.Second
		if len(s.data) >= pieceBytes/2 || output.At-s.since > pause {
			end := bytes.LastIndexByte(s.data, '\n') + 1
			if end == 0 && len(s.data) >= pieceBytes {
				end = len(s.data)
			}
			if end > 0 {
				flush(s, end)
			}
		}
		if len(s.data) == 0 || output.At-s.since > pause {
			s.since = output.At
		}
		s.data = append(s.data, output.Data...)
		return w.err
	})
	for _, kind := range []trace.Stream{trace.Terminal, trace.Stdout, trace.Stderr} {
		flush(streams[kind], len(streams[kind].data))
	}
	return err
}
