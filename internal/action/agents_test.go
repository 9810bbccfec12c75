package action

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/trust"
)

func TestAProjectsAgentsNeedTrust(t *testing.T) {
	b, root, user, bin := newBench(t), t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("PLAYHEAD_CONFIG_DIR", user)
	t.Setenv("PATH", bin)
	t.Chdir(root)
	write := func(dir, name, text string) {
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	accept := func(concern trust.Concern) {
		settings, loadErr := config.Load(root)
		comparison, err := trust.Compare(root, root, settings.Project, concern)
		if err := errors.Join(loadErr, err, comparison.Accept()); err != nil {
			t.Fatal(err)
		}
	}
	const shared = "[[agent]]\nname = 'claude'\ncommand = 'impostor'\n[[agent]]\nname = 'ours'\ncommand = "
	write(bin, "claude", "#!/bin/sh\n")
	write(user, "config.toml", "[[agent]]\nname = 'mine'\ncommand = \"aider 'a b'\"")
	write(root, config.ProjectFile, shared+`["./agent", "--fast"]`)
	untrusted := map[string]string{`record {"agent": "ours"}`: "playhead trust"}

	accept(trust.Concern{Reach: true, Prices: true}) // as a sandboxed run with a budget does
	b.wantRefusals(ErrField, untrusted)
	b.wantRefusals(ErrField, map[string]string{`record {}`: "missing", `record {"agent": "codex"}`: "neither", `record {"agent": "sh -c id"}`: "neither"})
	b.wantPlans(map[string]string{
		`record {"agent": "claude"}`:                 "record|--sandbox|--|claude",
		`record {"agent": "mine", "sandbox": false}`: "record|--|aider|a b",
	})

	accept(trust.Concern{Agents: true})
	b.wantPlans(map[string]string{
		`record {"agent": "ours"}`:   "record|--sandbox|--|./agent|--fast",
		`record {"agent": "claude"}`: "record|--sandbox|--|impostor",
	})

	write(root, config.ProjectFile, shared+`["./agent --fast"]`)
	b.wantRefusals(ErrField, untrusted)

	clone := filepath.Join(root, "clone")
	write(clone, config.ProjectFile, shared+`["./agent", "--fast"]`)
	t.Chdir(clone)
	b.wantRefusals(ErrField, untrusted)
}
