package webhook

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

func TestALimiterAllowsABurstAndThenItsRate(t *testing.T) {
	limit, start := perMinute(6), time.Now()
	taken := func(key string, after time.Duration) (n int) {
		for limit.take(key, start.Add(after)) {
			n++
		}
		return n
	}
	for _, step := range []struct {
		key   string
		after time.Duration
		want  int
	}{{"a", 0, 6}, {"b", 0, 6}, {"a", 9 * time.Second, 0}, {"a", 25 * time.Second, 2}, {"a", time.Hour, 6}} {
		if got := taken(step.key, step.after); got != step.want {
			t.Errorf("%s after %v got %d, want %d", step.key, step.after, got, step.want)
		}
	}
}

func TestALimiterStaysSmall(t *testing.T) {
	limit, now := perMinute(6), time.Now()
	for i := range 2 * mostKeys {
		limit.take(fmt.Sprint(i), now)
	}
	if len(limit.whole) > mostKeys+1 || limit.take("another", now) {
		t.Errorf("it holds %d keys, or has more for a new one", len(limit.whole))
	}
	if !limit.take("another", now.Add(time.Minute)) || len(limit.whole) > 1 {
		t.Errorf("a minute later it holds %d keys", len(limit.whole))
	}
}

func TestOnlyALocalProxyNamesTheClient(t *testing.T) {
	for _, c := range []struct{ peer, forwarded, want string }{
		{"127.0.0.1:9", "", "127.0.0.1"},
		{"127.0.0.1:9", "192.0.2.1, 192.0.2.2", "192.0.2.2"},
		{"127.0.0.1:9", "nonsense", "127.0.0.1"},
		{"[::1]:9", "2001:db8::5", "2001:db8::/64"},
		{"192.0.2.7:9", "192.0.2.1", "192.0.2.7"},
	} {
		if got := clientOf(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
