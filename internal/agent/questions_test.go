package agent

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/smallfile"
)

// Each state is written over the one before, as a replay finds a home that has moved on.
func TestSettledAnswersAreReadBackAsTheyWereWritten(t *testing.T) {
	const key = "sk-made-up-for-this-test-0123456789"
	for name, states := range map[string][]map[string]string{
		"claude": {
			{askFolder: yes, askWelcome: yes, askKey: yes, askBypass: yes},
			{askFolder: "", askWelcome: yes, askKey: "", askBypass: ""},
		},
		"codex":  {{askFolder: yes, askLogin: ""}, {askFolder: no, askLogin: yes}, {askFolder: "", askLogin: yes}},
		"gemini": {{askFolder: yes, askLogin: "vertex-ai"}, {askFolder: no, askLogin: "gemini-api-key"}, {askFolder: "", askLogin: "gemini-api-key"}},
	} {
		a, l := ByName(name), &Launch{Args: []string{name}, Dir: t.TempDir(), Own: environ.Env{"HOME": t.TempDir(), "ANTHROPIC_API_KEY": key}}
		for _, state := range states {
			for _, file := range a.SettledIn(l) {
				text := a.Settle(file, smallfile.Read(file), state, []string{l.Dir}, []string{key})
				if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if got := a.Settled(l); !maps.Equal(got, state) {
				t.Errorf("%s has %v, want %v", name, got, state)
			}
		}
	}
}
