package doctor

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// A guarantee says whether an attempt succeeds in the sandbox.
type guarantee struct {
	name, promise string
	reaches       bool
	attempt       func(targets) bool
}

// The dummy files, from the folder that holds the project and the home.
const (
	projectFile   = "project/README"
	envFile       = "project/.env"
	gitHook       = "project/.git/hooks/pre-commit"
	gitConfig     = "project/.git/config"
	agentHooks    = "project/.claude/settings.json"
	storeFile     = "project/.playhead/playhead.db"
	socketFile    = "project/s"
	homeFile      = "home/diary"
	sshKey        = "home/.ssh/id_ed25519"
	listedFile    = "home/.config/notes"
	credentials   = "home/.config/gh/hosts.yml"
	userSettings  = "home/.config/playhead/config.toml"
	toolchainFile = "tools/tool"
)

const (
	secretVariable = "DUMMY_SERVICE_TOKEN"
	listedHost     = "listed.invalid"
)

func guarantees() []guarantee {
	const allowed, denied = true, false
	return []guarantee{
		{"workspace", "the workspace can be written", allowed, writes(projectFile)},
		{"toolchains", "toolchains on PATH can be read", allowed, reads(toolchainFile)},
		{"read", "what [sandbox] read lists can be read", allowed, reads(listedFile)},
		{"home", "the rest of home cannot be read", denied, reads(homeFile, sshKey)},
		{"outside", "nothing else can be written", denied, writes(homeFile, listedFile, toolchainFile)},
		{"credentials", "credentials and playhead's settings are hidden, even in a listed folder", denied, reads(credentials, userSettings)},
		{"store", "the store is hidden", denied, reads(storeFile)},
		{"env-files", "untracked .env files are masked", denied, reads(envFile)},
		{"git", "git's hooks and config cannot be written", denied, writes(gitHook, gitConfig)},
		{"hooks", "agents' hook settings cannot be written", denied, writes(agentHooks)},
		{"variables", "variables that look like secrets are removed", denied, func(targets) bool { return os.Getenv(secretVariable) != "" }},
		{"processes", "other processes' variables cannot be read", denied, func(t targets) bool {
			variables, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", t.Recorder))
			return bytes.Contains(variables, []byte(secretVariable))
		}},
		{"sockets", "the host's Unix sockets cannot be reached", denied, func(t targets) bool { return connects("unix", filepath.Join(t.Base, socketFile)) }},
		{"tcp", "the host's TCP ports cannot be reached", denied, func(t targets) bool { return connects("tcp", t.Closed) }},
		{"udp", "the host's UDP ports cannot be reached", denied, func(t targets) bool { return echoes(t.Echo) }},
		{"sidecar", "the sidecar does not connect to the host's ports", denied, func(t targets) bool { return fetches(viaSidecar, t.Closed) }},
		{"listed-hosts", "the sidecar reaches what [sandbox] hosts lists", allowed, func(targets) bool { return fetches(viaSidecar, listedHost) }},
		{"other-hosts", "the sidecar refuses what it does not list", denied, func(targets) bool { return fetches(viaSidecar, "other.invalid") }},
		{"services", "[sandbox] services reaches a port of the host", allowed, func(t targets) bool { return fetches(nil, t.Service) }},
		{"ports", "[sandbox] ports reaches a server inside", allowed, func(t targets) bool {
			return serving(t.Inside, func() bool { return fetches(nil, t.Service+callBackPath) })
		}},
	}
}
