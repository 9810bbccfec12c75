package active

import "net/http"

// NewClient returns a client for a run's sidecar. It uses no proxy and follows
// no redirect, so that what it sends stays on loopback.
func NewClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 16, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
