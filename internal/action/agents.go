package action

import (
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/trust"
)

// NoAgents is what a front end says when [Agents] lists none.
const NoAgents = "No agent was found. Put claude, codex, gemini or opencode on PATH, or add an [[agent]] with a name and a command to playhead.toml."

// An Agent is something that [Record] can start.
type Agent struct {
	Name    string
	Command []string
	// Untrusted marks one from the project's settings that is refused until the
	// person has run `playhead trust`.
	Untrusted bool
}

// Agents lists the known agents that are on PATH, then those of the user's
// settings and of the current folder's project. A later one replaces an earlier
// one of its name, unless it is untrusted. If the settings cannot be read, what
// was found before them comes with the error.
func Agents() ([]Agent, error) {
	var agents []Agent
	add := func(a Agent) {
		if i := slices.IndexFunc(agents, func(b Agent) bool { return b.Name == a.Name }); i < 0 {
			agents = append(agents, a)
		} else if !a.Untrusted {
			agents[i] = a
		}
	}
	for _, name := range agent.Names() {
		if _, err := exec.LookPath(name); err == nil {
			add(Agent{Name: name, Command: []string{name}})
		}
	}
	dir, err := os.Getwd()
	if err != nil {
		return agents, fmt.Errorf("find the current folder: %w", err)
	}
	root := project.Root(dir)
	settings, err := config.Load(root)
	if err != nil {
		return agents, err
	}
	for _, own := range settings.User.Agents {
		add(Agent{Name: own.Name, Command: own.Command})
	}
	comparison, err := trust.Compare(dir, root, settings.Project, trust.Concern{Agents: true})
	if err != nil {
		return agents, err
	}
	for _, shared := range settings.Project.Agents {
		add(Agent{Name: shared.Name, Command: shared.Command, Untrusted: !comparison.Trusts(shared)})
	}
	return agents, nil
}

func findAgent(name string) (Agent, error) {
	if name == "" {
		return Agent{}, badField(`"agent" is missing`)
	}
	agents, err := Agents()
	if err != nil {
		return Agent{}, fmt.Errorf("%w: %w", ErrField, err)
	}
	i := slices.IndexFunc(agents, func(a Agent) bool { return a.Name == name })
	switch {
	case i < 0:
		return Agent{}, badField("%q is neither a known agent on PATH nor an [[agent]] of the settings", name)
	case agents[i].Untrusted:
		return Agent{}, badField("the agent %q comes from this project's %s: run `playhead trust` to review it", name, config.ProjectFile)
	}
	return agents[i], nil
}
