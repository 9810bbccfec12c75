// Package endpoint makes requests to a destination that the user has set up,
// with its credentials and certificates.
package endpoint

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/vault"
)

// An Endpoint opens no file, and not the vault, before its first request.
type Endpoint struct {
	URL      string
	Headers  map[string]config.Credential
	User     string
	Password config.Credential
	Timeout  time.Duration
	Gzip     bool

	CAFile, CertificateFile, KeyFile string

	once    sync.Once
	client  *http.Client
	header  http.Header
	failure error
}

// Origin returns the part of the address that can be shown and stored.
func (e *Endpoint) Origin() string {
	address, err := url.Parse(e.URL)
	if err != nil {
		return ""
	}
	return address.Scheme + "://" + address.Host
}

// Do sends body to a path below the endpoint's own, as [outbox.Do] does.
func (e *Endpoint) Do(ctx context.Context, method, path, contentType string, body []byte) ([]byte, error) {
	if e.once.Do(func() { e.failure = e.prepare() }); e.failure != nil {
		return nil, e.failure
	}
	header := e.header.Clone()
	header.Set("Content-Type", contentType)
	if e.Gzip {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(body) // a buffer takes all
		_ = packer.Close()
		body = packed.Bytes()
		header.Set("Content-Encoding", "gzip")
	}
	request, err := http.NewRequestWithContext(ctx, method, Below(e.URL, path), bytes.NewReader(body))
	if err != nil {
		return nil, config.CheckServerURL("") // its own error would quote the address
	}
	request.Header = header
	return outbox.Do(e.client, request)
}

// Below adds a path to an address that has been checked, and keeps its query.
func Below(address, path string) string {
	if joined, err := url.JoinPath(address, path); err == nil && path != "" {
		return joined
	}
	return address
}

func (e *Endpoint) prepare() error {
	request := http.Request{Header: http.Header{"User-Agent": {"playhead"}}}
	if e.User != "" {
		password, err := Reveal(e.Password)
		if err != nil {
			return fmt.Errorf("the password: %w", err)
		}
		request.SetBasicAuth(e.User, password)
	}
	for name, credential := range e.Headers {
		value, err := Reveal(credential)
		if err != nil {
			return fmt.Errorf("the header %s: %w", name, err)
		}
		request.Header.Set(name, value)
	}
	settings, err := e.certificates()
	e.header, e.client = request.Header, outbox.NewClient(e.Timeout, settings)
	return err
}

func (e *Endpoint) certificates() (*tls.Config, error) {
	settings := &tls.Config{}
	if e.CAFile != "" {
		roots, err := os.ReadFile(e.CAFile)
		if err != nil {
			return nil, err
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("%s holds no certificate in PEM", e.CAFile)
		}
	}
	if e.CertificateFile != "" || e.KeyFile != "" {
		own, err := tls.LoadX509KeyPair(e.CertificateFile, e.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("the client's certificate and key: %w", err)
		}
		settings.Certificates = []tls.Certificate{own}
	}
	return settings, nil
}

// Reveal returns a credential's value, from the vault if it is kept there.
func Reveal(credential config.Credential) (string, error) {
	name, inVault := credential.InVault()
	if !inVault {
		return string(credential), nil
	}
	value, err := vault.In(config.UserDir()).Own(name)
	return value.Reveal(), err
}
