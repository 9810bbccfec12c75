package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"
)

// startProgress returns a function that shows how far some long work is, on one
// line of the terminal, and one that clears it. Quick work and a pipe get nothing.
func startProgress(doing string) (show func(done, of int), finish func()) {
	const patience, pace = 500 * time.Millisecond, 100 * time.Millisecond
	next, shown := time.Now().Add(patience), false
	isTerminal := term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	show = func(done, of int) {
		if isTerminal && time.Now().After(next) {
			fmt.Fprintf(os.Stderr, "\rplayhead: %s: %d of %d\x1b[K", doing, done, of)
			next, shown = time.Now().Add(pace), true
		}
	}
	return show, func() {
		if shown {
			fmt.Fprint(os.Stderr, "\r\x1b[K")
		}
	}
}
