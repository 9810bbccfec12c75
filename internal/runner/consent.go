package runner

import (
	"fmt"

	"github.com/playhead/playhead/internal/trace"
)

// allowCommand decides whether a recording's own command may be started. Someone
// else may have chosen that of an imported run, so it needs the person's consent.
func (s *Spec) allowCommand(recording trace.Run) error {
	switch {
	case !recording.HasCommand():
		return fmt.Errorf("run %s has no recorded command: give one after --", recording.ID)
	case !recording.Imported, s.Confirmed:
		return nil
	case s.Consent == nil:
		return fmt.Errorf("run %s is imported, and nobody has agreed to start its command", recording.ID)
	}
	return s.Consent(recording)
}
