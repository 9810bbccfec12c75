// Package capture preloads the capture modules into a run's Node and Python
// programs, and reads back what they saw.
//
// [Preload] writes the modules into a folder, beside two files. From "settings"
// they read the [Settings], one a line. To "connections" they add the host:port
// of each direct connection, which [DirectConnections] returns.
//
// A module acts only while PLAYHEAD_URL names its own sidecar, so those of a run
// around this one can stay in the environment.
package capture

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	modules "github.com/playhead/playhead/sdk/capture"
)

// Settings is what the modules are told.
type Settings struct {
	Sidecar string // host:port
	Block   bool   // refuse direct connections
	Hosts   []Host // whose requests go to the sidecar
	// SpareOpenAIURL lets Node's module unset OPENAI_BASE_URL for a program that
	// it would mislead.
	SpareOpenAIURL bool
}

// A Host is an origin whose name may have wildcards, each within one label.
type Host struct{ Scheme, Pattern, Port string }

// Preload writes the modules into a new folder, and makes programs that are
// started with env load them. PLAYHEAD_CAPTURE=off in env turns it off.
func Preload(folder string, env environ.Env, settings Settings) error {
	if env["PLAYHEAD_CAPTURE"] == "off" {
		return nil
	}
	folder, err := filepath.Abs(folder) // a program may change its working folder
	if err != nil {
		return err
	}
	if err := write(folder, settings); err != nil {
		return fmt.Errorf("write the capture modules: %w", err)
	}
	env.PreloadInNode(filepath.Join(folder, "node", "preload.cjs"))
	if !strings.Contains(folder, ":") { // PYTHONPATH has no way to quote one
		env.Prepend("PYTHONPATH", filepath.Join(folder, "python"), ":")
	}
	return nil
}

func write(folder string, settings Settings) error {
	if err := os.CopyFS(folder, modules.Modules); err != nil {
		return err
	}
	guard, openAIURL := "warn", "needed"
	if settings.Block {
		guard = "block"
	}
	if settings.SpareOpenAIURL {
		openAIURL = "spare"
	}
	lines := []string{settings.Sidecar, guard, expression(settings.Hosts), openAIURL}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "settings"), []byte(strings.Join(lines, "\n")), 0o600),
		os.WriteFile(filepath.Join(folder, connectionsFile), nil, 0o600),
	)
}

// expression matches scheme://name:port in lower case, and means the same in
// JavaScript, Python and Go.
func expression(hosts []Host) string {
	wildcards := strings.NewReplacer(`\*`, `[a-z0-9_-]*`)
	origins := make([]string, len(hosts))
	for i, host := range hosts {
		origins[i] = wildcards.Replace(regexp.QuoteMeta(host.Scheme + "://" + net.JoinHostPort(host.Pattern, host.Port)))
	}
	return "^(?:" + strings.Join(origins, "|") + ")$"
}
