package redact

import "github.com/playhead/playhead/internal/config"

// A scope is a JSON path, in steps. It covers the value there and all inside it.
// The nil scope covers everything, JSON or not.
type scope []string

func (s scope) covers(path []string) bool {
	// As in a glob, only the latest ** has to be tried at another length.
	step, retryStep, retryAt := 0, -1, 0
	for at := 0; step < len(s); {
		switch {
		case s[step] == config.AnySteps && len(path) > 0:
			step++
			retryStep, retryAt = step, at
		case at < len(path) && (s[step] == config.AnyStep || s[step] == path[at]):
			step, at = step+1, at+1
		case retryStep >= 0 && retryAt < len(path):
			retryAt++
			step, at = retryStep, retryAt
		default:
			return false
		}
	}
	return true
}
