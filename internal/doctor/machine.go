package doctor

import (
	"context"
	"os"
	"os/exec"
	"runtime"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/vault"
	"github.com/playhead/playhead/store"
)

// An Agent is a known agent that is on PATH.
type Agent struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Version string `json:"version"` // empty when unknown
}

// Store describes the project's store.
type Store struct {
	Path     string `json:"path"`
	Exists   bool   `json:"exists"`
	Runs     int    `json:"runs"`
	Imported bool   `json:"imported"`
	Problem  string `json:"problem"`
}

// Settings says whether the user's and the project's can be read.
type Settings struct {
	Problem string `json:"problem"`
}

func checkSettings(dir string) Settings {
	if _, err := config.Load(project.Root(dir)); err != nil {
		return Settings{err.Error()}
	}
	return Settings{}
}

// findAgents runs none of them, since a sandboxed run may have written one.
func findAgents(ctx context.Context) []Agent {
	agents := []Agent{}
	for _, name := range agent.Names() {
		if path, err := exec.LookPath(name); err == nil {
			agents = append(agents, Agent{name, path, agent.ByName(name).Version(ctx, &agent.Launch{Sandboxed: true}, path)})
		}
	}
	return agents
}

// findKeyring only looks at files. Talking to a keyring may ask for a password.
func findKeyring() *string {
	if runtime.GOOS == "darwin" {
		return new("the macOS keychain")
	}
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	hasBus := vault.MayHaveKeyring()
	for _, name := range []string{"org.freedesktop.secrets", "org.kde.secretservicecompat", "org.kde.kwalletd6", "org.kde.kwalletd5"} {
		if hasBus && exists("/usr/share/dbus-1/services/"+name+".service") {
			return new(name + ", on the session's D-Bus")
		}
	}
	return nil
}

func findStore(dir string) Store {
	found := Store{Path: project.StoreDir(dir)}
	if found.Exists = store.Exists(found.Path); !found.Exists {
		return found
	}
	st, err := trust.OpenStore(found.Path)
	if err != nil {
		found.Problem = err.Error()
		return found
	}
	defer st.Close()
	runs, err := st.Runs(0)
	if err != nil {
		found.Problem = err.Error()
	}
	found.Runs, found.Imported = len(runs), !trust.HasStore(st)
	return found
}
