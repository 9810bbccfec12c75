package supervisor

import (
	"bytes"
	"encoding/gob"
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
)

// maxFiles is the most descriptors that come with one message.
const maxFiles = 4

// A link is one end of the socket between the host and the supervisor. Messages
// are gobs because JSON would alter arguments that are not UTF-8. Any goroutine
// may send, and one receives.
type link struct {
	conn *net.UnixConn

	decoder *gob.Decoder
	files   []*os.File // received, and not yet taken

	sending sync.Mutex
	encoder *gob.Encoder
	encoded bytes.Buffer
}

func newLinkPair() (ours *link, theirs *os.File, err error) {
	// macOS has no SOCK_CLOEXEC, so keep forks out until the flag is set.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	near, far := os.NewFile(uintptr(fds[0]), "link"), os.NewFile(uintptr(fds[1]), "link")
	if ours, err = adoptLink(near); err != nil {
		_ = far.Close()
		return nil, nil, err
	}
	return ours, far, nil
}

// adoptLink is newLink, and closes socket.
func adoptLink(socket *os.File) (*link, error) {
	defer socket.Close()
	return newLink(socket)
}

// newLink works on a duplicate of socket.
func newLink(socket *os.File) (*link, error) {
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		_ = conn.Close()
		return nil, errors.New("not a Unix socket")
	}
	l := &link{conn: unixConn}
	l.encoder, l.decoder = gob.NewEncoder(&l.encoded), gob.NewDecoder(l)
	return l, nil
}

func (l *link) send(message any, files ...*os.File) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	l.encoded.Reset()
	if err := l.encoder.Encode(message); err != nil {
		return err
	}
	if len(files) > 0 {
		var fds []int
		for _, file := range files {
			fds = append(fds, int(file.Fd()))
		}
		if _, _, err := l.conn.WriteMsgUnix(l.encoded.Next(1), syscall.UnixRights(fds...), nil); err != nil {
			return err
		}
	}
	_, err := l.conn.Write(l.encoded.Bytes())
	return err
}

// order sends a message whose loss needs no handling: a dead supervisor is
// noticed by the goroutine that receives.
func (l *link) order(o order) { _ = l.send(o) }

func (l *link) receive(message any) error { return l.decoder.Decode(message) }

// receiveAll yields the messages that follow, and is closed when the other end
// is. The caller must drain it, or exit.
func receiveAll[Message any](l *link) <-chan Message {
	messages := make(chan Message)
	go func() {
		defer close(messages)
		for {
			var message Message
			if l.receive(&message) != nil {
				return
			}
			messages <- message
		}
	}()
	return messages
}

// takeFile returns the next descriptor that came with a message, or nil.
func (l *link) takeFile() *os.File {
	if len(l.files) == 0 {
		return nil
	}
	file := l.files[0]
	l.files = l.files[1:]
	return file
}

// Read feeds the decoder, and sets aside the descriptors that arrive.
func (l *link) Read(p []byte) (int, error) {
	control := make([]byte, syscall.CmsgSpace(4*maxFiles))
	n, controlLen, _, _, err := l.conn.ReadMsgUnix(p, control)
	if err != nil {
		return 0, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:controlLen])
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message)
		for _, fd := range fds {
			l.files = append(l.files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	return n, err
}

func (l *link) close() { _ = l.conn.Close() }
