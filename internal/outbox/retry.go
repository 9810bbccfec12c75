package outbox

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	firstWait   = time.Second
	longestWait = 10 * time.Minute
	// longestAsked keeps one wrong Retry-After from closing a destination for good.
	longestAsked = time.Hour
	// A server's own error may be this delivery's doing, and would hold up the rest for ever.
	mostServerErrors = 10
)

type refusalError struct{ error }

func (e refusalError) Unwrap() error { return e.error }

// Refuse marks an error that trying again will not mend. The delivery is kept,
// and steps out of the line.
func Refuse(err error) error { return refusalError{err} }

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// Final marks the error of a delivery that must never go again, since a part of
// it has arrived. Only the error is kept, for a day.
func Final(err error) error { return finalError{err} }

// nextAttempt says whether a delivery that has failed so many times goes again, and when.
func nextAttempt(failure error, attempts int) (wait time.Duration, again bool) {
	if _, refused := errors.AsType[refusalError](failure); refused {
		return 0, false
	}
	wait = min(firstWait<<min(attempts-1, 20), longestWait)
	wait -= rand.N(wait / 4) // so that a team's machines do not all come back at once
	answer, answered := errors.AsType[*StatusError](failure)
	switch {
	case !answered:
		return wait, true
	case answer.Busy():
		return max(wait, min(answer.RetryAfter, longestAsked)), true
	}
	return wait, answer.Code >= http.StatusInternalServerError && attempts < mostServerErrors
}
