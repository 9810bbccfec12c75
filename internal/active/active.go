// Package active lets a program find the sidecar of the run that it serves.
//
// A run calls [Announce], and the program [Find]. That tries three ways, since
// MCP clients scrub the environment and a sandbox hides the store: PLAYHEAD_URL,
// the file that the supervisor above the program names, and the project's
// active.json. None of them can lead further than loopback.
package active

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/trace"
)

// KindVariable holds the run's kind, beside PLAYHEAD_URL.
const KindVariable = "PLAYHEAD_KIND"

// ErrNoRun means that the caller is in no run, and can tell of none that it is meant for.
var ErrNoRun = errors.New("no run")

// A Run is one that is going on.
type Run struct {
	ID   string        `json:"id"`
	Kind trace.RunKind `json:"kind"`
	URL  string        `json:"url"` // its sidecar's, with the token
	PID  int           `json:"pid"` // of the process that has the sidecar
	Dir  string        `json:"dir"` // where its agent started

	// A run that this one starts has these too.
	Thread   string `json:"thread,omitempty"`
	Terminal string `json:"terminal,omitempty"`
}

// Replays reports whether the run has answers from a recording. A program that
// cannot reach such a run must not carry on by itself.
func (r Run) Replays() bool { return r.Kind == trace.Replay || r.Kind == trace.Fork }

// Find returns the run for this process, which works in dir. It tells warn what
// it has chosen to ignore. Any error but an [ErrNoRun] means that the process is
// part of a run and cannot tell where its sidecar is.
func Find(dir string, warn func(message string)) (Run, error) {
	if run, err := Around(warn); !errors.Is(err, ErrNoRun) {
		return run, err
	}
	listed, err := inProject(dir)
	if given := (Run{Kind: trace.RunKind(os.Getenv(KindVariable))}); given.Replays() && !listed.Replays() {
		return Run{}, fmt.Errorf("%s says that this is part of a %s, whose sidecar cannot be found: pass on PLAYHEAD_URL too", KindVariable, given.Kind)
	}
	return listed, err
}

// Around is [Find] for a program that speaks as its run, and so must not join one that is merely going on.
func Around(warn func(message string)) (Run, error) {
	address := os.Getenv("PLAYHEAD_URL")
	if address != "" && !isLoopback(address) {
		warn("PLAYHEAD_URL is ignored, since it is not an http URL with a loopback address")
		address = ""
	}
	given := Run{URL: address, Kind: trace.RunKind(os.Getenv(KindVariable))}
	if given.URL != "" && given.Kind != "" {
		return given, nil
	}
	above, err := Enclosing()
	if given.URL != "" {
		given.Kind = above.Kind // a client may pass on the one variable alone
		return given, nil
	}
	return above, err
}

// Enclosing returns the run that this process descends from. That is alive, and
// in a sandbox its PID would mean nothing.
func Enclosing() (Run, error) {
	path, inside := supervisor.Above(os.Getppid())
	if !inside {
		return Run{}, ErrNoRun
	}
	runs, err := read(path)
	if err == nil && (len(runs) != 1 || !isLoopback(runs[0].URL)) {
		err = fmt.Errorf("%s has been changed", path)
	}
	if err != nil {
		return Run{}, fmt.Errorf("this is part of a run, whose sidecar cannot be found: %w", err)
	}
	return runs[0], nil
}

func inProject(dir string) (Run, error) {
	path := filepath.Join(project.StoreDir(dir), FileName)
	runs, err := read(path)
	if errors.Is(err, os.ErrNotExist) || err == nil && len(runs) == 0 {
		return Run{}, fmt.Errorf("%w is going on in this project", ErrNoRun)
	} else if err != nil {
		return Run{}, fmt.Errorf("%w can be found: %w", ErrNoRun, err)
	}
	if runs = slices.DeleteFunc(runs, func(r Run) bool { return !isLoopback(r.URL) }); len(runs) == 0 {
		return Run{}, fmt.Errorf("%w can be found: %s does not point at loopback", ErrNoRun, path)
	}
	if runs = slices.DeleteFunc(runs, Run.hasEnded); len(runs) == 0 {
		return Run{}, fmt.Errorf("%w is going on: %s names no live process of this user's", ErrNoRun, path)
	}
	count := len(runs)
	if count > 1 {
		here := project.Worktree(dir)
		runs = slices.DeleteFunc(runs, func(r Run) bool { return project.Worktree(r.Dir) != here })
	}
	if len(runs) != 1 {
		return Run{}, fmt.Errorf("%w can be chosen: %d are going on in this project, and PLAYHEAD_URL names none of them", ErrNoRun, count)
	}
	return runs[0], nil
}

// isLoopback takes no name, not even localhost: a resolver decides where that leads.
func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" || parsed.User != nil {
		return false
	}
	ip, err := netip.ParseAddr(parsed.Hostname())
	return err == nil && ip.IsLoopback()
}
