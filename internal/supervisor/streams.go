package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/tty"
)

// streams connects the agent's standard streams with the user's.
type streams struct {
	user       [3]*os.File
	onTerminal [3]bool
	console    *console // nil if the user has no terminal
	pipes      []*pipe
	link       *link
	confined   bool
	input      *stdin // nil if it is the terminal
	driver     Driver
	standInFor *[3]bool
	standIn    *standIn

	secrets *secret.Screen
	backlog backlog
	tapping sync.Mutex
	tap     func(trace.Stream, []byte)
	listen  func(Input)
}

// A pipe stands in for an output of the user's that is not the terminal.
type pipe struct {
	stream            trace.Stream
	readEnd, writeEnd *os.File
	destination       *os.File
	relay             *relay
	err               error
}

func newStreams(spec Spec, link *link) *streams {
	return &streams{
		user: [3]*os.File{spec.Stdin, spec.Stdout, spec.Stderr}, link: link, confined: spec.Sandbox != nil,
		secrets: spec.Screen, tap: spec.Tap, listen: spec.Listen, driver: spec.Driver, standInFor: spec.StandIn,
	}
}

// prepare completes a launch, and returns the files that go with it.
func (s *streams) prepare(request *launch) (files []*os.File, err error) {
	var terminal userTerminal
	if s.standInFor == nil {
		terminal, s.onTerminal = findTerminal(s.user)
	} else if s.standIn, err = openStandIn(s.user[1]); err != nil {
		return nil, err
	} else {
		terminal, s.onTerminal = userTerminal{out: s.standIn.slave, in: s.standIn.slave}, *s.standInFor
	}
	if terminal.out != nil {
		if s.console, err = newConsole(terminal, s); err != nil {
			return nil, fmt.Errorf("read the terminal's settings: %w", err)
		}
		request.Terminal = &s.console.setup
	}
	request.OnTerminal = s.onTerminal

	if !s.onTerminal[0] {
		if s.input, err = newStdin(s); err != nil {
			return nil, err
		}
		files = append(files, s.input.agents)
	}
	for i, stream := range []trace.Stream{trace.Stdout, trace.Stderr} {
		if s.onTerminal[i+1] {
			continue
		}
		// Only a shared pipe keeps the order of what 2>&1 has joined.
		if len(s.pipes) == 0 || !joined(s.user[1], s.user[2]) {
			readEnd, writeEnd, err := os.Pipe()
			if err != nil {
				return nil, err
			}
			s.pipes = append(s.pipes, &pipe{stream: stream, readEnd: readEnd, writeEnd: writeEnd, destination: s.user[i+1]})
		}
		files = append(files, s.pipes[len(s.pipes)-1].writeEnd)
	}
	if s.console != nil {
		files = append(files, terminal.out)
	}
	return files, nil
}

// joined reports whether a and b lead to one pipe or file. /dev/null does not
// count: it has no order to keep, and the recording can tell the two apart.
func joined(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB) && infoA.Mode()&fs.ModeCharDevice == 0
}

// connect starts relaying, once the agent runs.
func (s *streams) connect() {
	if s.console != nil {
		note := []byte(trace.NoteTerminal + " ")
		for fd, onTerminal := range s.onTerminal {
			if onTerminal {
				note = strconv.AppendInt(note, int64(fd), 10)
			}
		}
		s.given(trace.Note, note)
		master, probe := s.link.takeFile(), s.link.takeFile()
		s.console.connect(master, probe)
	}
	if s.input != nil {
		s.input.connect()
	}
	for _, p := range s.pipes {
		_ = p.writeEnd.Close()
		p.relay = s.startRelay(p.readEnd, func(data []byte) error {
			s.record(p.stream, data)
			p.err = writeAll(p.destination, data)
			return p.err
		})
	}
}

func (s *streams) record(stream trace.Stream, data []byte) {
	s.tapping.Lock()
	defer s.tapping.Unlock()
	if s.reportBacklog(); s.tap != nil {
		s.tap(stream, data)
	}
}

func (s *streams) notify(line string) {
	if s.onTerminal[2] && s.standIn == nil {
		s.console.screen.notify(line)
	} else {
		_ = writeAll(s.user[2], []byte(line+"\n"))
	}
}

// finish relays what is left. The terminal comes first, since a pager may keep
// a pipe waiting.
func (s *streams) finish() (err error) {
	s.console.finish()
	s.standIn.flush()
	s.input.finish()
	for _, p := range s.pipes {
		p.relay.Finish()
		// A reader that has had enough is no failure. A full disk is, and the
		// agent may have ended without learning of it.
		if p.err != nil && !errors.Is(p.err, syscall.EPIPE) && !errors.Is(p.err, syscall.ECONNRESET) {
			err = fmt.Errorf("pass on the agent's output: %w", p.err)
		}
	}
	return err
}

// close lets go of everything, even while a relay is stuck in a write.
func (s *streams) close() {
	s.console.close()
	s.standIn.close()
	s.input.close()
	for _, p := range s.pipes {
		if p.relay == nil {
			closeAll([]*os.File{p.readEnd, p.writeEnd})
		}
	}
	s.tapping.Lock()
	defer s.tapping.Unlock()
	s.reportBacklog()
	s.tap, s.listen = nil, nil
}

// writeAll also copes with a file that another program has made non-blocking
// behind Go's back, as Node does.
func writeAll(file *os.File, data []byte) error {
	for {
		n, err := file.Write(data)
		if !errors.Is(err, syscall.EAGAIN) {
			return err
		}
		data = data[n:]
		_ = tty.Control(file, func(fd int) error {
			_, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1)
			return err
		})
	}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
