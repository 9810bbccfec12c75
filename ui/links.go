package ui

import (
	"net/url"
	"strconv"
)

func runLink(id string) string { return "/runs/" + url.PathEscape(id) }

func callLink(runID string, n int) string { return runLink(runID) + "?call=" + strconv.Itoa(n) }

func terminalLink(id string) string { return "/terminals/" + url.PathEscape(id) }

func compareLink(a, b string) string {
	return "/compare/" + url.PathEscape(a) + "/" + url.PathEscape(b)
}
