package secret

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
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
		s.learn(text)
	case strings.HasPrefix(scheme, "AWS4-"):
		// A signature is good for one request, and holds no key.
	case strings.EqualFold(scheme, "Basic"):
		s.learn(credential)
		if pair, err := base64.StdEncoding.DecodeString(credential); err == nil {
			s.learnLogin(strings.Cut(string(pair), ":"))
		}
	default:
		s.learn(credential)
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
		s.learn(password)
	} else {
		s.learn(user)
	}
}

// Query learns the credentials in a provider's raw query, and returns it without them.
func (s *Set) Query(raw string) string { return s.query(raw, false) }

// ForeignQuery is Query for any other host, where "key" and "token" may as well
// name a record or a page. Unless such a value is known for a credential, a
// digest stays in its place, so that two requests can be told apart.
func (s *Set) ForeignQuery(raw string) string { return s.query(raw, true) }

const digestPrefix = "[playhead:digest:"

// IsDigest reports whether ForeignQuery put a value there.
func IsDigest(value string) bool { return strings.HasPrefix(value, digestPrefix) }

func (s *Set) query(raw string, foreign bool) string {
	var kept []string
	for pair := range strings.SplitSeq(raw, "&") {
		name, text, _ := strings.Cut(pair, "=")
		text = unescape(text)
		lower := strings.ToLower(unescape(name))
		if foreign && (lower == "appid" || hasAnySuffix(lower, "key", "token", "secret")) {
			lower = "key"
		}
		switch lower {
		case "key", "token":
			if foreign {
				kept = append(kept, name+"="+s.digest(text))
			} else {
				s.learn(text)
			}
		case "api_key", "api-key", "apikey", "access_token", "client_secret", "password", "subscription-key", "x-amz-security-token":
			s.learn(text)
		case "sig", "signature", "x-amz-signature", "x-amz-credential", "x-amz-date", "x-goog-signature":
		default:
			kept = append(kept, pair)
		}
	}
	return s.MaskString(strings.Join(kept, "&"))
}

// digest is short, so that it cannot confirm a guess at a weak key.
func (s *Set) digest(text string) string {
	if s.isDeclared(text) {
		text = CredentialMarker // the same for a replay that has another key
	} else if !strings.ContainsAny(text, "/. ") {
		s.learn(text)
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s%x]", digestPrefix, sum[:2])
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}
