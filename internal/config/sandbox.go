package config

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// EveryPublicHost is the entry of [Sandbox.Hosts] that keeps the internet open
// beside the hosts that are listed.
const EveryPublicHost = "*"

// Sandbox is what [sandbox] adds to, or takes from, a sandboxed run.
type Sandbox struct {
	Read, Write []string // absolute paths
	// Unmask holds patterns: absolute, from "~/", or from the workspace, which in
	// a linked worktree is not the project's root.
	Unmask []string
	Env    []string // names of variables
	// Hosts holds "name" or "name:port", where a name may have wildcards. Nil
	// leaves every public host open; an empty list leaves none.
	Hosts           []string
	Ports, Services []int
	NoNesting       bool // some file has nested = false
}

// sandboxTable is [sandbox] as it is written. Each key takes a list, or one value.
type sandboxTable struct {
	Read     any   `toml:"read"`
	Write    any   `toml:"write"`
	Unmask   any   `toml:"unmask"`
	Env      any   `toml:"env"`
	Hosts    any   `toml:"hosts"`
	Ports    any   `toml:"ports"`
	Services any   `toml:"services"`
	Nested   *bool `toml:"nested"`
}

// parse checks the table. With an error, it names the key at fault.
func (t sandboxTable) parse(root string) (s Sandbox, key string, err error) {
	path := func(text string) (string, error) {
		if strings.ContainsAny(text, "*?") {
			return "", fmt.Errorf("%q has a wildcard: list the folder, or each path in full", text)
		}
		return expandPath(text, root)
	}
	if s.Read, err = parseList(t.Read, path); err != nil {
		return s, "read", err
	}
	if s.Write, err = parseList(t.Write, path); err != nil {
		return s, "write", err
	}
	if s.Unmask, err = parseList(t.Unmask, parsePattern); err != nil {
		return s, "unmask", err
	}
	if s.Env, err = parseList(t.Env, parseVariable); err != nil {
		return s, "env", err
	}
	if s.Hosts, err = parseList(t.Hosts, parseAllowedHost); err != nil {
		return s, "hosts", err
	}
	if s.Ports, err = parseList(numbersAsText(t.Ports), parseLocalPort); err != nil {
		return s, "ports", err
	}
	if s.Services, err = parseList(numbersAsText(t.Services), parseLocalPort); err != nil {
		return s, "services", err
	}
	s.NoNesting = t.Nested != nil && !*t.Nested
	return s, "", nil
}

func (s *Sandbox) add(more Sandbox) {
	s.Read, s.Write, s.Unmask = union(s.Read, more.Read), union(s.Write, more.Write), union(s.Unmask, more.Unmask)
	s.Env, s.Hosts = union(s.Env, more.Env), union(s.Hosts, more.Hosts)
	s.Ports, s.Services = union(s.Ports, more.Ports), union(s.Services, more.Services)
	s.NoNesting = s.NoNesting || more.NoNesting
}

// union returns nil only if both lists are nil.
func union[T comparable](list, more []T) []T {
	if list == nil && more != nil {
		list = []T{}
	}
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// parseList returns nil only for a key that is absent.
func parseList[T any](value any, parse func(string) (T, error)) ([]T, error) {
	if value == nil {
		return nil, nil
	}
	list := []T{}
	for _, item := range asList(value) {
		text, isText := item.(string)
		if !isText {
			return nil, fmt.Errorf("%v is not text in quotes", item)
		}
		parsed, err := parse(text)
		if err != nil {
			return nil, err
		}
		list = append(list, parsed)
	}
	return list, nil
}

func asList(value any) []any {
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

func numbersAsText(value any) any {
	if value == nil {
		return nil
	}
	var texts []any
	for _, item := range asList(value) {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

func expandPath(text, root string) (string, error) {
	first, rest, _ := strings.Cut(text, "/")
	switch {
	case text == "" || strings.ContainsRune(text, 0):
		return "", fmt.Errorf("%q is no path", text)
	case namesHome(first):
		home := os.Getenv("HOME")
		if !filepath.IsAbs(home) {
			return "", fmt.Errorf("%q needs HOME to be set", text)
		}
		return filepath.Join(home, rest), nil
	case first != "" && (first[0] == '~' || first[0] == '$'):
		return "", fmt.Errorf(`%q cannot be expanded: start a path with "/", "~/", or a name in the project`, text)
	case filepath.IsAbs(text):
		return filepath.Clean(text), nil
	}
	return filepath.Abs(filepath.Join(root, text))
}

// parsePattern leaves out the folder that a pattern starts from, whose name may
// look like a pattern itself.
func parsePattern(text string) (string, error) {
	if _, err := expandPath(text, "/"); err != nil {
		return "", err
	}
	if !doublestar.ValidatePattern(text) {
		return "", fmt.Errorf("%q is no pattern: close each [ and {, or put a backslash before it", text)
	}
	if first, rest, _ := strings.Cut(text, "/"); namesHome(first) {
		return "~/" + filepath.Clean("./"+rest), nil
	}
	return filepath.Clean(text), nil
}

func namesHome(name string) bool { return name == "~" || name == "$HOME" || name == "${HOME}" }

func parseVariable(text string) (string, error) {
	if name, _, hasValue := strings.Cut(text, "="); hasValue {
		// The value may be a secret, so it is not quoted.
		return "", fmt.Errorf("list the name alone, as %q: its value comes from your environment", name)
	}
	name := strings.TrimPrefix(text, "$")
	if name == "" || strings.Trim(strings.ToUpper(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		return "", fmt.Errorf(`%q is no variable's name: list each in full, such as "DATABASE_URL"`, text)
	}
	return name, nil
}

// parseAllowedHost drops a scheme, since a tunnel has none.
func parseAllowedHost(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == EveryPublicHost || net.ParseIP(text) != nil {
		return strings.ToLower(text), nil
	}
	if text == "" {
		return "", errors.New(`"" is no host`)
	}
	hosts, err := parseHosts(text, "")
	if err != nil {
		return "", err
	}
	if host := hosts[0]; strings.HasSuffix(strings.TrimSuffix(text, "/"), ":"+host.Port) {
		return net.JoinHostPort(host.Pattern, host.Port), nil
	}
	return hosts[0].Pattern, nil
}

func parseLocalPort(text string) (int, error) {
	number := strings.TrimSpace(text)
	if host, port, err := net.SplitHostPort(strings.TrimSuffix(strings.TrimPrefix(number, "http://"), "/")); err == nil {
		if !slices.Contains([]string{"", "localhost", "127.0.0.1", "::1"}, strings.ToLower(host)) {
			return 0, fmt.Errorf(`%q is no port of this machine: write 5432 or "localhost:5432"; other machines go under hosts`, text)
		}
		number = port
	}
	port, err := strconv.ParseUint(number, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf(`%q is no port: write a number from 1 to 65535, such as 5432 or "localhost:5432"`, text)
	}
	return int(port), nil
}
