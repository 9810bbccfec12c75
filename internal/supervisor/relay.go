package supervisor

import (
	"os"

	"github.com/playhead/playhead/internal/tty"
)

// A relay passes on one of the agent's outputs, less what the run's screen hides.
type relay struct {
	*tty.Relay
	rest func() // nil without a screen
}

func (s *streams) startRelay(source *os.File, deliver func([]byte) error) *relay {
	if s.secrets == nil {
		return &relay{Relay: tty.StartRelay(source, deliver)}
	}
	filter := s.secrets.Filter()
	show := func(data []byte) error {
		if len(data) == 0 {
			return nil
		}
		return deliver(data)
	}
	return &relay{
		Relay: tty.StartRelay(source, func(data []byte) error { return show(filter.Next(data)) }),
		rest:  func() { _ = show(filter.Rest()) }, // deliver keeps the errors that matter
	}
}

// Finish also delivers what the screen held back.
func (r *relay) Finish() {
	if r.Relay.Finish(); r.rest != nil {
		r.rest()
	}
}
