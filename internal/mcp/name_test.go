package mcp

import (
	"strings"
	"testing"
)

func TestAServerIsNamedAfterWhatStaysTheSameInAReplay(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@1.2.3 /work":  "server-filesystem",
		"node /x/node_modules/@scope/server-everything/dist/index.js": "server-everything",
		"python3.12 /work/tickets.py --port 1":                        "tickets",
		"node /work/dist/index.js":                                    "index",
		"env TOKEN=secret uvx mcp-server-git":                         "mcp-server-git",
		"docker run -i --rm ghcr.io/github/github-mcp-server:v1":      "github-mcp-server",
		"go run .": "server",
	} {
		if got := nameOf(strings.Fields(command), "/work"); got != want {
			t.Errorf("%s is named %q, want %q", command, got, want)
		}
	}
}
