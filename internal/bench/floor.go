package main

import (
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
)

// runFloor runs a command behind a reverse proxy that stores nothing, which is
// the least that any recorder has to do.
func runFloor(command []string) error {
	if len(command) == 0 {
		return errors.New("the floor needs a command")
	}
	upstream, err := url.Parse(os.Getenv(baseURLVar))
	if err != nil {
		return err
	}
	proxy := httputil.NewSingleHostReverseProxy(upstream)
	proxy.Transport = newTransport()
	address, stop, err := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Without this the answer's first bytes close the request's body, which
		// the transport may still be reading. It cannot fail on HTTP/1.
		_ = http.NewResponseController(w).EnableFullDuplex()
		proxy.ServeHTTP(w, r)
	}))
	if err != nil {
		return err
	}
	defer stop()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), baseURLVar+"="+address)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// serve starts a server on loopback, and returns its URL.
func serve(handler http.Handler) (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler}
	go server.Serve(listener) //nolint:errcheck // it ends at stop, and any other end fails the agent
	return "http://" + listener.Addr().String(), func() { server.Close() }, nil
}
