package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/stage"
	"github.com/playhead/playhead/internal/tape"
)

// asOutside reports whether the run repeats one of the person's own that had no sandbox.
func (r *run) asOutside() bool {
	return r.Recording != nil && !r.Recording.WasConfined() && !r.Recording.Imported
}

// stateOwner is the agent whose state a replay needs: a script may have started a known one.
func (r *run) stateOwner() agent.Agent {
	if r.agent.Name == "" && r.Recording != nil {
		return agent.ByName(r.Recording.Agent.Name)
	}
	return r.agent
}

// state says what the stage copies of the agent's own. Only a fork has the real login.
func (r *run) state() stage.State {
	owner := r.stateOwner()
	files := owner.Files(&r.launch)
	past := sync.OnceValue(func() agent.Past { return tape.Past(r.Store, *r.Recording) })
	_, err := os.Lstat(files.Settings)
	lacksSettings := files.Settings != "" && err != nil
	if lacksSettings && !slices.Contains(files.Copies, files.Settings) {
		files.Copies = append(files.Copies, files.Settings)
	}
	return stage.State{
		Files: files, Unconfined: !r.Sandbox, KeepLogin: r.Fork != nil && !r.Recording.Imported, FollowLinks: r.asOutside(),
		Edit: func(path, text string) string {
			switch {
			case lacksSettings && path == files.Settings:
				return owner.SettingsFor(past())
			case r.Fork != nil:
				return text
			case path != files.Login:
				return owner.ApproveKey(filepath.Base(path), text, tape.Placeholder)
			case text == "":
				text = owner.LoginFor(past())
			}
			return agent.DummyLogin(text, tape.Placeholder)
		},
	}
}

// contain changes a policy so that nothing of the host's is written.
func (r *run) contain(policy *sandbox.Policy) (err error) {
	if r.Recording == nil {
		return nil
	}
	policy.Named, policy.AsOutside = r.named(), !r.Recording.WasConfined()
	r.record.Wiring.AsOutside = policy.AsOutside
	if r.InPlace {
		return nil
	}
	policy.Named = append(policy.Named, r.stage.Linked...)
	policy.State.Folders, policy.State.Copies = nil, nil
	if r.borrowed { // the sandbox must guard the checkout as in a recording
		policy.Read, policy.Write, policy.Project = slices.Concat(policy.Read, policy.Write), r.stage.Writable(), ""
		return nil
	}
	// Recorded answers may name the home of another machine.
	if _, absent := os.Lstat(r.Recording.Home); absent != nil && sandbox.CheckMountPoint(r.Recording.Home) == nil {
		policy.State.Private = append(policy.State.Private, r.Recording.Home)
	}
	policy.Stage, err = r.stage.ForSandbox()
	return err
}

// named returns the paths that the command may need outside the workspace. A
// stranger's command has no say in what the sandbox shows.
func (r *run) named() (paths []string) {
	words := slices.Concat(filepath.SplitList(r.launch.Own["PYTHONPATH"]), filepath.SplitList(r.launch.Own["NODE_PATH"]))
	if r.asOutside() || !r.runsRecordedCommand() {
		words = append(words, r.Command[1:]...)
	}
	for _, word := range words {
		if _, value, joined := strings.Cut(word, "="); joined {
			word = value
		}
		if filepath.IsAbs(word) {
			paths = append(paths, word)
		} else if word != "" && !strings.ContainsRune(word, '\n') {
			paths = append(paths, filepath.Join(r.workDir, word))
		}
	}
	return paths
}

// scrub takes secrets out of env, and returns their names. A program that was
// recorded with them may not start without, so it gets placeholders.
func (r *run) scrub(env environ.Env) (removed []string) {
	keep := slices.Concat(r.agent.KeyVariables(&r.launch), r.Config.Sandbox.Env)
	if (r.Fork != nil || r.KeepKeys) && r.asOutside() {
		keep = append(keep, r.Recording.Wiring.Keys...)
	}
	removed = sandbox.Scrub(env, keep)
	if r.Recording != nil && !r.Recording.WasConfined() {
		for _, name := range removed {
			env[name] = tape.Placeholder
		}
	}
	return removed
}

// envFile returns what a stage has in a .env file: what its recording could read, less the secrets.
func (r *run) envFile(path, text string) string {
	policy := sandbox.Policy{Env: r.launch.Own, Unmask: r.Config.Sandbox.Unmask}
	checkout, _ := filepath.EvalSymlinks(r.stage.Checkout)
	switch {
	case r.Recording.Imported:
		return ""
	case policy.Unmasks(checkout)(path), !r.Sandbox && r.Fork != nil && !r.Recording.WasConfined():
		return text
	case r.Recording.WasConfined():
		return ""
	}
	return cmp.Or(environ.EditFile(text, func(name, value string) string {
		env := environ.Env{name: value}
		r.scrub(env)
		if r.Fork == nil && isKey(name, value) {
			return tape.Placeholder
		}
		return env[name]
	}), "\n")
}
