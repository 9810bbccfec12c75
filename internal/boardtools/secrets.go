package boardtools

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/playhead/playhead/internal/askvault"
	"github.com/playhead/playhead/internal/mcp"
)

// secretTools go by the vault's service, and not by the tape: each replay has stand-ins of its own.
func secretTools(sidecarURL string) []mcp.Tool {
	list := tool{name: "list_secrets", about: "List the secrets that you may use now, and how. You never get a value.", reads: true}
	ask := tool{
		name: "ask_for_secret", about: "Ask the person to let this run use a secret, and wait for the answer.",
		takes: []parameter{words("name", "such as GITHUB_TOKEN"), words("reason", "what you need it for")},
	}
	asking := ask.offer(func(ctx context.Context, given json.RawMessage) (string, error) {
		a, err := ask.read(given)
		if err != nil {
			return "", err
		}
		held, err := askvault.Ask(ctx, sidecarURL, a.Name, a.Reason)
		return held.String(), err
	})
	asking.Waits = true
	return []mcp.Tool{list.offer(func(ctx context.Context, _ json.RawMessage) (string, error) {
		all, err := askvault.List(ctx, sidecarURL)
		if len(all) == 0 {
			return "No secret is granted to this run.", err
		}
		var lines []string
		for _, held := range all {
			lines = append(lines, held.String())
		}
		return strings.Join(lines, "\n"), nil
	}), asking}
}
