package testkit

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

// A StandIn plays every host on the internet, as a company's proxy with a CA of
// its own would. It shares no code with the sidecar, which it is there to check.
type StandIn struct {
	URL    string // of the proxy
	CAFile string

	proxy, hosts *httptest.Server
	key          *ecdsa.PrivateKey
	ca           *x509.Certificate

	mu      sync.Mutex
	targets []string
	tunnels []net.Conn
}

// NewStandIn starts a proxy behind which handler answers for any host, over
// https or http. The handler sees the real name in the request's Host.
func NewStandIn(t testing.TB, handler http.Handler) *StandIn {
	t.Helper()
	s := &StandIn{CAFile: filepath.Join(t.TempDir(), "stand-in.pem")}
	if err := s.makeCA(); err != nil {
		t.Fatal(err)
	}
	s.hosts = httptest.NewUnstartedServer(handler)
	s.hosts.EnableHTTP2 = true
	s.hosts.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.hosts.TLS = &tls.Config{GetCertificate: s.certificate, NextProtos: []string{"h2", "http/1.1"}}
	s.hosts.StartTLS()
	s.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			s.tunnel(w, r)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	s.URL = s.proxy.URL
	t.Cleanup(s.Close)
	return s
}

// Use sends a project's playhead out through the stand-in.
func (s *StandIn) Use(p *Project) {
	p.Setenv("HTTPS_PROXY", s.URL)
	p.Setenv("HTTP_PROXY", s.URL)
	p.Setenv("SSL_CERT_FILE", s.CAFile)
}

// Hosts returns the host:port of each tunnel that was asked for.
func (s *StandIn) Hosts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.targets)
}

// Close takes the internet away.
func (s *StandIn) Close() {
	s.proxy.Close()
	s.mu.Lock()
	for _, conn := range s.tunnels {
		conn.Close()
	}
	s.mu.Unlock()
	s.hosts.Close()
}

func (s *StandIn) tunnel(w http.ResponseWriter, r *http.Request) {
	far, err := net.Dial("tcp", s.hosts.Listener.Addr().String())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	s.mu.Lock()
	s.targets, s.tunnels = append(s.targets, r.Host), append(s.tunnels, near)
	s.mu.Unlock()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, buffered)
		far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func (s *StandIn) makeCA() (err error) {
	if s.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return err
	}
	s.ca = &x509.Certificate{
		Subject: pkix.Name{CommonName: "stand-in"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, s.ca, s.ca, &s.key.PublicKey, s.key)
	if err != nil {
		return err
	}
	if s.ca, err = x509.ParseCertificate(der); err != nil {
		return err
	}
	return os.WriteFile(s.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600)
}

func (s *StandIn) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: hello.ServerName}, DNSNames: []string{hello.ServerName},
		NotBefore: s.ca.NotBefore, NotAfter: s.ca.NotAfter,
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, s.ca, &s.key.PublicKey, s.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: s.key}, err
}
