package runner

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/trace"
)

// ForReplay completes a spec so that it replays a recording, for a person who is
// in the folder here. Its Dir is then the folder of theirs that the run's stands for.
func ForReplay(spec Spec, recording trace.Run, here string) (Spec, error) {
	if recording.Status == trace.Running {
		return spec, fmt.Errorf("run %s is still being recorded: replay it once it has ended", recording.ID)
	}
	if recording.Imported && spec.NoSandbox {
		return spec, fmt.Errorf("run %s is imported, so it runs only in the sandbox: leave out --no-sandbox", recording.ID)
	}
	if recording.Files.ArePartial() && !spec.CurrentFiles {
		return spec, fmt.Errorf("run %s has only the files that it changed: give --files current", recording.ID)
	}
	spec.Recording, spec.Dir, spec.Sandbox = &recording, here, !spec.NoSandbox
	if len(spec.Command) > 0 {
		return spec, nil
	}
	if err := spec.allowCommand(recording); err != nil {
		return spec, err
	}
	spec.Command = recording.Command
	spec.Dir = counterpart(spec, here)
	return spec, nil
}

// counterpart returns the recording's folder, or the like of it in the checkout
// around here: a copy of a project has nothing to do with the original.
func counterpart(spec Spec, here string) string {
	top := project.Root // the recording's own worktree has its ignored folders
	if spec.CurrentFiles || spec.InPlace {
		top = project.Worktree
	}
	if was := spec.Recording.Workspace; isFolder(was) && fspath.Same(top(was), top(here)) {
		return was
	}
	checkout := project.Workspace(here, environ.Parse(os.Environ()))
	if dir := filepath.Join(checkout, below(spec.Recording.Files.Root, spec.Recording.Workspace)); spec.Recording.Files.Root != "" && isFolder(dir) {
		return dir
	}
	return here
}

// below returns the way from top down to dir, or "." if dir is not below it.
func below(top, dir string) string {
	way, _ := fspath.Below(top, dir)
	return cmp.Or(way, ".")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
