package typist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Script is the input of a recording, with what must have happened before each piece.
type Script struct {
	// Terminal marks the descriptors that were on one. It is nil if the run had none.
	Terminal *[3]bool
	Typed    bool // there are keys
	Piped    bool // there is standard input

	size    size // at the start
	strokes []*stroke
	calls   []trace.Call // the main ones
}

// A stroke is one piece of input.
type stroke struct {
	kind   kind
	data   []byte
	ends   bool // standard input does, after the data
	signal int
	mode   trace.KeyMode
	size   size

	at   time.Duration
	gap  time.Duration // since the stroke before
	busy time.Duration // how much of that the agent was seen to be at work

	cue     cue
	flows   bool // it only goes on with a text, and needs no cue
	echoed  bool // the stroke before had been answered with output
	repeats bool // it is the second Ctrl-C, Ctrl-D or Esc in a row
	late    bool // and it came when the agent had already given up the terminal
}

type kind int

const (
	pressKeys kind = iota
	askPassword
	sendSignal
	resizeTerminal
	feedInput
	awaitExit
)

// ErrCut means that a recording has only the start of its standard input.
var ErrCut = errors.New("it read more from its standard input than is stored")

// Read returns a recording's script.
func Read(st *store.Store, recording trace.Run) (*Script, error) {
	calls, err := st.Calls(recording.ID)
	if err != nil {
		return nil, err
	}
	reader, err := st.Read(recording.ID)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	script, err := read(reader.InputAndOutput, calls, recording.Ended.Sub(recording.Started))
	if code := recording.ExitCode; err == nil && code != nil && *code != 128+int(syscall.SIGINT) {
		script.dropSpareInterrupts()
	}
	return script, err
}

// dropSpareInterrupts is for people who press Ctrl-C until the agent has gone.
// One that did no harm then could kill it on its way out now.
func (s *Script) dropSpareInterrupts() {
	for last := len(s.strokes) - 2; last >= 0 && s.strokes[last].late; last-- {
		s.strokes[last].data = nil
	}
}

func read(events func(func(trace.Output) error) error, calls []trace.Call, length time.Duration) (*Script, error) {
	s := &Script{calls: slices.DeleteFunc(calls, func(c trace.Call) bool { return c.Role != trace.Main || c.Match == trace.Miss })}
	if err := events(s.survey); err != nil {
		return nil, err
	}
	if s.size = cmp.Or(s.size, usualSize); !s.Typed && !s.Piped {
		return s, nil
	}
	r := &scriptReader{Script: s, display: newDisplay(s.size), mode: trace.ByKey, last: &stroke{kind: awaitExit}}
	if err := events(r.take); err != nil {
		return nil, err
	}
	if s.Typed {
		end := r.add(awaitExit, max(length, r.lastShown, r.last.at))
		end.busy = end.gap
	}
	return s, nil
}

// survey needs no screen, and is all that a run without input costs.
func (s *Script) survey(event trace.Output) error {
	switch name, value := noteOf(event); {
	case event.Stream == trace.Resize && s.size == size{}:
		s.size = parseSize(event.Data)
	case event.Stream == trace.Keys, name == trace.NotePassword:
		s.Typed = s.Terminal != nil
	case name == trace.NoteSignal && s.Terminal != nil && s.Terminal[0]:
		s.Typed = true // the agent may have waited at its prompt until then
	case event.Stream == trace.Stdin, name == trace.NoteEnd:
		s.Piped = true
	case name == trace.NoteTerminal:
		s.Terminal = &[3]bool{strings.Contains(value, "0"), strings.Contains(value, "1"), strings.Contains(value, "2")}
	case name == trace.NoteCut:
		return ErrCut
	}
	return nil
}

// Size returns that of the recording's terminal at its start.
func (s *Script) Size() (cols, rows int) { return s.size.cols, s.size.rows }

func noteOf(event trace.Output) (name, value string) {
	if event.Stream == trace.Note {
		name, value, _ = strings.Cut(string(event.Data), " ")
	}
	return name, value
}

func (s *Script) callBetween(from, to time.Duration) bool {
	return slices.ContainsFunc(s.calls, func(c trace.Call) bool {
		return from < c.Started && c.Started <= to || from < endOf(c) && endOf(c) <= to
	})
}

func endOf(call trace.Call) time.Duration { return call.Started + call.Duration }

// String says when a stroke came, as the dashboard's playhead does.
func (k *stroke) String() string {
	return fmt.Sprintf("%d:%02d", int(k.at.Minutes()), int(k.at.Seconds())%60)
}
