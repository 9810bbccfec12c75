// Package csp tells browsers what playhead's pages may do.
//
// [Protect] wraps a whole server. A page behind it runs only the scripts and
// styles that carry its nonce, loads nothing from another origin, and cannot
// be framed.
package csp

import (
	"crypto/rand"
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
	return strings.Join([]string{
		"default-src 'none'",
		"script-src 'nonce-" + nonce + "'", // a module hands its nonce to those it imports
		"style-src 'nonce-" + nonce + "'",
		"img-src 'self' data:", // recorded images come inside their steps
		"connect-src 'self'",
		"base-uri 'none'",
		"form-action 'none'",
		"frame-ancestors 'none'",
		// A string becomes markup in one place only: static/js/api.js.
		"require-trusted-types-for 'script'",
		"trusted-types fragment",
	}, "; ")
}
