package runner

import (
	"fmt"
	"os"

	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/trace"
)

// ForReplay completes a spec so that it replays a recording, for a person who is
// in the folder here. The spec's own command, if it has one, runs there. The
// recorded command runs where it ran before, unless that is in another checkout:
// a copy of a project must not replay into the original.
func ForReplay(spec Spec, recording trace.Run, here string) (Spec, error) {
	if recording.Status == trace.Running {
		return spec, fmt.Errorf("run %s is still being recorded: replay it once it has ended", recording.ID)
	}
	spec.Recording, spec.Dir = &recording, here
	spec.Sandbox = recording.Sandboxed && !spec.NoSandbox
	if len(spec.Command) > 0 {
		return spec, nil
	}
	if err := spec.allowCommand(recording); err != nil {
		return spec, err
	}
	spec.Command = recording.Command
	if info, err := os.Stat(recording.Workspace); err == nil && info.IsDir() && sameFolder(project.Worktree(recording.Workspace), project.Worktree(here)) {
		spec.Dir = recording.Workspace
	}
	return spec, nil
}

// checkStrayWrites refuses a replay in another checkout if the answers name the
// recording's, since the agent's tools would then change the files there.
func (r *run) checkStrayWrites() error {
	was := r.Recording.Workspace
	if _, err := os.Stat(was); err != nil || r.Confirmed || sameFolder(project.Worktree(was), project.Worktree(r.Dir)) {
		return nil //nolint:nilerr // a folder that is gone cannot be harmed
	}
	n, err := r.playback.FirstToolUseWith(project.Worktree(was))
	if err != nil || n == 0 {
		return err
	}
	return SetupError{fmt.Errorf("recorded call %d has the agent use a path in %s, so a replay here would change the files there: "+
		"replay it in that folder, or give --yes", n, project.Worktree(was))}
}

func sameFolder(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
