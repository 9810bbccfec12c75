package terminal

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/pty"
)

// DetachKey is how a person leaves [Folder.Join].
const DetachKey = `Ctrl-\`

const (
	// Up to 64 MiB of keys wait for a program. Behind more, only a signal detaches.
	keysPerRead, maxReadsAhead = 4 << 10, 16 << 10
	// lastKeysGrace is how long those keys can put off detaching. The rest are dropped.
	lastKeysGrace = 500 * time.Millisecond
)

// ErrDetached means that the person has left, and the terminal goes on.
var ErrDetached = errors.New("detached")

// Join shows a terminal in this process's own, until its program ends or the
// person detaches. It returns the program's exit code.
func (f Folder) Join(id string, keyboard, display *os.File) (exitCode int, err error) {
	if os.Getenv(IDVariable) == id {
		return 0, errors.New("this is that terminal, and it cannot show itself")
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	defer signal.Stop(signals)
	attachment, err := f.Attach(id, sizeOf(display))
	if err != nil {
		return 0, err
	}
	defer attachment.Close()
	if mode, err := term.MakeRaw(int(keyboard.Fd())); err == nil { // else the keys come from a pipe
		defer func() { _ = term.Restore(int(keyboard.Fd()), mode) }()
	}

	detached, shown := make(chan struct{}), make(chan error, 1)
	go func() {
		if sendKeys(keyboard, attachment) {
			close(detached)
		}
	}()
	go func() { shown <- showOn(display, attachment) }()
	for {
		select {
		case err := <-shown:
			return attachment.ExitCode, err
		case <-detached:
		case received := <-signals:
			if received == syscall.SIGWINCH {
				go func() { _ = attachment.Resize(sizeOf(display)) }() // it waits its turn behind a paste
				continue
			}
		}
		attachment.Close()
		<-shown
		return 0, ErrDetached
	}
}

// sizeOf is zero for what is not a terminal.
func sizeOf(display *os.File) pty.Size {
	cols, rows, err := term.GetSize(int(display.Fd()))
	if err != nil {
		return pty.Size{}
	}
	return pty.Size{Cols: uint16(cols), Rows: uint16(rows)}
}

// sendKeys reports whether the person has detached. It reads ahead of the
// program, so that the key is seen behind a paste that the program is not reading.
func sendKeys(keyboard io.Reader, attachment *Attachment) bool {
	waiting, typed := make(chan []byte, maxReadsAhead), make(chan struct{})
	go func() {
		defer close(typed)
		for keys := range waiting {
			_ = attachment.Type(keys) // the output's side reports a lost terminal
		}
	}()
	detached := readKeys(keyboard, waiting)
	close(waiting)
	select {
	case <-typed:
	case <-time.After(lastKeysGrace):
	}
	return detached
}

// readKeys reports whether it has stopped at the key that detaches.
func readKeys(keyboard io.Reader, keys chan<- []byte) bool {
	// Programs can have the key sent as kitty's or xterm's sequence for it.
	detach := regexp.MustCompile(`\x1c|\x1b\[92;(5|69|133|197)(:1)?u|\x1b\[27;5;92~`)
	buffer := make([]byte, keysPerRead)
	for {
		n, err := keyboard.Read(buffer)
		if at := detach.FindIndex(buffer[:n]); at != nil {
			keys <- bytes.Clone(buffer[:at[0]])
			return true
		} else if err != nil {
			return false
		}
		keys <- bytes.Clone(buffer[:n])
	}
}

// showOn leaves the display with the modes that it had.
func showOn(display *os.File, attachment *Attachment) error {
	guest := supervisor.Guest{Terminal: display}
	defer func() { _ = guest.Undo() }()
	for {
		update, err := attachment.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if rows := int(sizeOf(display).Rows); update.Fresh && rows > 0 {
			_ = guest.Undo()
			// What the display shows goes into its scrollback, where clearing might lose it.
			update.Output = []byte(strings.Repeat("\n", rows) + "\x1b[H\x1b[J")
		}
		if _, err := guest.Write(update.Output); err != nil {
			return err
		}
	}
}
