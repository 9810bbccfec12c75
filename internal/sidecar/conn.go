package sidecar

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/url"
	"sync"
)

// A readerConn is a connection whose reads come through a buffer.
type readerConn struct {
	net.Conn
	reader io.Reader
}

func (c *readerConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *readerConn) CloseWrite() error { return closeWrite(c.Conn) }

// prepend returns conn with bytes that were already read put back.
func prepend(read []byte, conn net.Conn) net.Conn {
	return &readerConn{conn, io.MultiReader(bytes.NewReader(bytes.Clone(read)), conn)}
}

func closeWrite(conn io.Closer) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// splice copies both ways until both have ended, and closes both.
func splice(ctx context.Context, a, b io.ReadWriteCloser) {
	closeBoth := func() { _, _ = a.Close(), b.Close() }
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	pump := func(to, from io.ReadWriteCloser) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			closeBoth()
		}
	}
	var other sync.WaitGroup
	other.Go(func() { pump(a, b) })
	pump(b, a)
	other.Wait()
}

// peekProtocols reads the protocols that a TLS client offers, and returns a
// connection on which its hello is still to be read.
func peekProtocols(conn net.Conn) ([]string, net.Conn) {
	var hello bytes.Buffer
	var protocols []string
	config := &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
			protocols = info.SupportedProtos
			return nil, errors.ErrUnsupported
		},
	}
	// The handshake is meant to fail, once the hello has been parsed.
	_ = tls.Server(muteConn{&readerConn{conn, io.TeeReader(conn, &hello)}}, config).HandshakeContext(context.Background())
	return protocols, prepend(hello.Bytes(), conn)
}

type muteConn struct{ net.Conn }

func (muteConn) Write(p []byte) (int, error) { return len(p), nil }

// A tunnelConn is the inside of a tunnel that the sidecar reads.
type tunnelConn struct {
	net.Conn
	origin *url.URL
}

type tunnelKey struct{}

func rememberTunnel(ctx context.Context, conn net.Conn) context.Context {
	if tunnel, ok := conn.(*tunnelConn); ok {
		return context.WithValue(ctx, tunnelKey{}, tunnel)
	}
	return ctx
}

// A connQueue is a listener that is handed its connections.
type connQueue struct {
	addr   net.Addr
	conns  chan net.Conn
	closed chan struct{}
	close  func()
}

func newConnQueue(addr net.Addr) *connQueue {
	q := &connQueue{addr: addr, conns: make(chan net.Conn), closed: make(chan struct{})}
	q.close = sync.OnceFunc(func() { close(q.closed) })
	return q
}

func (q *connQueue) add(conn net.Conn) bool {
	select {
	case q.conns <- conn:
		return true
	case <-q.closed:
		return false
	}
}

func (q *connQueue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.closed:
		return nil, net.ErrClosed
	}
}

func (q *connQueue) Close() error {
	q.close()
	return nil
}

func (q *connQueue) Addr() net.Addr { return q.addr }
