package typist

import (
	"time"

	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/trace"
)

// Transcribe returns a [supervisor.Spec.Listen] that hands keep what a replay
// needs: no reply of the terminal's, and of a password only that there was one.
func Transcribe(keep func(at time.Time, stream trace.Stream, data []byte)) func(supervisor.Input) {
	var (
		sorter     sorter
		mode       trace.KeyMode
		inPassword bool
	)
	return func(input supervisor.Input) {
		if input.Stream != trace.Keys {
			keep(input.At, input.Stream, input.Data)
			return
		}
		keys, _ := sorter.sort(input.Data)
		switch {
		case len(keys) == 0:
		case input.Mode == trace.Hidden:
			if !inPassword { // a note for each key would give its length away
				keep(input.At, trace.Note, []byte(trace.NotePassword))
			}
			inPassword = !endsLine(keys)
		default:
			if inPassword = false; mode != input.Mode {
				mode = input.Mode
				keep(input.At, trace.Note, []byte(trace.NoteMode+" "+string(mode)))
			}
			keep(input.At, trace.Keys, keys)
		}
	}
}
