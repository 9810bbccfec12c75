package supervisor

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/tty"
)

// lineEditing is the flags that a program clears when it wants the keyboard for
// itself.
const lineEditing = unix.ICANON | unix.ECHO | unix.ISIG

func getMode(terminal *os.File) (mode unix.Termios, err error) {
	err = tty.Control(terminal, func(fd int) error {
		got, err := unix.IoctlGetTermios(fd, getModeRequest)
		if err == nil {
			mode = *got
		}
		return err
	})
	return mode, err
}

// setMode keeps what has been typed, and does not wait for output.
func setMode(terminal *os.File, mode unix.Termios) error {
	return tty.Control(terminal, func(fd int) error {
		return unix.IoctlSetTermios(fd, setModeRequest, &mode)
	})
}

// rawInput returns mode with every key passed on as it is.
func rawInput(mode unix.Termios) unix.Termios {
	mode.Iflag &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	mode.Lflag &^= lineEditing | unix.ECHONL | unix.IEXTEN
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	return mode
}

// cooked returns mode as it was before a shell's prompt or a pager changed it.
func cooked(mode unix.Termios) unix.Termios {
	mode.Iflag |= unix.ICRNL
	mode.Oflag |= unix.OPOST | unix.ONLCR
	mode.Lflag |= lineEditing | unix.IEXTEN
	return mode
}

// addsReturns reports whether the terminal turns "\n" into "\r\n".
func addsReturns(mode unix.Termios) bool {
	return mode.Oflag&unix.OPOST != 0 && mode.Oflag&unix.ONLCR != 0
}

// A modeChange is what we did to the user's terminal.
type modeChange struct{ From, To unix.Termios }

func (c modeChange) inEffect(terminal *os.File) bool {
	now, err := getMode(terminal)
	return err == nil && now.Iflag == c.To.Iflag && now.Oflag == c.To.Oflag &&
		now.Lflag&lineEditing == c.To.Lflag&lineEditing
}

// undo does nothing if a shell or a pager has set a mode of its own since.
func (c modeChange) undo(terminal *os.File) {
	if c.inEffect(terminal) {
		_ = setMode(terminal, c.From)
	}
}
