package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/provider"
)

func providerHosts(host, format string) ([]Host, error) {
	var names []string
	for _, known := range provider.All() {
		names = append(names, known.Name)
	}
	if format = strings.ToLower(format); !slices.Contains(names, format) {
		return nil, fmt.Errorf("format is %q, and must be one of %s", format, strings.Join(names, ", "))
	}
	return parseHosts(host, format)
}

// parseHosts reads "name", "name:port" or "scheme://name[:port]". Without a
// scheme it stands for both.
func parseHosts(text, providerName string) ([]Host, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, errors.New(`it needs a host, such as host = "api.example.com"`)
	}
	schemes := []string{"https", "http"}
	address := text
	if scheme, rest, found := strings.Cut(text, "://"); found {
		schemes, address = []string{strings.ToLower(scheme)}, rest
	}
	parsed, err := url.Parse("//" + strings.TrimSuffix(address, "/"))
	if err == nil && (parsed.User != nil || parsed.RawQuery != "") {
		return nil, errors.New("host takes no user, password or query")
	}
	if err != nil || parsed.Path != "" || !isPattern(parsed.Hostname()) || !slices.Contains([]string{"https", "http"}, schemes[0]) {
		return nil, fmt.Errorf(`%q is no host: write "api.example.com", "*.example.com" or "http://localhost:8080", with no path`, text)
	}
	var hosts []Host
	for _, scheme := range schemes {
		port := parsed.Port()
		if port == "" {
			port = map[string]string{"https": "443", "http": "80"}[scheme]
		}
		hosts = append(hosts, Host{scheme, strings.ToLower(parsed.Hostname()), port, providerName})
	}
	return hosts, nil
}

// isPattern accepts an address, or a name whose last two labels have no wildcard.
func isPattern(name string) bool {
	if net.ParseIP(name) != nil {
		return true
	}
	labels := strings.Split(strings.ToLower(name), ".")
	for i, label := range labels {
		allowed := "abcdefghijklmnopqrstuvwxyz0123456789-_"
		if i < len(labels)-2 {
			allowed += "*"
		}
		if label == "" || strings.Trim(label, allowed) != "" {
			return false
		}
	}
	return true
}
