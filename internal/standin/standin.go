// Package standin lets an agent use secrets that it never holds.
//
// A run's [Keeper] makes a stand-in for each model key and each granted secret.
// As the sidecar's keeper it sees every request that can be read: it swaps a
// stand-in for its value on the way to a bound host, refuses it on the way to any
// other, and masks the value in what comes back. Whether a run may use a secret
// now is decided anew at each request, by its [vault.Access].
//
// A bound host is still a way out: there, a stand-in has all of the secret's
// authority. docs/stand-ins.md has the limits.
package standin

import (
	"crypto/rand"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/vault"
)

// A Keeper holds one run's stand-ins. Its zero value has none. Those of the
// run's start are made first; after [Keeper.Begin] it is safe for concurrent use.
type Keeper struct {
	// Screen hides the values that commands were given, in the run's output.
	Screen secret.Screen

	run    Run
	echoes secret.Set // the values that have gone out, each with its stand-in

	mu     sync.Mutex
	issued []*standIn // an element is replaced, and never changed, once the run has begun
}

// A standIn is for a model key, or else for a secret of the vault's.
type standIn struct {
	name, text string
	key        *modelKey
	bindings   []vault.Binding // as they were when it was issued
	opens      bool            // they came from the vault, and not from a recording
}

// A Run is what a keeper needs of a run that has begun.
type Run struct {
	Access  *vault.Access
	Foreign bool     // it repeats a stranger's recording, and never gets a value from the vault
	Only    []string // the secrets that it is limited to; nil for all that are granted
	Rules   []config.Destructive
	Carries bool // the sidecar hands its requests to this keeper

	Offline func() bool // while true it is a replay, whose stand-ins are for nothing

	Secrets *secret.Set         // keeps stand-ins and values out of the store
	Note    func(trace.StandIn) // hears of a secret that a command gets during the run
	Warn    func(message string)
}

// Begin readies the keeper for requests.
func (k *Keeper) Begin(run Run) { k.run = run }

// Teach has a set mask the stand-ins so far, and the model keys. Each is stored
// as the same marker, so a replay matches although its own differ.
func (k *Keeper) Teach(secrets *secret.Set) {
	for _, s := range k.all() {
		if secrets.Declare(s.text); s.key != nil {
			secrets.Declare(s.key.value)
		}
	}
}

// IsEmpty reports whether the run has no stand-in.
func (k *Keeper) IsEmpty() bool { return len(k.all()) == 0 }

// mint returns 130 random bits, in letters and digits, which no escaping changes.
func mint() string { return "playheadStandIn" + rand.Text() }

func (k *Keeper) all() []*standIn {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.issued)
}

// issue returns the run's stand-in for a secret, which is the same each time.
func (k *Keeper) issue(name string, bindings []vault.Binding, opens bool) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	s := &standIn{name: name, text: mint(), bindings: bindings, opens: opens}
	if i := slices.IndexFunc(k.issued, func(old *standIn) bool { return old.key == nil && old.name == name }); i >= 0 {
		s.text, k.issued[i] = k.issued[i].text, s
	} else {
		k.issued = append(k.issued, s)
	}
	return s.text
}

// isFor reports whether the stand-in was issued for the origin of a URL.
func (s *standIn) isFor(target *url.URL) bool {
	if s.key != nil {
		return s.key.mayGoTo(target)
	}
	host := sidecar.HostOf(target)
	return host.Scheme == "https" && slices.ContainsFunc(s.bindings, func(b vault.Binding) bool { return b.Covers(host.Pattern, host.Port) })
}

// Reads implements sidecar.Keeper.
func (k *Keeper) Reads(origin *url.URL) bool {
	return slices.ContainsFunc(k.all(), func(s *standIn) bool { return s.isFor(origin) })
}

// Records implements sidecar.Keeper. Calls to a secret's hosts are recorded, so
// that a replay has their answers. Clones and installs are not: they are bulky,
// and which requests they make depends on a cache.
func (k *Keeper) Records(request *sidecar.Request) bool {
	client, _, _ := strings.Cut(strings.ToLower(request.Header.Get("User-Agent")), "/")
	if slices.Contains([]string{"git", "git-lfs", "npm", "pnpm", "yarn", "pip", "uv", "cargo"}, client) {
		return false
	}
	return slices.ContainsFunc(k.all(), func(s *standIn) bool { return s.key == nil && s.isFor(request.URL) })
}

// Hosts returns those that the secrets so far are bound to.
func (k *Keeper) Hosts() (hosts []sidecar.Host) {
	for _, s := range k.all() {
		for _, b := range s.bindings {
			hosts = append(hosts, sidecar.Host{Scheme: "https", Pattern: b.Host, Port: b.Port})
		}
	}
	return hosts
}

// Opened returns the host:port of each binding that a person has granted to the
// run, which a sandbox therefore lets it reach.
func (k *Keeper) Opened() (addresses []string) {
	for _, s := range k.all() {
		for _, b := range s.bindings {
			if s.opens {
				addresses = append(addresses, net.JoinHostPort(b.Host, b.Port))
			}
		}
	}
	return addresses
}
