package config

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/price"
	"github.com/playhead/playhead/internal/smallfile"
)

// file is one settings file, as it is written.
type file struct {
	StallTimeout    string `toml:"stall_timeout"`
	ApprovalTimeout string `toml:"approval_timeout"`
	Listen          string `toml:"listen"`
	HTTP            []struct {
		Host string `toml:"host"`
	} `toml:"http"`
	Provider []struct {
		Host   string `toml:"host"`
		Format string `toml:"format"`
	} `toml:"provider"`
	Price       []priceEntry  `toml:"price"`
	Agent       []agentEntry  `toml:"agent"`
	Redact      []Redaction   `toml:"redact"`
	Destructive []Destructive `toml:"destructive"`
	Ignore      ignoreTable   `toml:"ignore"`
	Tools       Tools         `toml:"tools"`
	Sandbox     sandboxTable  `toml:"sandbox"`

	Telemetry Telemetry `toml:"telemetry"`

	Workflow Workflow `toml:"workflow"`

	Tasks tasksTable `toml:"tasks"`
}

type priceEntry struct {
	Model      string   `toml:"model"`
	Input      *float64 `toml:"input"`
	Output     *float64 `toml:"output"`
	CacheRead  *float64 `toml:"cache_read"`
	CacheWrite *float64 `toml:"cache_write"`
}

// add merges one file in, and returns what it added. Its errors start with a line number.
func (c *Config) add(text []byte, root string, isProject bool) (Part, error) {
	text = smallfile.AsUTF8(text)
	var f file
	if err := Decode(text, &f, "docs/config.md"); err != nil {
		return Part{}, err
	}
	wrong := func(key string, index int, err error) (Part, error) {
		return Part{}, fmt.Errorf("%d: %s: %w", LineOf(text, key, index), key, err)
	}
	if err := SetDuration(&c.StallTimeout, f.StallTimeout); err != nil {
		return wrong("stall_timeout", 0, err)
	}
	if err := SetDuration(&c.ApprovalTimeout, f.ApprovalTimeout); err != nil {
		return wrong("approval_timeout", 0, err)
	}
	if err := c.setListen(f.Listen, isProject); err != nil {
		return wrong("listen", 0, err)
	}
	var hosts []Host
	for i, entry := range f.Provider {
		declared, err := providerHosts(entry.Host, entry.Format)
		if err != nil {
			return wrong("provider", i, err)
		}
		hosts = append(hosts, declared...)
	}
	for i, entry := range f.HTTP {
		declared, err := parseHosts(entry.Host, "")
		if err != nil {
			return wrong("http", i, err)
		}
		hosts = append(hosts, declared...)
	}
	var prices []price.Override
	for i, entry := range f.Price {
		if err := entry.check(); err != nil {
			return wrong("price", i, err)
		}
		prices = append(prices, price.Override{
			Model: entry.Model, Input: *entry.Input, Output: *entry.Output, CacheRead: entry.CacheRead, CacheWrite: entry.CacheWrite,
		})
	}
	var agents []Agent
	for i, entry := range f.Agent {
		agent, err := entry.parse()
		if err == nil && slices.ContainsFunc(agents, func(a Agent) bool { return a.Name == agent.Name }) {
			err = fmt.Errorf("the name %q is used twice", agent.Name)
		}
		if err != nil {
			return wrong("agent", i, err)
		}
		agents = append(agents, agent)
	}
	for i, entry := range f.Destructive {
		var err error
		if f.Destructive[i], err = entry.parse(); err != nil {
			return wrong("destructive", i, err)
		}
	}
	c.Destructive = append(c.Destructive, f.Destructive...)
	for i, entry := range f.Redact {
		if err := entry.Check(); err != nil {
			return wrong("redact", i, err)
		}
	}
	if key, err := c.Ignore.add(f.Ignore); err != nil {
		return wrong("ignore."+key, 0, err)
	}
	if key, err := c.Tools.add(f.Tools); err != nil {
		return wrong("tools."+key, 0, err)
	}
	if key, err := c.Telemetry.add(f.Telemetry, isProject); err != nil {
		return wrong("telemetry."+key, 0, err)
	}
	tasks, key, err := f.Tasks.parse()
	if err != nil {
		return wrong("tasks."+key, 0, err)
	}
	sandbox, key, err := f.Sandbox.parse(root)
	if err != nil {
		return wrong("sandbox."+key, 0, err)
	}
	c.Hosts, c.Prices = slices.Concat(hosts, c.Hosts), slices.Concat(prices, c.Prices)
	c.Sandbox.add(sandbox)
	return Part{Hosts: hosts, Prices: prices, Sandbox: sandbox, Tools: f.Tools, Agents: agents, Redactions: f.Redact, Destructive: f.Destructive, Workflow: f.Workflow, Tasks: tasks}, nil
}

func (p priceEntry) check() error {
	if p.Model == "" || p.Input == nil || p.Output == nil {
		return errors.New("it needs model, and input and output in dollars per million tokens")
	}
	for _, rate := range []*float64{p.Input, p.Output, p.CacheRead, p.CacheWrite} {
		if rate != nil && !(*rate >= 0 && *rate < 1e9) { // so written that NaN fails
			return fmt.Errorf("%v is no price", *rate)
		}
	}
	return nil
}

// SetDuration leaves the setting as it is if the file has no text for it.
func SetDuration(setting *time.Duration, text string) error {
	if text == "" {
		return nil
	}
	length, err := time.ParseDuration(text)
	if err != nil || length <= 0 {
		return fmt.Errorf(`%q is no length of time: write it as "90s" or "10m"`, text)
	}
	*setting = length
	return nil
}
