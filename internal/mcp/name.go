package mcp

import (
	"path/filepath"
	"slices"
	"strings"
)

// LongestName is the most bytes that a server's name may have.
const LongestName = 100

// nameOf names a server after the first word of its command that is no launcher
// or option. It leaves out what may differ in a replay: folders, versions and arguments.
func nameOf(command []string, dir string) string {
	launchers := strings.Fields("env sh bash exec npx pnpx bunx npm pnpm yarn dlx node bun deno tsx uv uvx pipx python go java docker podman run")
	for word := range strings.FieldsSeq(strings.Join(command, " ")) {
		isOption := strings.HasPrefix(word, "-") || strings.Contains(word, "=")
		if !isOption && !slices.Contains(launchers, strings.TrimRight(filepath.Base(word), "0123456789.")) {
			if name := stemOf(strings.TrimPrefix(word, dir+"/")); name != "" {
				return name[:min(len(name), LongestName)]
			}
		}
	}
	return "server"
}

// stemOf returns the last part of a path or a package's name that tells servers apart, or else the very last.
func stemOf(word string) string {
	parts := strings.Split(word, "/")
	for i, part := range parts {
		part, _, _ = strings.Cut(strings.TrimPrefix(part, "@"), "@")
		part, _, _ = strings.Cut(part, ":")
		parts[i] = strings.TrimSuffix(part, filepath.Ext(part))
	}
	// The folder of a lone index.js is as likely to be a temporary one.
	if n := len(parts); n > 2 && slices.Contains([]string{"dist", "build", "src", "lib"}, parts[n-2]) {
		return parts[n-3]
	}
	return parts[len(parts)-1]
}
