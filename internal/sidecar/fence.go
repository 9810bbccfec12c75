package sidecar

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/provider"
)

// lookupTimeout is short, as a network with a proxy often has no resolver at all.
const lookupTimeout = 2 * time.Second

// A Fence limits where a sidecar connects on behalf of a sandboxed agent.
type Fence struct {
	// Allowed holds "name" or "name:port". A name that is spelled out may lead to
	// any address. One with a wildcard may lead to public addresses only, since
	// others choose where such names point.
	Allowed []string
	// Bound, if set, returns more such entries, which may grow during the run.
	Bound func() []string
	// Public allows every other name too, as far as it leads to a public address.
	// The providers' own hosts always count as such.
	Public bool
	// HasHosts and HasServices say which lists playhead.toml has already. A cure
	// must not add such a key again, which would break the file.
	HasHosts, HasServices bool
}

// A fenceError says what a fence refused, and which setting would allow it.
type fenceError struct {
	address, reason, cure string
}

func (e *fenceError) Error() string {
	return fmt.Sprintf("the sandbox refused %s, as %s. To allow it, %s", e.address, e.reason, e.cure)
}

// judge decides by the name alone, so a name that it refuses is never looked up.
func (f *Fence) judge(address string) (anyAddress bool, err error) {
	name, port, _ := net.SplitHostPort(address)
	name = strings.TrimSuffix(name, ".")
	_, allowed := provider.ByHost(name)
	allowed = allowed && port == "443" || f.Public
	entries := f.Allowed
	if f.Bound != nil {
		entries = slices.Concat(entries, f.Bound())
	}
	for _, entry := range entries {
		pattern, onlyPort, err := net.SplitHostPort(entry)
		if err != nil {
			pattern, onlyPort = entry, port
		}
		if onlyPort == port && provider.MatchHost(pattern, name) {
			if !strings.Contains(pattern, "*") {
				return true, nil
			}
			allowed = true
		}
	}
	ip, notLiteral := netip.ParseAddr(name)
	switch {
	case ip.IsLoopback() || name == "localhost":
		return false, &fenceError{address, "it is on the host machine", cure("services", port, f.HasServices)}
	case notLiteral != nil && !isPlainName(name):
		return false, f.refuse(address, "it is neither a plain name nor a plain address")
	case strings.HasSuffix(name, ".localhost"):
		return false, f.refuse(address, "it is on the host machine")
	case !allowed:
		return false, f.refuse(address, "it is not among the hosts that are listed")
	case notLiteral == nil:
		return false, f.judgeAddress(address, ip)
	}
	return false, nil
}

func (f *Fence) judgeAddress(address string, ip netip.Addr) error {
	switch {
	case !isPublic(ip):
		return f.refuse(address, ip.Unmap().String()+" is not a public address")
	case isOwn(ip):
		return f.refuse(address, ip.Unmap().String()+" is the host machine")
	}
	return nil
}

func (f *Fence) refuse(address, reason string) error {
	entries := strconv.QuoteToASCII(address)
	if f.Public && !f.HasHosts {
		entries = `"*", ` + entries // without the star, the new list would close the rest of the internet
	}
	return &fenceError{address, reason, cure("hosts", entries, f.HasHosts)}
}

func cure(key, entries string, hasKey bool) string {
	if hasKey {
		return fmt.Sprintf("add %s to the %s list under [sandbox] in playhead.toml", entries, key)
	}
	return fmt.Sprintf("add this under [sandbox] in playhead.toml: %s = [%s]", key, entries)
}

// A passage goes with a context from [Upstream.pass] to [Upstream.checkDial].
type passage struct {
	address    string
	anyAddress bool
}

type passageKey struct{}

// pass checks a target against the fence, and returns the context to dial it with.
func (u *Upstream) pass(ctx context.Context, target *url.URL) (context.Context, error) {
	if u.Fence == nil {
		return ctx, nil
	}
	anyAddress, err := u.Fence.judge(address(target))
	if err != nil {
		return nil, err
	}
	if via, _ := u.proxy(target); via != nil && !anyAddress {
		// Only the user's proxy is dialled. What it will make of the name cannot be
		// seen from here, so this machine's answer has to stand for its own.
		lookup, cancel := context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
		ips, _ := u.dialer.Resolver.LookupNetIP(lookup, "ip", target.Hostname())
		for _, ip := range ips {
			if err := u.Fence.judgeAddress(address(target), ip); err != nil {
				return nil, err
			}
		}
		anyAddress = true
	}
	return context.WithValue(ctx, passageKey{}, passage{address(target), anyAddress}), nil
}

// checkDial sees the address that is really dialled, before anything is sent to
// it. A name cannot resolve one way for the check and another for the connection.
func (u *Upstream) checkDial(ctx context.Context, _, dialled string, _ syscall.RawConn) error {
	p, passed := ctx.Value(passageKey{}).(passage)
	switch {
	case u.Fence == nil || p.anyAddress:
		return nil
	case !passed:
		return errors.New("this connection has not been checked against the sandbox's hosts")
	}
	to, err := netip.ParseAddrPort(dialled)
	if err != nil {
		return err
	}
	return u.Fence.judgeAddress(p.address, to.Addr())
}

// fenced turns an error of the fence's into a refusal for the agent, and tells
// the person and the source. It returns nil for any other error.
func (s *Sidecar) fenced(err error) *refusal {
	stopped, ok := errors.AsType[*fenceError](err)
	if !ok {
		return nil
	}
	s.Source.Blocked(stopped.address)
	s.Warn(stopped.Error())
	return &refusal{http.StatusForbidden, stopped.Error()}
}

// unreachable explains to the agent why a connection was not made.
func (s *Sidecar) unreachable(target *url.URL, err error) error {
	if refused := s.fenced(err); refused != nil {
		return refused
	}
	return refusef(http.StatusBadGateway, "cannot reach %s: %v", target.Host, err)
}
