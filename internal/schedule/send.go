package schedule

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/typist"
	"github.com/playhead/playhead/pty"
)

// patience is how long an agent has to show what was pasted.
const patience = 30 * time.Second

var (
	errGone     = errors.New("its agent has ended")
	errNotShown = errors.New("the agent did not show the pasted text, so Enter was not pressed; it may have been asking something")
)

func (c *courier) isThere(s Schedule) bool { return agentIn(c.store, c.terminals, s.Terminal) == s.Run }

// send pastes a text, and presses Enter once the screen shows it: at one of the
// agent's own questions, a blind Enter would say yes.
func (c *courier) send(ctx context.Context, s Schedule, text string) error {
	viewer, err := c.terminals.Attach(s.Terminal, pty.Size{})
	if err != nil {
		return errGone
	}
	defer viewer.Close()

	outcome := make(chan error, 3) // the paste, the Enter and the screen each report at most once
	sender := typist.NewSender(strings.TrimSpace(text), func(keys []byte) {
		err := errGone // and a shell may have the terminal again
		if c.isThere(s) {
			err = viewer.Type(keys)
		}
		if err != nil || string(keys) == "\r" {
			outcome <- err
		}
	})
	defer sender.Close()
	go func() {
		for update, err := viewer.Next(); err == nil; update, err = viewer.Next() {
			sender.Output(update.Output)
		}
		if pressedEnter := sender.Close(); !pressedEnter {
			outcome <- errGone
		}
	}()
	select {
	case err := <-outcome:
		return err
	case <-time.After(patience):
		return errNotShown
	case <-ctx.Done():
		return ctx.Err()
	}
}
