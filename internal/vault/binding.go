package vault

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A Place is a part of a request in which a stand-in may be swapped.
type Place string

// The places. A binding has the first two unless it says otherwise.
const (
	Header Place = "header"
	Query  Place = "query"
	Body   Place = "body"
)

const httpsPort = "443"

// A Binding is a host that a secret may be sent to, over TLS.
type Binding struct {
	Host     string    `json:"host"` // in lower case: a name, an address, or *.name for all that is below it
	Port     string    `json:"port"`
	In       []Place   `json:"in"`
	Registry *Registry `json:"npm,omitempty"` // nil unless the host is an npm registry
}

// A Registry is an npm registry that takes the secret as its token.
type Registry struct {
	URL   string `json:"url"`             // https://HOST[:PORT]/PATH/, with the last slash
	Scope string `json:"scope,omitempty"` // such as @acme; empty for all packages
}

// Covers reports whether the binding is for a destination.
func (b Binding) Covers(host, port string) bool {
	host = canonicalHost(host)
	if suffix, wild := strings.CutPrefix(b.Host, "*"); wild {
		return port == b.Port && len(host) > len(suffix) && strings.HasSuffix(host, suffix)
	}
	return port == b.Port && host == b.Host
}

// Allows reports whether the value may go in a part of a request.
func (b Binding) Allows(place Place) bool { return slices.Contains(b.In, place) }

// Address returns the host as people write it: with its port, unless that is 443.
func (b Binding) Address() string { return address(b.Host, b.Port) }

func address(host, port string) string {
	return strings.TrimSuffix(net.JoinHostPort(host, port), ":"+httpsPort)
}

// String adds to the address whatever is unusual.
func (b Binding) String() string {
	var notes []string
	if b.Registry != nil {
		notes = append(notes, strings.TrimSpace("npm "+b.Registry.Scope))
	}
	if !slices.Equal(b.In, []Place{Header, Query}) {
		for _, place := range b.In {
			notes = append(notes, string(place))
		}
	}
	if len(notes) == 0 {
		return b.Address()
	}
	return b.Address() + " (" + strings.Join(notes, ", ") + ")"
}

// ParseBindings reads what a person typed: hosts as NAME[:PORT], npm registries
// as [@SCOPE=]URL, and the places that hold for all of them.
func ParseBindings(hosts, registries, places []string) ([]Binding, error) {
	in, err := parsePlaces(places)
	if err != nil {
		return nil, err
	}
	if len(places) > 0 && len(hosts)+len(registries) == 0 {
		return nil, errors.New("a place in a request needs a host")
	}
	var bindings []Binding
	for i, text := range slices.Concat(registries, hosts) {
		parse := parseHost
		if i < len(registries) {
			parse = parseRegistry
		}
		binding, err := parse(strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		binding.In = in
		if binding.Registry != nil || !slices.ContainsFunc(bindings, func(b Binding) bool { return b.Address() == binding.Address() }) {
			bindings = append(bindings, binding)
		}
	}
	return bindings, nil
}

func parsePlaces(words []string) ([]Place, error) {
	if len(words) == 0 {
		return []Place{Header, Query}, nil
	}
	all := []Place{Header, Query, Body}
	for _, word := range words {
		if !slices.Contains(all, Place(word)) {
			return nil, fmt.Errorf("%q is no place in a request: there are header, query and body", word)
		}
	}
	return slices.DeleteFunc(all, func(p Place) bool { return !slices.Contains(words, string(p)) }), nil
}

func parseHost(text string) (Binding, error) {
	binding, path, err := parseAddress(text)
	if err == nil && strings.Trim(path, "/") != "" {
		err = fmt.Errorf("a secret is bound to a whole host, and not to a path: write %s", binding.Address())
	}
	return binding, err
}

func parseRegistry(text string) (Binding, error) {
	var scope string
	if strings.HasPrefix(text, "@") {
		scope, text, _ = strings.Cut(text, "=")
		if scope == "@" || !consistsOf(scope[1:], lowerCase+digits+"-_.") || text == "" {
			return Binding{}, errors.New("write a registry as https://npm.example.com, or for one scope as @acme=https://npm.example.com")
		}
	}
	binding, path, err := parseAddress(text)
	if err != nil {
		return Binding{}, err
	}
	if strings.HasPrefix(binding.Host, "*") || !consistsOf(strings.ToLower(path), lowerCase+digits+"-_./~%@+") {
		return Binding{}, errors.New("a registry is one host and a plain path, such as https://example.com/npm/")
	}
	binding.Registry = &Registry{"https://" + binding.Address() + strings.TrimRight(path, "/") + "/", scope}
	return binding, nil
}

func parseAddress(text string) (_ Binding, path string, _ error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	// The text is not quoted back: a URL may have a token in it.
	parsed, err := url.Parse(text)
	switch {
	case err != nil || !isHostPattern(canonicalHost(parsed.Hostname())):
		return Binding{}, "", errors.New("that is no host: write api.example.com, *.example.com or example.com:8443")
	case parsed.Scheme != "https":
		return Binding{}, "", fmt.Errorf("a secret travels only over TLS: write %s, or an https address", parsed.Host)
	case parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "":
		return Binding{}, "", errors.New("a host takes no user, password or query")
	}
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), httpsPort), 10, 16)
	if err != nil || port == 0 {
		return Binding{}, "", errors.New("a port is a number from 1 to 65535")
	}
	return Binding{Host: canonicalHost(parsed.Hostname()), Port: strconv.FormatUint(port, 10)}, parsed.EscapedPath(), nil
}

// canonicalHost lowers ASCII only, so that no other letter can pass for one.
func canonicalHost(host string) string {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.String()
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, strings.TrimSuffix(host, "."))
}

func isHostPattern(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Zone() == ""
	}
	name, wild := strings.CutPrefix(host, "*.")
	labels := strings.Split(name, ".")
	if len(name) > 253 || wild && len(labels) < 2 || consistsOf(labels[len(labels)-1], digits) {
		return false
	}
	return !slices.ContainsFunc(labels, func(label string) bool { return label == "" || !consistsOf(label, lowerCase+digits+"-_") })
}

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	digits    = "0123456789"
)

func consistsOf(text, alphabet string) bool { return strings.Trim(text, alphabet) == "" }
