package trace

import "time"

// Output is one thing that happened on the agent's terminal or pipes.
type Output struct {
	At     time.Duration // since the run's start
	Stream Stream
	Data   []byte
}

// A Stream says where output was written, or how input came. The values are stored.
type Stream byte

// The streams.
const (
	Terminal Stream = 't'
	Stdout   Stream = 'o'
	Stderr   Stream = 'e'
	Resize   Stream = 'r' // Data is the terminal's new size, as "132x43"

	Keys  Stream = 'k'
	Stdin Stream = 'i' // what the agent has read from a pipe or a file
	Note  Stream = 'n' // Data is one of the notes below, and for some a space and a value
)

// The notes, which say what a replay must know about input besides its bytes.
const (
	NoteTerminal = "terminal" // the run has one, on these descriptors: "012"
	NoteMode     = "mode"     // the [KeyMode] of the keys that follow
	NotePassword = "password" // a line was typed here, and not stored
	NoteHeld     = "held"     // this many bytes that were typed here are stored with the next keys
	NoteOffered  = "offered"  // the standard input that follows could be read from here on
	NoteEnd      = "end"      // standard input ends
	NoteCut      = "cut"      // the rest of it was not stored
	NoteSignal   = "signal"   // the agent was sent the one with this number
)

// IsShown tells what the agent wrote, and on how large a screen, from what it was given.
func (s Stream) IsShown() bool { return s == Terminal || s == Stdout || s == Stderr || s == Resize }

// IsText reports whether the bytes are the agent's or the person's, and so may need masking.
func (s Stream) IsText() bool { return s != Resize && s != Note }

// A KeyMode is how a terminal treats what is typed. The values are stored.
type KeyMode string

// The modes of a terminal.
const (
	ByLine KeyMode = "lines"  // it edits and echoes a line
	ByKey  KeyMode = "keys"   // the program gets each key
	Hidden KeyMode = "hidden" // by line and with no echo, as for a password
)
