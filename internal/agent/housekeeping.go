package agent

import (
	"strings"

	"github.com/playhead/playhead/internal/sidecar"
)

// IsHousekeeping reports whether a request to a provider's host is an agent's own
// business, such as telemetry or feature flags. sender is the agent that its
// User-Agent names, if any, and started the one that the command names.
func IsHousekeeping(request *sidecar.Request, sender, started Agent) bool {
	if sender.Name != "" {
		return sender.housekeeping != nil && sender.housekeeping(request, true)
	}
	// It may be a child program's request, which must be recorded.
	return isClaudesAlone(request) || started.housekeeping != nil && started.housekeeping(request, false)
}

// isClaudesAlone holds whatever the command is: a script may have started Claude Code.
func isClaudesAlone(request *sidecar.Request) bool {
	isPrivate := strings.HasPrefix(request.Path, "/api/") || strings.HasPrefix(request.Path, "/mcp-registry/")
	// A gateway may keep the public API at /api/v1.
	return request.Path == "/api/hello" || request.Provider == "anthropic" && isPrivate && !strings.Contains(request.Path, "/v1/")
}
