package usage

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"mime"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

const (
	largestReport   = 1 << 10
	mostConnections = 256
	mostPerSecond   = 200 // bounds how fast anyone can fill the disk
)

// Collect receives reports until ctx is done, and writes each as a line of JSON
// with the day on which it came. It keeps nothing else: no address and no header.
func Collect(ctx context.Context, listener net.Listener, out io.Writer) error {
	server := &http.Server{
		Handler: &collector{out: out}, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, MaxHeaderBytes: 16 << 10,
		ErrorLog: log.New(io.Discard, "", 0), // its lines name addresses
	}
	stopped := make(chan error, 1)
	defer context.AfterFunc(ctx, func() { stopped <- server.Shutdown(context.WithoutCancel(ctx)) })()
	if err := server.Serve(netutil.LimitListener(listener, mostConnections)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return <-stopped
}

type collector struct {
	mu     sync.Mutex
	out    io.Writer
	second int64
	taken  int // in that second
}

// ServeHTTP takes a report at any path, so that it can sit behind any proxy.
func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && r.URL.Path == "/health" {
		return
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "POST a report", http.StatusMethodNotAllowed)
		return
	}
	// A web page cannot send this type to another origin unasked.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		http.Error(w, "a report is application/json", http.StatusUnsupportedMediaType)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestReport))
	if err != nil {
		http.Error(w, "a report has at most 1 KiB", http.StatusRequestEntityTooLarge)
		return
	}
	checked, err := parse(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.WriteHeader(c.keep(checked))
}

// keep writes what was checked, and never the bytes that came.
func (c *collector) keep(r report) (status int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now().UTC()
	if now.Unix() != c.second {
		c.second, c.taken = now.Unix(), 0
	}
	if c.taken++; c.taken > mostPerSecond {
		return http.StatusTooManyRequests
	}
	r["day"] = now.Format(time.DateOnly)
	if err := json.NewEncoder(c.out).Encode(r); err != nil {
		return http.StatusServiceUnavailable // the sender keeps it
	}
	return http.StatusNoContent
}
