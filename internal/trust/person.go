package trust

import (
	"errors"
	"os"

	"github.com/playhead/playhead/internal/supervisor"
)

// errInsideRun means that the caller is an agent, or something that one started.
var errInsideRun = errors.New("this is for a person to do, and the caller is part of a run")

// RequirePerson fails if a run's supervisor is among this process's ancestors.
// On Linux that adopts orphans, so neither setsid nor a double fork leaves it.
//
// Without the sandbox this is a seat belt: an agent can have some other program
// of the user's make the call, or write the records itself.
func RequirePerson() error { return RequirePersonAt(os.Getppid()) }

// RequirePersonAt is [RequirePerson] for another process, such as the one at the
// far end of a socket.
func RequirePersonAt(pid int) error {
	if _, inside := supervisor.Above(pid); inside {
		return errInsideRun
	}
	return nil
}
