package webhook

import (
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"
)

// mostKeys bounds a limiter's memory. Keys beyond it share one allowance.
const mostKeys = 4096

// A limiter allows each key one for each interval, and a minute's worth at once.
type limiter struct {
	interval time.Duration

	mu     sync.Mutex
	whole  map[string]time.Time // when a key has its whole allowance again
	tidied time.Time
}

func perMinute(n int) *limiter {
	return &limiter{interval: time.Minute / time.Duration(n), whole: map[string]time.Time{}}
}

// take uses one of a key's allowance, and reports whether there was one.
func (l *limiter) take(key string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	key = l.slot(key, now)
	owed := max(l.whole[key].Sub(now), 0) + l.interval
	if owed > time.Minute {
		return false
	}
	l.whole[key] = now.Add(owed)
	return true
}

func (l *limiter) slot(key string, now time.Time) string {
	if now.Sub(l.tidied) > l.interval {
		maps.DeleteFunc(l.whole, func(_ string, whole time.Time) bool { return !whole.After(now) })
		l.tidied = now
	}
	if _, known := l.whole[key]; !known && len(l.whole) >= mostKeys {
		return ""
	}
	return key
}

// clientOf names where a request came from. A peer on this machine is the proxy in
// front of us, which puts its own peer last in X-Forwarded-For.
func clientOf(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the server wrote it
	client := peer.Addr()
	if client.IsLoopback() {
		hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(hops[len(hops)-1])); err == nil {
			client = last.Unmap()
		}
	}
	if client.Is6() { // one machine has a whole /64 to choose from
		return netip.PrefixFrom(client, 64).Masked().String()
	}
	return client.String()
}
