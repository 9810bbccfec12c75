package sidecar

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/termtext"
)

// serveProxy answers a client that has the sidecar as its HTTP or HTTPS proxy.
func (s *Sidecar) serveProxy(w http.ResponseWriter, r *http.Request) error {
	asBasic := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
	if _, password, _ := asBasic.BasicAuth(); !s.isToken(password) {
		return refusef(http.StatusProxyAuthRequired, "the proxy wants the run's token as its password, as in HTTPS_PROXY")
	}
	if r.Method == http.MethodConnect {
		return s.connect(w, r)
	}
	origin := &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, User: r.URL.User}
	return s.serveOrigin(w, r, origin)
}

// serveOrigin answers a request that came by the proxy, whether or not its host is read.
func (s *Sidecar) serveOrigin(w http.ResponseWriter, r *http.Request, origin *url.URL) error {
	host, listed := s.host(origin)
	request := newRequest(r, origin, host.Provider, r.URL.EscapedPath())
	if !listed {
		return s.passUnread(w, r, request)
	}
	return s.answer(w, r, request)
}

func (s *Sidecar) connect(w http.ResponseWriter, r *http.Request) error {
	secure, plain := &url.URL{Scheme: "https", Host: r.Host}, &url.URL{Scheme: "http", Host: r.Host}
	_, readsSecure := s.host(secure)
	_, readsPlain := s.host(plain)

	var far net.Conn
	if !readsSecure && !readsPlain && r.Host != s.address {
		var err error
		if far, err = s.open(r.Context(), secure); err != nil {
			return refuseTunnel(w, err)
		}
		defer far.Close()
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	if _, err := io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return errors.Join(err, conn.Close())
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	near := prepend(early, conn)
	if far != nil {
		splice(r.Context(), near, far)
	} else if !s.intercept(r.Context(), near, secure, plain) {
		_ = near.Close()
	}
	return nil
}

// refuseTunnel puts the reason for a ban in the status line too, which is all
// that most clients show of the answer to a CONNECT.
func refuseTunnel(w http.ResponseWriter, err error) error {
	refused, ok := errors.AsType[*refusal](err)
	if !ok || refused.status != http.StatusForbidden {
		return err
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return refused
	}
	response := Refuse(refused.status, refused.message)
	defer response.Body.Close()
	response.Status = "Forbidden (playhead: " + termtext.Line(refused.message, 1000) + ")"
	response.ProtoMajor, response.ProtoMinor, response.Close = 1, 1, true
	return errors.Join(response.Write(conn), conn.Close())
}

// open connects to a host whose traffic is not read, if the source admits it.
func (s *Sidecar) open(ctx context.Context, target *url.URL) (net.Conn, error) {
	if err := s.Source.Admit(address(target)); err != nil {
		return nil, refusef(http.StatusForbidden, "%v", err)
	}
	conn, err := s.Upstream.dial(ctx, target)
	if err != nil {
		return nil, s.unreachable(target, err)
	}
	return conn, nil
}

// intercept hands the inside of a tunnel to the sidecar's own server, and
// reports whether it did.
func (s *Sidecar) intercept(ctx context.Context, conn net.Conn, secure, plain *url.URL) bool {
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	reader := bufio.NewReader(conn)
	first, err := reader.Peek(1)
	if err != nil {
		return false
	}
	var near net.Conn = &readerConn{conn, reader}
	const tlsHandshake = 0x16
	switch {
	case plain.Host == s.address:
		return s.intercepted.add(near)
	case first[0] != tlsHandshake:
		return s.intercepted.add(&tunnelConn{near, plain})
	}
	protocols, near := peekProtocols(near)
	if _, listed := s.host(secure); !listed || len(protocols) > 0 && !slices.Contains(protocols, "http/1.1") {
		// gRPC asks for h2 alone. It streams both ways, which no call does.
		if listed && s.Offline() {
			return false
		}
		if far, err := s.open(ctx, secure); err == nil {
			splice(ctx, near, far)
		}
		return false
	}
	inside := tls.Server(near, s.Authority.serverConfig(secure.Hostname()))
	if err := inside.HandshakeContext(ctx); err != nil {
		if strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "bad record MAC") {
			s.Warn("a program does not trust the run's certificate for " + secure.Hostname() +
				": have it read SSL_CERT_FILE or NODE_EXTRA_CA_CERTS, or use the provider's base URL variable")
		}
		return false
	}
	return s.intercepted.add(&tunnelConn{inside, secure})
}

// serveIntercepted answers a request from inside a tunnel.
func (s *Sidecar) serveIntercepted(w http.ResponseWriter, r *http.Request, tunnel *tunnelConn) error {
	// The Host header goes on as it was written, since AWS signs it.
	origin := &url.URL{Scheme: tunnel.origin.Scheme, Host: r.Host}
	if address(origin) != address(tunnel.origin) {
		return refusef(http.StatusMisdirectedRequest, "this tunnel leads to %s, not to %s", tunnel.origin.Host, r.Host)
	}
	return s.serveOrigin(w, r, origin)
}

// passUnread relays one request and its answer as streams, past the source.
func (s *Sidecar) passUnread(w http.ResponseWriter, r *http.Request, request *Request) error {
	if err := s.Source.Admit(address(request.URL)); err != nil {
		return refusef(http.StatusForbidden, "%v", err)
	}
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex() // HTTP/2 always is
	response, err := s.stream(r, request)
	if err != nil {
		return s.unreachable(request.URL, err)
	}
	far, switched := response.Body.(io.ReadWriteCloser)
	if response.StatusCode != http.StatusSwitchingProtocols || !switched {
		return s.relay(w, response)
	}
	defer far.Close()
	conn, buffered, err := control.Hijack()
	if err != nil {
		return err
	}
	response.Body = nil // so that Write sends the head alone
	if err := response.Write(conn); err != nil {
		return errors.Join(err, conn.Close())
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	splice(r.Context(), prepend(early, conn), far)
	return nil
}

// isUpgrade leaves out offers of h2c, which a server is free to ignore.
func isUpgrade(r *http.Request) bool {
	protocol := r.Header.Get("Upgrade")
	return protocol != "" && protocol != "h2c"
}
