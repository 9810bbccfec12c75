package supervisor

import (
	"fmt"
	"sync"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/trace"
)

// An Input is something that the agent was given.
type Input struct {
	At     time.Time
	Stream trace.Stream
	Data   []byte
	Mode   trace.KeyMode // for keys
}

// A Driver has the agent's terminal in the user's place. Its methods must not
// call those of the [Process].
type Driver interface {
	// Divert returns what the agent is to get of all that the user's terminal sends.
	Divert(keys []byte) []byte
	// Size returns that of the agent's terminal, or zeros once the user has it back.
	Size() (cols, rows int)
}

// A backlog holds input that is yet to be reported. Keys wait here while they
// are passed on, so that none waits for the tap, or is reported after its echo.
type backlog struct {
	mu     sync.Mutex
	inputs []Input
}

func (b *backlog) add(input Input) {
	b.mu.Lock()
	defer b.mu.Unlock()
	input.At = time.Now()
	b.inputs = append(b.inputs, input)
}

func (b *backlog) take() (inputs []Input) {
	b.mu.Lock()
	defer b.mu.Unlock()
	inputs, b.inputs = b.inputs, nil
	return inputs
}

func (s *streams) note(text string) { s.given(trace.Note, []byte(text)) }

func (s *streams) noteSignal(sig syscall.Signal) {
	s.backlog.add(Input{Stream: trace.Note, Data: fmt.Appendf(nil, "%s %d", trace.NoteSignal, sig)})
	go s.catchUp() // a signal does not wait for the tap
}

func (s *streams) given(stream trace.Stream, data []byte) {
	s.backlog.add(Input{Stream: stream, Data: data})
	s.catchUp()
}

func (s *streams) catchUp() {
	s.tapping.Lock()
	defer s.tapping.Unlock()
	s.reportBacklog()
}

// reportBacklog needs the tapping lock.
func (s *streams) reportBacklog() {
	for _, input := range s.backlog.take() {
		if s.listen != nil {
			s.listen(input)
		}
	}
}
