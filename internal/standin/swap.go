package standin

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/vault"
)

// inPath is a place where a stand-in is noticed, and never swapped.
const inPath vault.Place = "path"

// find returns the places in which a request has a stand-in. The body of a
// model call is none: there it is only quoted, and must stay as it is.
func find(request *sidecar.Request, standIn string) (places []vault.Place) {
	for _, values := range request.Header {
		if slices.ContainsFunc(values, func(text string) bool { return swapInHeader(text, standIn, "") != text }) {
			places = append(places, vault.Header)
			break
		}
	}
	if strings.Contains(request.URL.RawQuery, standIn) {
		places = append(places, vault.Query)
	}
	if strings.Contains(request.URL.Path, standIn) || strings.Contains(request.URL.User.String(), standIn) {
		places = append(places, inPath)
	}
	if !isModelCall(request) && bytes.Contains(request.Body, []byte(standIn)) {
		places = append(places, vault.Body)
	}
	return places
}

func isModelCall(request *sidecar.Request) bool {
	return request.Provider != "" || provider.Identify(request.Method, request.Path).Format != nil
}

// clone returns a request that swap may change.
func clone(request *sidecar.Request) *sidecar.Request {
	sent := *request
	sent.URL, sent.Header = new(*request.URL), request.Header.Clone()
	return &sent
}

// swap puts a value in one place of a request, escaped for it. It reports
// whether the value can go there.
func swap(request *sidecar.Request, place vault.Place, standIn, value string) bool {
	switch place {
	case vault.Header:
		for _, values := range request.Header {
			for i, text := range values {
				if values[i] = swapInHeader(text, standIn, value); !httpguts.ValidHeaderFieldValue(values[i]) {
					return false
				}
			}
		}
	case vault.Query:
		request.URL.RawQuery = strings.ReplaceAll(request.URL.RawQuery, standIn, url.QueryEscape(value))
	case vault.Body:
		request.Body = bytes.ReplaceAll(request.Body, []byte(standIn), []byte(escapeFor(request.Header, request.Body, value)))
	}
	return true
}

// swapInHeader also looks inside Basic auth, whose base64 shifts with the user's name.
func swapInHeader(text, standIn, value string) string {
	if scheme, encoded, _ := strings.Cut(text, " "); strings.EqualFold(scheme, "Basic") {
		login, err := base64.RawStdEncoding.DecodeString(strings.Trim(encoded, " ="))
		if err == nil && bytes.Contains(login, []byte(standIn)) {
			return scheme + " " + base64.StdEncoding.EncodeToString(bytes.ReplaceAll(login, []byte(standIn), []byte(value)))
		}
	}
	return strings.ReplaceAll(text, standIn, value)
}

// escapeFor tries the body itself first: curl -d calls everything a form.
func escapeFor(header http.Header, body []byte, value string) string {
	switch kind, _, _ := strings.Cut(strings.ToLower(header.Get("Content-Type")), ";"); {
	case json.Valid(body) || strings.HasSuffix(kind, "json"):
		quoted, _ := json.Marshal(value) // a string always encodes
		return string(quoted[1 : len(quoted)-1])
	case kind == "application/x-www-form-urlencoded":
		return url.QueryEscape(value)
	case strings.HasSuffix(kind, "xml"):
		return html.EscapeString(value)
	}
	return value
}
