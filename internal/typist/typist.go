// Package typist records what an agent is given, and gives it again in a replay.
//
// [Transcribe] decides what is stored. [Read] turns that into a [Script], and a
// [Typist] plays it: each key once the calls and the screen are where they were
// when it was pressed. If they do not get there, it stops the run.
//
// A [Paster] types a prompt that nobody has typed before: a rewind's, or a note.
package typist

import (
	"bytes"
	"fmt"
	"sync"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/trace"
)

// Config is what a typist works with.
type Config struct {
	Script   *Script
	Attended bool // a person has the keyboard of the agent's terminal
	StandIn  bool // no terminal answers the agent's queries

	Warn  func(message string) // tells the person while the agent runs
	Abort func(reason string)  // ends the run as one that has gone another way
}

// A Typist is a [supervisor.Driver] and a tape's Pacer. It is safe for concurrent use.
type Typist struct {
	config  Config
	agent   *supervisor.Process
	input   *feeder // nil unless the script is piped
	stopped chan struct{}

	mu      sync.Mutex
	changed chan struct{} // closed, and replaced, whenever one of the fields below changes
	display *display
	shown   int    // pieces of output so far
	answers []byte // to the agent's queries, and not yet typed
	size    size
	sorter  sorter
	calls   callProgress

	next      int    // the stroke whose turn it is
	released  int    // no answer waits for a stroke before this one
	lent      bool   // the person is typing a password
	live      bool   // a fork has gone live
	signalled bool   // the signal on its way is the script's
	failure   string // why the run must stop
}

// New returns a typist, which must be closed.
func New(config Config) *Typist {
	size := config.Script.size
	return &Typist{
		config: config, stopped: make(chan struct{}), changed: make(chan struct{}),
		display: newDisplay(size), size: size, calls: newCallProgress(),
	}
}

// Equip changes the agent's spec so that its input is the script's.
func (t *Typist) Equip(spec *supervisor.Spec) (err error) {
	script := t.config.Script
	if script.Piped {
		if t.input, err = newFeeder(len(script.strokes)); err != nil {
			return err
		}
		spec.Stdin = t.input.agents
	}
	if !script.Typed && !t.config.StandIn {
		return nil
	}
	if spec.Driver = t; t.config.StandIn {
		spec.StandIn = script.Terminal
	}
	tap, listen := spec.Tap, spec.Listen
	spec.Tap = func(stream trace.Stream, data []byte) {
		tap(stream, data)
		t.watch(stream, data)
	}
	spec.Listen = func(input supervisor.Input) {
		listen(input)
		t.overhear(input)
	}
	return nil
}

// Start begins to type.
func (t *Typist) Start(agent *supervisor.Process) {
	t.agent = agent
	if t.config.StandIn {
		go t.answerQueries()
	}
	go t.play()
}

// Close ends the typing, once the agent has gone.
func (t *Typist) Close() {
	close(t.stopped)
	t.input.close()
}

// update changes fields, and wakes whoever waits for them.
func (t *Typist) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	close(t.changed)
	t.changed = make(chan struct{})
}

// await reports whether holds came true before the time was up, or the agent gone. It runs holds under the lock.
func (t *Typist) await(timeUp <-chan time.Time, holds func() bool) bool {
	for {
		t.mu.Lock()
		done, changed := holds(), t.changed
		t.mu.Unlock()
		if done {
			return true
		}
		select {
		case <-changed:
		case <-timeUp:
			return false
		case <-t.stopped:
			return false
		}
	}
}

func (t *Typist) watch(stream trace.Stream, data []byte) {
	t.update(func() {
		t.shown++
		if answers := t.display.show(stream, data); t.config.StandIn {
			t.answers = append(t.answers, answers...)
		}
	})
}

func (t *Typist) answerQueries() {
	var answers []byte
	for t.await(nil, func() bool { answers, t.answers = t.answers, nil; return len(answers) > 0 }) {
		t.agent.Type(answers)
	}
}

// overhear stops the run at a signal that the agent may only shrug off, as Python's prompt does Ctrl-C.
func (t *Typist) overhear(input supervisor.Input) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if input.Stream == trace.Note && bytes.Equal(input.Data, fmt.Appendf(nil, "%s %d", trace.NoteSignal, sig)) {
			t.update(func() {
				if !t.signalled && !t.over() && t.config.Script.Typed {
					t.failure = "stopped typing at a signal: " + sig.String()
				}
				t.signalled = false
			})
		}
	}
}

// Divert implements [supervisor.Driver]. Until the keyboard is the person's, their only key is Ctrl-C.
func (t *Typist) Divert(input []byte) (passed []byte) {
	t.update(func() {
		if t.live {
			passed = input
			return
		}
		var keys []byte
		switch keys, passed = t.sorter.sort(input); {
		case hasInterrupt(keys):
			t.failure = "stopped typing at Ctrl-C"
		case t.lent:
			passed, t.lent = append(passed, keys...), !endsLine(keys)
		}
	})
	return passed
}

// Size implements [supervisor.Driver].
func (t *Typist) Size() (cols, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.live && !t.config.StandIn {
		return 0, 0
	}
	return t.size.cols, t.size.rows
}
