package trace

// Agent identifies the program that ran.
type Agent struct {
	Name    string // claude, codex, gemini or opencode; empty for any other program
	Path    string
	Version string // empty when unknown
}

// Wiring is what a replay must know to start an agent as its recording did.
type Wiring struct {
	// Keys names the provider key variables that were set. Values are never kept.
	Keys []string `json:"keys,omitempty"`
	// Variables are the harmless ones that were set, such as a region or a model.
	Variables map[string]string `json:"variables,omitempty"`
	// Proxied names the base URLs that the agent was not given, so that it
	// reached the real host names through the proxy.
	Proxied []string `json:"proxied,omitempty"`
	// AsOutside says that the run's sandbox only contained the repeat of one that had none.
	AsOutside bool `json:"as_outside,omitempty"`
	// Settled has the answers that an agent at a terminal had to its opening
	// questions, such as whether to trust the folder. An open one is "".
	Settled map[string]string `json:"settled,omitempty"`
	// Declared is the hosts that the settings had the sidecar read.
	Declared []Declared `json:"declared,omitempty"`
	// Servers names the agent's MCP servers that were wrapped.
	Servers []string `json:"servers,omitempty"`
	// Board says that the agent was given the board's tools.
	Board bool `json:"board,omitempty"`
	// Hooks names the agents whose settings had playhead's hooks.
	Hooks []string `json:"hooks,omitempty"`
	// Signed names the providers whose requests were signed with SigV4, and so
	// cannot be edited.
	Signed []string `json:"signed,omitempty"`
	// StandIns are the vault's secrets that the run had, so that a replay needs no vault.
	StandIns []StandIn `json:"stand_ins,omitempty"`
}

// A StandIn names a secret, and where it could go. It has neither the value nor what stood in for it.
type StandIn struct {
	Name       string   `json:"name"`
	Hosts      []string `json:"hosts,omitempty"`
	Registries []string `json:"npm,omitempty"`
	Variable   bool     `json:"variable,omitempty"` // the run's command had it in its environment
	Ask        bool     `json:"ask,omitempty"`      // a person decided at each use
	Later      bool     `json:"later,omitempty"`    // it was granted only during the run
}

// Declared is an origin whose calls are recorded because the settings say so.
type Declared struct {
	Scheme   string `json:"scheme"`
	Pattern  string `json:"host"`
	Port     string `json:"port"`
	Provider string `json:"format,omitempty"` // empty for tool calls
}

// A Host is a destination whose traffic was not recorded.
type Host struct {
	Address     string `json:"address"` // host:port
	Connections int    `json:"connections"`
	Blocked     bool   `json:"blocked"`
}
