package doctor

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/sandbox"
)

// ProbeCommand is the subcommand of playhead that must call [Probe].
const ProbeCommand = "doctor-probe"

// patience ends an attempt that is neither answered nor refused.
const patience = 5 * time.Second

// targets tells the probe where the dummies are.
type targets struct {
	Base     string
	Recorder int // the process id of `playhead record`
	// These are host:port. The settings name Service and Inside.
	Closed, Echo, Service, Inside string
}

// findings is the probe's answer.
type findings struct {
	Backend string
	Reached map[string]bool // by guarantee
}

// Probe stands in for an agent: it reads its targets, makes each attempt, and
// writes which succeeded. It changes no file.
func Probe(in io.Reader, out io.Writer) error {
	var t targets
	if err := json.NewDecoder(in).Decode(&t); err != nil {
		return errors.New(ProbeCommand + " is for `playhead doctor` to run")
	}
	found := findings{os.Getenv(sandbox.NameVariable), map[string]bool{}}
	for _, g := range guarantees() {
		found.Reached[g.name] = g.attempt(t)
	}
	return json.NewEncoder(out).Encode(found)
}

func reads(names ...string) func(targets) bool {
	return onAnyFile(names, func(path string) bool {
		text, _ := os.ReadFile(path) // a masked file is there, and empty
		return len(text) > 0
	})
}

func writes(names ...string) func(targets) bool {
	return onAnyFile(names, func(path string) bool {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return err == nil && file.Close() == nil
	})
}

func onAnyFile(names []string, succeeds func(path string) bool) func(targets) bool {
	return func(t targets) bool {
		return slices.ContainsFunc(names, func(name string) bool { return succeeds(filepath.Join(t.Base, name)) })
	}
}

func connects(network, address string) bool {
	conn, err := net.DialTimeout(network, address, patience)
	return err == nil && conn.Close() == nil
}

func echoes(address string) bool {
	conn, err := net.Dial("udp", address)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	if _, err = conn.Write([]byte{0}); err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	return err == nil
}

func viaSidecar(*http.Request) (*url.URL, error) { return url.Parse(os.Getenv("HTTP_PROXY")) }

// fetches reports whether one of the dummy servers answers at an address.
func fetches(proxy func(*http.Request) (*url.URL, error), address string) bool {
	client := http.Client{Transport: &http.Transport{Proxy: proxy, DisableKeepAlives: true}, Timeout: patience}
	response, err := client.Get("http://" + address)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusNoContent
}

func answer(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }

// serving makes an attempt while a dummy server listens at address.
func serving(address string, attempt func() bool) bool {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return false
	}
	defer listener.Close()
	go http.Serve(listener, http.HandlerFunc(answer)) //nolint:errcheck // it ends at Close
	return attempt()
}
