package playhead

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
)

// ErrBlocked is in the error of a tool that was not run, since it writes and the
// recording has no such call. That error's text is written for the model.
var ErrBlocked = errors.New("playhead: the call was blocked")

func standardTargets() []error {
	return []error{
		ErrBlocked, context.Canceled, context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF,
		fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid, fs.ErrClosed,
	}
}

type storedError struct {
	Message string   `json:"message"`
	Is      []string `json:"is,omitempty"` // the texts of the targets that it matched
}

func describe(err error, targets []error) *storedError {
	if err == nil {
		return nil
	}
	stored := &storedError{Message: err.Error()}
	for _, target := range targets {
		if errors.Is(err, target) {
			stored.Is = append(stored.Is, target.Error())
		}
	}
	return stored
}

func (s *storedError) rebuild(targets []error) error {
	if s == nil {
		return nil
	}
	err := &replayedError{message: s.Message}
	for _, target := range targets {
		if target == nil || !slices.Contains(s.Is, target.Error()) {
			continue
		}
		if target.Error() == s.Message {
			return target // which some callers compare with ==
		}
		err.wrapped = append(err.wrapped, target)
	}
	return err
}

type replayedError struct {
	message string
	wrapped []error
}

func (e *replayedError) Error() string   { return e.message }
func (e *replayedError) Unwrap() []error { return e.wrapped }
