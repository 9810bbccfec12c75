package demo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/terminal"
)

// A scratch is the temporary folder that holds a demo's project, and stands in
// for its home.
type scratch string

func newScratch() (scratch, error) {
	dir, err := os.MkdirTemp("", "playhead-demo-")
	if err != nil {
		return "", err
	}
	s := scratch(dir)
	if err := s.fill(); err != nil {
		return "", errors.Join(err, s.remove())
	}
	return s, nil
}

func (s scratch) fill() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return errors.Join(
		os.Mkdir(s.bin(), 0o700),
		// On PATH under its usual name, so that the recorded command reads well.
		os.Symlink(self, filepath.Join(s.bin(), "playhead")),
		os.Mkdir(s.project(), 0o700),
		os.WriteFile(filepath.Join(s.project(), markerFile), nil, 0o600),
		writeBrokenFiles(s.project()),
	)
}

func (s scratch) bin() string     { return filepath.Join(string(s), "bin") }
func (s scratch) project() string { return filepath.Join(string(s), "calendar") }
func (s scratch) store() string   { return filepath.Join(s.project(), ".playhead") }
func (s scratch) config() string  { return filepath.Join(string(s), "config") }

// closeTerminals returns once nothing that they started can write to the folder.
func (s scratch) closeTerminals() error { return terminal.FolderIn(s.config(), s.store()).CloseAll() }

func (s scratch) remove() error { return errors.Join(s.closeTerminals(), os.RemoveAll(string(s))) }

// playhead returns this binary as a command in the project.
func (s scratch) playhead(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin(), "playhead"), args...)
	cmd.Dir = s.project()
	cmd.Env = slices.Concat(env, []string{
		"PATH=" + s.bin() + ":" + cmp.Or(os.Getenv("PATH"), "/usr/bin:/bin"),
		// Named outright, in case the temporary folder is inside a git repository.
		"PLAYHEAD_DIR=" + s.store(),
		// The dashboard has the user's home, where the demo's store is not on the list.
		"PLAYHEAD_CONFIG_DIR=" + s.config(),
	})
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// bareEnv is built from nothing, so that the user's keys, base URLs, proxies
// and settings play no part.
func (s scratch) bareEnv() []string {
	env := []string{"HOME=" + string(s)}
	for _, name := range []string{"LANG", "NO_COLOR", sandbox.ChoiceVariable, "TERM", "TMPDIR", "TZ"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// desktopEnv is for the dashboard. The browser that it opens needs the user's
// home and desktop, so this one can only leave out what would steer a replay.
func desktopEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return strings.HasPrefix(name, "PLAYHEAD_") || slices.ContainsFunc(
			[]string{"_API_KEY", "_TOKEN", "_BASE_URL", "_PROXY", "_CERT_FILE"},
			func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	})
}
