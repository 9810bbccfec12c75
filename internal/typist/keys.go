package typist

import (
	"bytes"
	"slices"
	"strings"
)

const (
	ctrlC  = "\x03"
	ctrlD  = "\x04"
	escape = 0x1b
)

// interrupts is Ctrl-C as it is, in the kitty protocol, with Num Lock on there, and as xterm can send it.
func interrupts() []string { return []string{ctrlC, "\x1b[99;5", "\x1b[99;133", "\x1b[27;5;99~"} }

func hasInterrupt(keys []byte) bool {
	return slices.ContainsFunc(interrupts(), func(key string) bool { return bytes.Contains(keys, []byte(key)) })
}

// isQuitKey reports whether agents take two quick presses of a key for something else than two slow ones.
func isQuitKey(keys []byte) bool {
	key := string(keys)
	return hasInterrupt(keys) || key == ctrlD || key == "\x1b" || key == "\x1b[27u" || strings.HasPrefix(key, "\x1b[100;5")
}

// isText counts Backspace in.
func isText(keys []byte) bool {
	return !slices.ContainsFunc(keys, func(b byte) bool { return b < ' ' })
}

func endsLine(keys []byte) bool { return bytes.ContainsAny(keys, "\r\n"+ctrlC+ctrlD) }
