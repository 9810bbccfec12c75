package supervisor

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/tty"
	model "github.com/playhead/playhead/internal/tty/screen"
)

// A standIn takes the place of the user's terminal, with nobody at it. What it
// is sent goes on to a file, less the queries, which are the driver's to answer.
type standIn struct {
	slave *os.File
	relay *tty.Relay
}

func openStandIn(destination *os.File) (*standIn, error) {
	master, slave, err := tty.Open(unix.Winsize{Col: 80, Row: 24})
	if err != nil {
		return nil, err
	}
	filter := model.New(80, 24)
	return &standIn{slave, tty.StartRelay(master, func(data []byte) error {
		shown, _ := filter.Feed(data)
		_ = writeAll(destination, bytes.ReplaceAll(shown, []byte("\r\n"), []byte("\n"))) // the agent goes on without a reader
		return nil
	})}, nil
}

func (s *standIn) flush() {
	if s != nil {
		s.relay.Flush()
	}
}

// close also ends the relay, which reads the end of the terminal.
func (s *standIn) close() {
	if s != nil {
		_ = s.slave.Close()
	}
}
