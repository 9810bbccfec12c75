package ui

import (
	"net/url"
	"strconv"
)

func runLink(id string) string { return "/runs/" + url.PathEscape(id) }

func callLink(runID string, n int) string { return runLink(runID) + "?call=" + strconv.Itoa(n) }

func terminalLink(id string) string { return "/terminals/" + url.PathEscape(id) }

// linkWith returns a page's address with one parameter set, or for "" left out.
func linkWith(path string, query url.Values, name, value string) string {
	changed := url.Values{}
	for other := range query {
		if other != name && query.Get(other) != "" {
			changed.Set(other, query.Get(other))
		}
	}
	if value != "" {
		changed.Set(name, value)
	}
	return (&url.URL{Path: path, RawQuery: changed.Encode()}).String()
}

func compareLink(a, b string) string {
	return "/compare/" + url.PathEscape(a) + "/" + url.PathEscape(b)
}
