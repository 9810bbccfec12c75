package csp_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"github.com/playhead/playhead/csp"
)

func TestEachResponseHasAStrictPolicyWithItsOwnNonce(t *testing.T) {
	handler := csp.Protect(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, templ.GetNonce(r.Context()))
	}))
	seen := map[string]bool{"": true}
	for range 3 {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		nonce, policy := response.Body.String(), response.Header().Get("Content-Security-Policy")
		if seen[nonce] {
			t.Errorf("the nonce %q is empty or was used before", nonce)
		}
		seen[nonce] = true
		for _, want := range []string{"default-src 'none'", "frame-ancestors 'none'", "script-src 'nonce-" + nonce + "';"} {
			if !strings.Contains(policy, want) {
				t.Errorf("the policy lacks %s: %s", want, policy)
			}
		}
		// An image cannot run a script, so only images may come as data.
		policy = strings.Replace(policy, "img-src 'self' data:;", "", 1)
		for _, loosening := range []string{"unsafe-", "*", "http", "data:"} {
			if strings.Contains(policy, loosening) {
				t.Errorf("the policy has %s: %s", loosening, policy)
			}
		}
	}
}
