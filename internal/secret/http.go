package secret

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// RequestHeader learns the credentials in h, and returns a copy without them.
func (s *Set) RequestHeader(h http.Header) http.Header {
	return s.withoutCredentials(h, func(name string) bool {
		// Gateways make up names of their own, such as cf-aig-authorization.
		return isCredentialHeader(name) ||
			hasAnySuffix(name, "authorization", "api-key", "apikey", "-auth", "-token", "-secret", "subscription-key")
	})
}

// ResponseHeader is RequestHeader for an answer. It guesses at no names, since
// a replay must give the agent what it was given.
func (s *Set) ResponseHeader(h http.Header) http.Header {
	return s.withoutCredentials(h, isCredentialHeader)
}

func isCredentialHeader(name string) bool {
	switch name {
	case "authorization", "proxy-authorization", "x-api-key", "api-key", "x-goog-api-key",
		"cookie", "set-cookie", "x-amz-security-token", "x-amz-date", "x-amz-content-sha256":
		return true
	}
	return false
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func (s *Set) withoutCredentials(h http.Header, isCredential func(lowerName string) bool) http.Header {
	kept := make(http.Header, len(h))
	for name, values := range h {
		if lower := strings.ToLower(name); isCredential(lower) {
			for _, text := range values {
				s.learnHeader(lower, text)
			}
		} else {
			kept[name] = slices.Clone(values)
		}
	}
	for _, values := range kept {
		for i, text := range values {
			values[i] = s.MaskString(text)
		}
	}
	return kept
}

func (s *Set) learnHeader(name, text string) {
	switch name {
	case "x-amz-date", "x-amz-content-sha256":
		// Parts of a signature, but dates and hashes mean something elsewhere.
	case "set-cookie":
		text, _, _ = strings.Cut(text, ";")
		fallthrough
	case "cookie":
		for pair := range strings.SplitSeq(text, ";") {
			_, cookie, _ := strings.Cut(pair, "=")
			s.learnCookie(strings.Trim(cookie, `" `))
		}
	default:
		s.learnAuthorization(text)
	}
}

func (s *Set) learnAuthorization(text string) {
	scheme, credential, hasScheme := strings.Cut(text, " ")
	switch {
	case !hasScheme:
		s.Learn(text)
	case strings.HasPrefix(scheme, "AWS4-"):
		// A signature is good for one request, and holds no key.
	case strings.EqualFold(scheme, "Basic"):
		s.Learn(credential)
		if pair, err := base64.StdEncoding.DecodeString(credential); err == nil {
			s.learnLogin(strings.Cut(string(pair), ":"))
		}
	default:
		s.Learn(credential)
	}
}

// LearnURL learns the credential in the user part of address.
func (s *Set) LearnURL(address *url.URL) {
	if address.User != nil {
		password, hasPassword := address.User.Password()
		s.learnLogin(address.User.Username(), password, hasPassword)
	}
}

// learnLogin takes the user name for the key when there is no password.
func (s *Set) learnLogin(user, password string, hasPassword bool) {
	if hasPassword && password != "" {
		s.Learn(password)
	} else {
		s.Learn(user)
	}
}

// Query learns the credentials in a raw query, and returns it without them.
func (s *Set) Query(raw string) string {
	var kept []string
	for pair := range strings.SplitSeq(raw, "&") {
		name, text, _ := strings.Cut(pair, "=")
		switch strings.ToLower(unescape(name)) {
		case "key", "api_key", "api-key", "apikey", "access_token", "token", "client_secret",
			"password", "subscription-key", "x-amz-security-token":
			s.Learn(unescape(text))
		case "sig", "signature", "x-amz-signature", "x-amz-credential", "x-amz-date", "x-goog-signature":
		default:
			kept = append(kept, pair)
		}
	}
	return s.MaskString(strings.Join(kept, "&"))
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}
