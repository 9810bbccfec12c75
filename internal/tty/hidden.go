package tty

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/term"
)

// ReadHidden asks at a terminal for something that must not be shown. Unlike a
// terminal's own line editing it cuts no long line short, and takes a paste of
// several lines whole, where the rest would reach the shell as commands.
func ReadHidden(in *os.File, out io.Writer, prompt string) ([]byte, error) {
	state, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(int(in.Fd()), state) }()
	fmt.Fprint(out, "\x1b[?2004h"+prompt)
	defer fmt.Fprint(out, "\x1b[?2004l\r\n")

	var line hiddenLine
	for buffer := make([]byte, 4096); ; {
		n, err := in.Read(buffer)
		if err != nil {
			return nil, err
		}
		if done, err := line.take(buffer[:n]); done || err != nil {
			return line.text, err
		}
	}
}

type hiddenLine struct {
	text    []byte
	pasting bool
}

// take ends the line only at an Enter that nothing follows, for terminals that do not mark a paste.
func (l *hiddenLine) take(keys []byte) (done bool, err error) {
	const ctrlC, ctrlD, ctrlH, ctrlU, backspace = 3, 4, 8, 21, 127
	keys = bytes.ReplaceAll(keys, []byte("\r\n"), []byte("\n"))
	for i, key := range keys {
		switch key {
		case ctrlC:
			return false, errors.New("interrupted")
		case ctrlD:
			return true, nil
		case ctrlU:
			l.text = nil
		case ctrlH, backspace:
			_, size := utf8.DecodeLastRune(l.text)
			l.text = l.text[:len(l.text)-size]
		case '\r', '\n':
			if done = !l.pasting && i == len(keys)-1; !done {
				l.text = append(l.text, '\n')
			}
		default:
			l.text = append(l.text, key)
			if text, begins := bytes.CutSuffix(l.text, []byte("\x1b[200~")); begins {
				l.text, l.pasting = text, true
			} else if text, ends := bytes.CutSuffix(l.text, []byte("\x1b[201~")); ends {
				l.text, l.pasting = text, false
			}
		}
	}
	if done && bytes.ContainsRune(l.text, '\x1b') {
		return false, errors.New("a key such as an arrow was pressed, which cannot edit what is hidden: try again")
	}
	return done, nil
}
