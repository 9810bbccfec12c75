// Package csp tells browsers what playhead's pages may do.
//
// [Protect] wraps a whole server. A page behind it runs only the scripts and
// styles that carry its nonce, loads nothing from another origin, and cannot
// be framed. [ForFile] is the policy of a page that is one file.
package csp

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/a-h/templ"
)

// Protect sets the policy and the other protective headers on every response.
// Each response has a nonce of its own, which [templ.GetNonce] reads from the
// request's context.
func Protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		nonce := rand.Text()
		header := w.Header()
		header.Set("Content-Security-Policy", policy(nonce))
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Permissions-Policy", "camera=(), geolocation=(), microphone=()")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		// Recordings stay out of the disk cache, and a nonce is never used twice.
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r.WithContext(templ.WithNonce(r.Context(), nonce)))
	})
}

func policy(nonce string) string {
	return strict(
		"script-src 'nonce-"+nonce+"'", // a module hands its nonce to those it imports
		"style-src 'nonce-"+nonce+"'",
		"img-src 'self' data:", // recorded images come inside their steps
		"connect-src 'self'",
		"frame-ancestors 'none'",
	)
}

// ForFile returns the policy of a file that holds one script and one style sheet,
// and may load nothing. The nonce is only for the styles that xterm.js makes as it runs.
func ForFile(script, style, nonce string) string {
	return strict("script-src "+hashOf(script), "style-src "+hashOf(style)+" 'nonce-"+nonce+"'", "img-src data:")
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// strict returns a policy that forbids all but what is allowed.
func strict(allowed ...string) string {
	return strings.Join(append(append([]string{"default-src 'none'"}, allowed...),
		"base-uri 'none'",
		"form-action 'none'",
		// A string becomes markup in one place only: static/js/markup.js.
		"require-trusted-types-for 'script'",
		"trusted-types fragment",
	), "; ")
}
