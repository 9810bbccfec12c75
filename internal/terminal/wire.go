package terminal

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"syscall"

	"github.com/playhead/playhead/internal/hook"
	"github.com/playhead/playhead/internal/tty/brisk"
	"github.com/playhead/playhead/pty"
)

// The kinds of frame. A holder outlives upgrades of the binary, so their
// meanings are fixed, and an unknown one is skipped.
const (
	message = 'j' // JSON: a request, or its answer
	refusal = '!' // the reason
	data    = 'd' // output or input
	resize  = 'r' // a size
	fresh   = 'f' // a size, at which the screen starts again
	exit    = 'x' // the exit code, in JSON
)

const (
	headerSize = 5 // the kind, and the length of what follows
	maxFrame   = 1 << 20
)

// What a caller may ask for.
const (
	askFollow = "follow" // an Info, now and at each change
	askAttach = "attach"
	askClose  = "close" // the connection ends once that is done
	askNote   = "note"  // that a run has begun in the terminal; likewise
	askShow   = "show"  // that run's question, or none; likewise
	askLink   = "link"  // of the dashboard
	askOpen   = "open"  // its link, which it also opens in a browser
)

type request struct {
	Ask      string
	Size     pty.Size
	Run      string        `json:",omitempty"`
	Question hook.Question `json:",omitzero"`
}

// A wire carries frames. One goroutine may receive, and any may send.
type wire struct {
	net.Conn
	in      *bufio.Reader
	header  [headerSize]byte
	payload []byte
	sending sync.Mutex
	frame   []byte
}

func newWire(socket *net.UnixConn) *wire {
	conn := brisk.Conn(socket)
	return &wire{Conn: conn, in: bufio.NewReader(conn)}
}

// send cuts long data into several frames.
func (w *wire) send(kind byte, payload []byte) error {
	w.sending.Lock()
	defer w.sending.Unlock()
	for part := range slices.Chunk(payload, maxFrame) {
		w.frame = append(binary.BigEndian.AppendUint32(append(w.frame[:0], kind), uint32(len(part))), part...)
		if _, err := w.Write(w.frame); err != nil {
			return err
		}
	}
	return nil
}

func (w *wire) sendJSON(kind byte, value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.send(kind, payload)
}

// receive returns a payload that is valid until the next call.
func (w *wire) receive() (kind byte, payload []byte, err error) {
	header := w.header[:]
	if _, err := io.ReadFull(w.in, header); err != nil {
		return 0, nil, err
	}
	length := int(binary.BigEndian.Uint32(header[1:]))
	if length > maxFrame {
		return 0, nil, errors.New("a terminal's socket sent a frame that is too long")
	}
	w.payload = slices.Grow(w.payload[:0], length)[:length]
	if _, err := io.ReadFull(w.in, w.payload); err != nil {
		return 0, nil, err
	}
	if header[0] == refusal {
		return 0, nil, errors.New(string(w.payload))
	}
	return header[0], w.payload, nil
}

func (w *wire) receiveJSON(value any) error {
	for {
		kind, payload, err := w.receive()
		if err != nil {
			return err
		} else if kind == message {
			return json.Unmarshal(payload, value)
		}
	}
}

// isHangUp reports whether an error of a wire means that the other end has gone.
func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}
