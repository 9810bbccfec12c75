package runner

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/sandbox"
)

// confine builds the run's sandbox, if it is to have one. It comes before the
// wiring, whose variables must not be scrubbed, and before anything is stored.
func (r *run) confine(ctx context.Context) (err error) {
	if !r.Sandbox && len(r.Folders) > 0 {
		return r.lockIn(ctx, r.policy())
	} else if !r.Sandbox {
		return nil
	}
	policy := r.policy()
	if err := r.contain(&policy); err != nil {
		return err
	}
	if r.plan, err = sandbox.Prepare(policy); err != nil {
		return err
	}
	r.disguisePlan()
	if r.box, err = r.startSandbox(ctx); err != nil {
		return err
	}
	removed := r.scrub(r.launch.Env)
	for name, value := range r.plan.Env {
		if r.launch.Env[name] == "" || !slices.Contains(r.Config.Sandbox.Env, name) {
			r.launch.Env[name] = value
		}
	}
	r.record.Sandboxed, r.withheld = true, describeWithheld(r.plan.Masked, removed)
	for _, note := range r.plan.Notes {
		sayNow(note)
	}
	return nil
}

// describeWithheld gives the ways in which a sandbox may keep an agent from its model.
func describeWithheld(masked, removed []string) (lines []string) {
	const most = 8
	describe := func(fault, key string, names []string) {
		if len(names) > most {
			fault += fmt.Sprintf(" (these, and %d more)", len(names)-most)
		}
		if len(names) > 0 {
			lines = append(lines, fault+". For those that it needs, "+sandbox.Advice(key, names[:min(len(names), most)]...))
		}
	}
	describe("the sandbox showed it .env files as empty", "unmask", masked)
	describe("the sandbox took variables out of its environment", "env", removed)
	return append(lines,
		"it needs files outside the project, which the sandbox shows only if [sandbox] read lists them",
		"it has no login that the sandbox can reach: log in outside the sandbox first")
}

func (r *run) policy() sandbox.Policy {
	settings, files := r.Config.Sandbox, r.stateOwner().Files(&r.launch)
	return sandbox.Policy{
		Dir: r.workDir, Project: project.Root(r.Dir), Scratch: r.launch.Scratch, Env: r.launch.Own,
		Programs: []string{r.path, r.record.Agent.Path}, Self: ownBinary(),
		Read: settings.Read, Write: settings.Write, Unmask: settings.Unmask, NoNesting: settings.NoNesting,
		Folders: r.Folders, Secret: r.ownFolders(), State: stateOf(files), Hooks: files.Hooks,
	}
}

func stateOf(files agent.Files) sandbox.State {
	return sandbox.State{Folders: files.Folders, Copies: files.Copies, Private: files.Private, Read: files.Read}
}

// ownFolders returns playhead's, which no agent may see.
func (r *run) ownFolders() []string {
	return []string{config.UserDir(), project.StoreDir(r.Dir), filepath.Join(project.Root(r.Dir), ".playhead")}
}

// listen opens the sidecar's port, on the loopback that the agent has.
func (r *run) listen(ctx context.Context) (net.Listener, error) {
	switch {
	case r.listener != nil: // the sandbox had to know it beforehand
		return r.listener, nil
	case r.box != nil:
		return r.box.Listen(ctx, 0)
	}
	return listenOnHost(ctx, 0)
}

// leaveSandbox ends the sandbox, and names what it could not protect.
func (r *run) leaveSandbox() {
	if r.box == nil {
		return
	}
	r.box.Close()
	for _, path := range r.plan.Changed() {
		sayNow("warning: " + path + " was made or changed during the run, and git or an agent may run what it says. " +
			"If that was not you, look at it before you use them here")
	}
	for _, path := range r.plan.Moved() {
		sayNow("warning: the hidden file " + path + " was moved or removed during the run: the next run may not find it to hide it")
	}
}
