package importer

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/sidecar"
)

const longestURL = 16 << 10

// An address is where an entry's request went.
type address struct {
	*url.URL      // its scheme is http or https
	socket   bool // it was ws or wss
}

// placeholder matches what recorders leave for a part of a host that they have hidden.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:<|%3C|\$?\{+|\[)([\w-]+)(?:>|%3E|\}+|\])`)
})

// parseAddress returns one whose every part is printable ASCII.
func parseAddress(text string) (a address, valid bool) {
	if len(text) > longestURL {
		return a, false
	}
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	if scheme = strings.ToLower(scheme); scheme == "ws" || scheme == "wss" {
		scheme, a.socket = "http"+scheme[len("ws"):], true
	}
	end := strings.IndexAny(rest+"/", "/?#")
	host := strings.ReplaceAll(placeholder().ReplaceAllString(rest[:end], "$1"), "*", "x")
	var err error
	if a.URL, err = url.Parse(scheme + "://" + host + escapeStrays(rest[end:])); err != nil {
		return a, false
	}
	const hostBytes = "abcdefghijklmnopqrstuvwxyz0123456789-_.:[]"
	a.Host = strings.ToLower(a.Host)
	return a, (scheme == "http" || scheme == "https") && a.Hostname() != "" && strings.Trim(a.Host, hostBytes) == ""
}

// escapeStrays escapes what no client sends bare, and leaves all other spelling alone.
func escapeStrays(target string) string {
	var escaped strings.Builder
	for _, b := range []byte(target) {
		if b <= ' ' || b > '~' || strings.IndexByte("<>{}\"\\^`|", b) >= 0 {
			escaped.WriteString(url.PathEscape(string([]byte{b})))
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

// owner returns the provider at an address. One that is declared for its tool calls has none.
func (a address) owner(declared []config.Host) (name string, known bool) {
	if owner, known := provider.ByHost(a.Hostname()); known {
		return owner.Name, true
	}
	port := cmp.Or(a.Port(), map[string]string{"https": "443", "http": "80"}[a.Scheme])
	for _, host := range declared {
		if host.Scheme == a.Scheme && host.Port == port && provider.MatchHost(host.Pattern, a.Hostname()) {
			return host.Provider, true
		}
	}
	return "", false
}

// request returns an entry's request as the sidecar would describe it, as yet without its bytes.
func (a address) request(e entry) *sidecar.Request {
	request := &sidecar.Request{
		Context: context.Background(), Method: strings.ToUpper(cmp.Or(strings.TrimSpace(e.method), http.MethodGet)),
		URL: a.URL, Path: a.EscapedPath(), Query: a.RawQuery,
	}
	if a.socket {
		request.Form = sidecar.Turn
	}
	return request
}
