package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/stage"
	"github.com/playhead/playhead/internal/tape"
)

// keepModelKeys makes stand-ins for the model keys of a sandboxed run. It comes
// before any file is copied for the agent.
func (r *run) keepModelKeys() {
	for _, pair := range slices.Concat(r.launch.Own.Pairs(), r.Command[:r.launch.At]) {
		name, value, _ := strings.Cut(pair, "=")
		r.standInFor(name, value)
	}
}

// standInFor returns what the agent has in place of a variable's value. One that
// the settings name keeps its own, for a client whose traffic cannot be read.
func (r *run) standInFor(name, value string) string {
	getsPlaceholder := r.isOnlyReplay() && !r.KeepKeys && isKey(name, value)
	if !r.Sandbox || getsPlaceholder || value == tape.Placeholder || slices.Contains(r.Config.Sandbox.Env, name) {
		return value
	}
	return r.keeper.ForModelKey(name, value)
}

// disguiseLaunch takes the model keys out of the agent's variables and arguments.
// The wiring then knows only stand-ins, and so cannot hand a key on.
func (r *run) disguiseLaunch() {
	l := &r.launch
	if !r.Sandbox {
		return
	}
	for name, value := range l.Env {
		if l.Env[name] = r.standInFor(name, value); l.Own[name] == value {
			l.Own[name] = l.Env[name]
		}
	}
	for name, value := range l.Env {
		if !slices.Contains(r.Config.Sandbox.Env, name) {
			l.Env[name] = r.keeper.Disguise(value)
		}
	}
	l.Args = slices.Clone(l.Args)
	for i, word := range l.Args {
		l.Args[i] = r.keeper.Disguise(word)
	}
}

// disguisePlan does the same for the files that the sandbox has copies of.
func (r *run) disguisePlan() {
	for i, rule := range r.plan.Rules {
		if rule.Access == sandbox.Copy {
			r.plan.Rules[i].Text = r.disguiseFile(rule.Path, rule.Text)
		}
	}
}

// disguised does the same for a stage's copies.
func (r *run) disguised(state stage.State) stage.State {
	edit := state.Edit
	state.Edit = func(path, text string) string { return r.disguiseFile(path, edit(path, text)) }
	return state
}

// disguiseFile also approves a key from the vault, as its grant has answered the agent's question.
func (r *run) disguiseFile(path, text string) string {
	for _, item := range r.outfit {
		if item.Name == "ANTHROPIC_API_KEY" {
			text = r.stateOwner().ApproveKey(filepath.Base(path), text, item.Text)
		}
	}
	return r.keeper.Disguise(text)
}

// warnOfSigningKeys says that the agent has AWS's keys themselves.
func warnOfSigningKeys(env environ.Env) {
	if key := env["AWS_SECRET_ACCESS_KEY"]; key != "" && key != tape.Placeholder {
		sayNow("AWS keys sign requests rather than travel in them, so they have no stand-in: the agent can read yours")
	}
}
