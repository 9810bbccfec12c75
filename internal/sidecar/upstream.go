package sidecar

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/net/proxy"
)

// An Upstream is the way out to the real hosts.
type Upstream struct {
	Fence *Fence // nil to go anywhere; set it before the first use

	proxy        func(*url.URL) (*url.URL, error)
	stallTimeout time.Duration
	dialer       *net.Dialer
	plain        *http.Transport
	// Loading the roots takes as long as a short run, so it waits for the first
	// call that needs TLS.
	tlsConfig func() *tls.Config
	secure    func() *http.Transport
}

// NewUpstream returns a way out through the proxy that proxyFor names for each
// URL, if any. An answer that is silent for stallTimeout counts as broken.
func NewUpstream(proxyFor func(*url.URL) (*url.URL, error), roots func() *x509.CertPool, stallTimeout time.Duration) *Upstream {
	u := &Upstream{proxy: proxyFor, stallTimeout: stallTimeout}
	// Probes find a connection that died while the machine slept.
	u.dialer = &net.Dialer{
		Timeout:         30 * time.Second,
		ControlContext:  u.checkDial,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 5 * time.Second, Count: 6},
	}
	u.plain = u.newTransport(nil)
	u.tlsConfig = sync.OnceValue(func() *tls.Config { return &tls.Config{RootCAs: roots(), MinVersion: tls.VersionTLS12} })
	u.secure = sync.OnceValue(func() *http.Transport { return u.newTransport(u.tlsConfig().Clone()) })
	return u
}

func (u *Upstream) newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:               func(r *http.Request) (*url.URL, error) { return u.proxy(r.URL) },
		DialContext:         u.dialBulk,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 30 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		DisableCompression:  true, // that is between the agent and the provider
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     90 * time.Second,
		ReadBufferSize:      32 << 10,
	}
}

func (u *Upstream) dialBulk(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := u.dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &bulkConn{Conn: conn}, nil
}

// A bulkConn sends a request's body in fewer and larger writes than net/http would.
type bulkConn struct {
	net.Conn
	buffer []byte
}

func (c *bulkConn) ReadFrom(r io.Reader) (int64, error) {
	if c.buffer == nil {
		c.buffer = make([]byte, 256<<10)
	}
	return io.CopyBuffer(struct{ io.Writer }{c.Conn}, r, c.buffer)
}

func (u *Upstream) transport(target *url.URL) *http.Transport {
	if via, _ := u.proxy(target); target.Scheme == "https" || via != nil && via.Scheme == "https" {
		return u.secure()
	}
	return u.plain
}

func (u *Upstream) roundTrip(out *http.Request) (*http.Response, error) {
	ctx, err := u.pass(out.Context(), out.URL)
	if err != nil {
		return nil, err
	}
	return u.transport(out.URL).RoundTrip(out.WithContext(ctx))
}

// outgoing returns the request to send, without its body.
func outgoing(ctx context.Context, request *Request) *http.Request {
	target := *request.URL
	target.User = nil
	out := &http.Request{Method: request.Method, URL: &target, Header: request.Header.Clone()}
	if _, set := out.Header["User-Agent"]; !set {
		out.Header["User-Agent"] = nil // or Go would add its own
	}
	if user := request.URL.User; user != nil && out.Header.Get("Authorization") == "" {
		out.Header.Set("Authorization", basicAuth(user))
	}
	return out.WithContext(ctx)
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

func (u *Upstream) send(request *Request, body *loan) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context)
	out := outgoing(ctx, request)
	out.ContentLength, out.GetBody = int64(len(body.data)), body.open
	out.Body, _ = body.open()
	timer := time.AfterFunc(u.stallTimeout, func() { cancel(errStalled) })
	defer timer.Stop()
	response, err := u.roundTrip(out)
	if err != nil {
		cancel(nil)
		return nil, err
	}
	if request.Method == http.MethodHead {
		response.ContentLength = 0 // the header stays, and describes a GET
	}
	response.Body = &watchedBody{response.Body, timer, u.stallTimeout, cancel}
	return response, nil
}

var errStalled = errors.New("the upstream stalled")

// A watchedBody fails when its upstream stays silent for too long.
type watchedBody struct {
	io.ReadCloser
	timer   *time.Timer
	timeout time.Duration
	cancel  context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.timeout)
	defer b.timer.Stop() // an agent that reads slowly is no stall
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	b.timer.Stop()
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

// dial opens a raw connection for target's scheme and address, through the proxy if there is one.
func (u *Upstream) dial(ctx context.Context, target *url.URL) (net.Conn, error) {
	ctx, err := u.pass(ctx, target)
	if err != nil {
		return nil, err
	}
	via, err := u.proxy(target)
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return u.dialer.DialContext(ctx, "tcp", address(target))
	case via.Scheme == "http" || via.Scheme == "https":
		return u.dialThrough(ctx, via, address(target))
	}
	socks, err := proxy.FromURL(via, u.dialer)
	if err != nil {
		return nil, err
	}
	dialer, ok := socks.(proxy.ContextDialer)
	if !ok {
		return nil, fmt.Errorf("a %s proxy cannot be used", via.Scheme)
	}
	return dialer.DialContext(ctx, "tcp", address(target))
}

func (u *Upstream) dialThrough(ctx context.Context, via *url.URL, target string) (net.Conn, error) {
	conn, err := u.dialer.DialContext(ctx, "tcp", address(via))
	if err != nil {
		return nil, err
	}
	if via.Scheme == "https" {
		config := u.tlsConfig().Clone()
		config.ServerName = via.Hostname()
		conn = tls.Client(conn, config)
	}
	ctx, cancel := context.WithTimeout(ctx, u.dialer.Timeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	connect := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if via.User != nil {
		connect.Header.Set("Proxy-Authorization", basicAuth(via.User))
	}
	reader := bufio.NewReader(conn)
	if err = connect.Write(conn); err == nil {
		var response *http.Response
		if response, err = http.ReadResponse(reader, connect); err == nil && response.StatusCode != http.StatusOK { //nolint:bodyclose // the body is the tunnel
			err = fmt.Errorf("the proxy at %s answered %s", via.Host, response.Status)
		}
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &readerConn{conn, reader}, nil
}
