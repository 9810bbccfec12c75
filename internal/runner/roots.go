package runner

import (
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/environ"
)

// extraRoots is the one variable whose file adds to a program's roots.
const extraRoots = "NODE_EXTRA_CA_CERTS"

// rootVariables returns the variables whose file replaces a program's roots.
func rootVariables() []string {
	return []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE", "CODEX_CA_CERTIFICATE"}
}

// trustAuthority points each variable at a copy of the roots that the user had
// there, with the run's own certificate added.
func trustAuthority(l *agent.Launch, certificate []byte) error {
	copies := map[string]string{}
	for _, variable := range append(rootVariables(), extraRoots) {
		source := l.Own[variable]
		if source == "" && variable != extraRoots {
			if source = l.Own["SSL_CERT_FILE"]; source == "" {
				source = systemRoots()
			}
		}
		if copies[source] == "" {
			roots, _ := os.ReadFile(source) // a missing file gave the program no roots either
			copies[source] = filepath.Join(l.Scratch, fmt.Sprintf("roots-%d.pem", len(copies)))
			if err := os.WriteFile(copies[source], slices.Concat(certificate, roots), 0o600); err != nil {
				return err
			}
		}
		l.Env[variable] = copies[source]
	}
	return nil
}

func systemRoots() string {
	for _, path := range []string{
		"/etc/ssl/certs/ca-certificates.crt", // Debian, Arch, Alpine, NixOS
		"/etc/pki/tls/certs/ca-bundle.crt",   // Fedora
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
		"/etc/ssl/ca-bundle.pem", // openSUSE
		"/etc/ssl/cert.pem",      // macOS
	} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// ownRoots returns a loader of what the sidecar trusts on its way out: all that
// the agent would have trusted, such as a company's proxy.
func ownRoots(own environ.Env) func() *x509.CertPool {
	return func() *x509.CertPool {
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		var paths []string
		for _, variable := range append(rootVariables(), extraRoots) {
			paths = append(paths, own[variable])
		}
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			if roots, err := os.ReadFile(path); err == nil {
				pool.AppendCertsFromPEM(roots)
			}
		}
		return pool
	}
}
