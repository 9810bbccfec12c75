package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/playhead/playhead/internal/price"
	"github.com/playhead/playhead/internal/smallfile"
)

// file is one settings file, as it is written.
type file struct {
	StallTimeout    string `toml:"stall_timeout"`
	ApprovalTimeout string `toml:"approval_timeout"`
	HTTP            []struct {
		Host string `toml:"host"`
	} `toml:"http"`
	Provider []struct {
		Host   string `toml:"host"`
		Format string `toml:"format"`
	} `toml:"provider"`
	Price   []priceEntry `toml:"price"`
	Agent   []agentEntry `toml:"agent"`
	Redact  []Redaction  `toml:"redact"`
	Ignore  ignoreTable  `toml:"ignore"`
	Sandbox sandboxTable `toml:"sandbox"`
}

type priceEntry struct {
	Model      string   `toml:"model"`
	Input      *float64 `toml:"input"`
	Output     *float64 `toml:"output"`
	CacheRead  *float64 `toml:"cache_read"`
	CacheWrite *float64 `toml:"cache_write"`
}

// add merges one file in, and returns what it added. Its errors start with a line number.
func (c *Config) add(text []byte, root string) (Part, error) {
	text = smallfile.AsUTF8(text)
	var f file
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&f); err != nil {
		return Part{}, describe(err)
	}
	wrong := func(key string, index int, err error) (Part, error) {
		return Part{}, fmt.Errorf("%d: %s: %w", lineOf(text, key, index), key, err)
	}
	if err := setDuration(&c.StallTimeout, f.StallTimeout); err != nil {
		return wrong("stall_timeout", 0, err)
	}
	if err := setDuration(&c.ApprovalTimeout, f.ApprovalTimeout); err != nil {
		return wrong("approval_timeout", 0, err)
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
	for i, entry := range f.Redact {
		if err := entry.Check(); err != nil {
			return wrong("redact", i, err)
		}
	}
	if key, err := c.Ignore.add(f.Ignore); err != nil {
		return wrong("ignore."+key, 0, err)
	}
	sandbox, key, err := f.Sandbox.parse(root)
	if err != nil {
		return wrong("sandbox."+key, 0, err)
	}
	c.Hosts, c.Prices = slices.Concat(hosts, c.Hosts), slices.Concat(prices, c.Prices)
	c.Sandbox.add(sandbox)
	return Part{hosts, prices, sandbox, agents, f.Redact}, nil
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

func describe(err error) error {
	if missing, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := missing.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%d: unknown key %q: docs/config.md lists the keys", line, strings.Join(first.Key(), "."))
	}
	line := 1
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if what, _, mismatch := strings.Cut(message, " into struct field "); mismatch {
		message = "a " + strings.TrimPrefix(what, "cannot decode ") + " does not belong here: docs/config.md shows each key's form"
	}
	return fmt.Errorf("%d: %s", line, message)
}

// lineOf finds a dotted key, or the index'th table of that name. For a key in an
// inline table it finds the table.
func lineOf(text []byte, key string, index int) int {
	var parser unstable.Parser
	parser.Reset(text)
	line, table := 1, ""
	for parser.NextExpression() && index >= 0 {
		expression := parser.Expression()
		name, at := "", 0
		for keys := expression.Key(); keys.Next(); {
			name += strings.ToLower(string(keys.Node().Data)) + "."
			at = parser.Shape(keys.Node().Raw).Start.Line
		}
		if expression.Kind == unstable.KeyValue {
			name = table + name
		} else {
			table = name
		}
		if strings.HasPrefix(key+".", name) {
			line = at
		}
		if name == key+"." {
			index--
		}
	}
	return line
}

// setDuration leaves the setting as it is if the file has no text for it.
func setDuration(setting *time.Duration, text string) error {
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
