package trace

import "time"

// Output is one thing that happened on the agent's terminal or pipes.
type Output struct {
	At     time.Duration // since the run's start
	Stream Stream
	Data   []byte
}

// A Stream says where output was written. The values are stored.
type Stream byte

// The streams.
const (
	Terminal Stream = 't'
	Stdout   Stream = 'o'
	Stderr   Stream = 'e'
	Resize   Stream = 'r' // Data is the terminal's new size, as "132x43"
)
