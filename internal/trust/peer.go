package trust

import "github.com/playhead/playhead/internal/supervisor"

// RequirePersonAt is [RequirePerson] for another process, such as the one at the
// far end of a socket.
func RequirePersonAt(pid int) error {
	if pid <= 0 {
		return nil
	}
	parent, args := inspect(pid)
	if len(args) > 1 && args[1] == supervisor.Command {
		return ErrInsideRun
	}
	return RequirePersonAt(parent)
}
