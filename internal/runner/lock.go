package runner

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/fspath"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/supervisor"
)

// RunShell runs a person's shell, whose program is at path, confined to the
// Folders of a spec. It has no sidecar, and stores nothing.
func RunShell(ctx context.Context, spec Spec, path string) (exitCode int, err error) {
	r := newRun(spec)
	r.lockTo(spec.Folders)
	closeStreams, err := r.openStreams()
	if err != nil {
		return ExitFailure, err
	}
	defer closeStreams()
	folder, err := scratch.New("shell")
	if err != nil {
		return ExitFailure, err
	}
	defer folder.Close()
	r.path, r.launch.Scratch, r.launch.Env["PWD"] = path, folder.Path, r.workDir

	policy, files := r.policy(), agent.FilesOfAll(&r.launch)
	policy.Programs, policy.Hooks = []string{path}, files.Hooks
	policy.State = stateOf(files)
	policy.State.Read = append(policy.State.Read, sandbox.ShellFiles(r.launch.Own)...)
	if err := r.lockIn(ctx, policy); err != nil {
		return ExitFailure, err
	}
	defer r.leaveSandbox()
	return r.control.run(supervisor.Spec{
		Path: path, Args: r.Command, Env: r.launch.Env.Pairs(), Dir: r.workDir, Sandbox: r.box,
		Stdin: r.streams[0], Stdout: r.streams[1], Stderr: r.streams[2],
	})
}

// lockTo has the run start in the first of its folders, unless it is in one already.
func (r *run) lockTo(folders []string) {
	here, _ := filepath.EvalSymlinks(r.Dir)
	if r.Folders = folders; len(folders) > 0 && !slices.ContainsFunc(folders, func(folder string) bool { return fspath.Within(here, folder) }) {
		r.workDir, r.launch.Dir = folders[0], folders[0]
	}
	r.launch.Sandboxed = r.Sandbox || len(folders) > 0
}

// lockIn confines to its folders what is to have no sandbox. Its network, its
// variables and its .env files stay as they are.
func (r *run) lockIn(ctx context.Context, policy sandbox.Policy) (err error) {
	policy.HostNetwork, policy.Unmask = true, []string{"/**"}
	if r.plan, err = sandbox.Prepare(policy); err != nil {
		return err
	}
	if r.box, err = r.startSandbox(ctx); err != nil {
		return err
	}
	maps.Copy(r.launch.Env, r.plan.Env)
	for _, note := range r.plan.Notes {
		sayNow(note)
	}
	return nil
}
