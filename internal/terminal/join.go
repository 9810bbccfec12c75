package terminal

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/pty"
)

// DetachKey is how a person leaves [Folder.Join].
const DetachKey = `Ctrl-\`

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

// sendKeys reports whether the person has detached.
func sendKeys(keyboard io.Reader, attachment *Attachment) bool {
	// Programs can have the key sent as kitty's or xterm's sequence for it.
	detach := regexp.MustCompile(`\x1c|\x1b\[92;(5|69|133|197)(:1)?u|\x1b\[27;5;92~`)
	buffer := make([]byte, 32<<10)
	for {
		n, err := keyboard.Read(buffer)
		if at := detach.FindIndex(buffer[:n]); at != nil {
			_ = attachment.Type(buffer[:at[0]])
			return true
		}
		if err != nil || attachment.Type(buffer[:n]) != nil {
			return false
		}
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
