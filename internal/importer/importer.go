// Package importer makes a run of what another recorder has captured.
//
// [Read] takes a file in one of the [Formats], and sorts its entries into calls
// and those that are skipped. A capture may come from anyone, so Read checks all
// of it, and only [Capture.Store] writes. Nothing here reads a conversation:
// package tape does that, as it does for a recording.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/price"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// The limits of a capture.
const (
	maxFile      = 512 << 20
	maxEntries   = 100_000
	maxInflated  = 64 << 20 // what one compressed body may hold
	maxUnpacked  = 1 << 30  // and all of them together
	maxSpellings = 1000     // of credentials, each of which is looked for in each body
	longestRun   = 365 * 24 * time.Hour
)

// Options say how a capture is read.
type Options struct {
	Format   string
	All      bool          // keep the calls to providers that generate nothing
	Settings config.Config // for its hosts and prices
	Env      []string      // its credentials are masked, too
}

// A Capture is a file that has passed every check.
type Capture struct {
	Skipped []Note // the entries that are no calls, in the file's order
	Flaws   []Note // what is amiss with the others

	options Options
	secrets *secret.Set
	calls   []call
}

// A Note says something about one entry. It holds no credential, but its text is
// the capture's, and not yet safe for a terminal.
type Note struct {
	Entry   int    `json:"entry"`   // from 1, in the file's order
	Request string `json:"request"` // its method and host, and a provider's path
	Reason  string `json:"reason"`
}

// errNoCalls comes with a Capture whose Skipped says why.
var errNoCalls = errors.New("it has no call that can be imported")

// Read reads a whole capture.
func Read(from io.Reader, options Options) (*Capture, error) {
	root, err := readDocument(from)
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(root, options.Format)
	if err != nil {
		return nil, err
	}
	c := &Capture{options: options, secrets: secret.NewSet("", options.Env)}
	var count int
	var unpacked int64
	for e := range entries {
		if count++; count > maxEntries {
			return nil, fmt.Errorf("it has more than %d entries, which is the limit", maxEntries)
		}
		size, err := c.admit(e)
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", e.n, err)
		}
		// Each turn on a WebSocket has all the headers of its handshake.
		if unpacked += size + int64(len(e.request.header.Raw)+len(e.response.header.Raw)); unpacked > maxUnpacked {
			return nil, fmt.Errorf("entry %d: with it the capture unpacks to more than %d GiB, which is the limit", e.n, maxUnpacked>>30)
		}
	}
	for _, notes := range [][]Note{c.Skipped, c.Flaws} {
		for i := range notes {
			notes[i].Request = c.secrets.MaskString(notes[i].Request)
		}
	}
	switch {
	case count == 0:
		return nil, errors.New("it has no entries: nothing was captured")
	case len(c.calls) == 0:
		return c, errNoCalls
	}
	c.schedule(time.Now())
	return c, nil
}

// schedule puts the calls in order, and gives each a time at which it can have
// been made. One that has none follows the call before it.
func (c *Capture) schedule(now time.Time) {
	isTimed := func(c call) bool { return c.started.Unix() > 0 && c.started.Before(now.Add(24*time.Hour)) }
	if !slices.ContainsFunc(c.calls, func(c call) bool { return !c.unordered || !isTimed(c) }) {
		slices.SortStableFunc(c.calls, func(a, b call) int { return a.started.Compare(b.started) })
	}
	first := now
	if i := slices.IndexFunc(c.calls, isTimed); i >= 0 {
		first = c.calls[i].started
	}
	previous := first
	for i, call := range c.calls {
		if isTimed(call) && call.started.After(previous) && call.started.Sub(first) < longestRun {
			previous = call.started
		}
		c.calls[i].started = previous
	}
}

// Store adds the capture to a store as one run, whole or not at all.
func (c *Capture) Store(st *store.Store, name string) (trace.Run, error) {
	run := trace.Run{
		Name: name, Kind: trace.Import, Command: []string{trace.NoCommand}, Status: trace.Running,
		Started: c.calls[0].started, Wiring: wiringFor(c.calls), Files: trace.Files{Missing: "it was imported from a capture"},
	}
	err := st.Import(&run, func(w *store.Writer) (err error) {
		setup := tape.Config{Run: run, Writer: w, Secrets: c.secrets, Prices: price.NewTable(c.options.Settings.Prices)}
		run, err = tape.Transcribe(setup, c.exchanges)
		run.Status = trace.Finished
		for _, call := range c.calls {
			if end := call.started.Add(call.duration); end.After(run.Ended) {
				run.Ended = end
			}
		}
		return err
	})
	return run, err
}

// exchanges unpacks the calls once more, so that only one is in memory at a time.
func (c *Capture) exchanges(yield func(tape.Overheard, error) bool) {
	for _, call := range c.calls {
		request := call.address.request(call.entry)
		request.Provider = call.provider
		heard := tape.Overheard{
			Request: request, Status: call.status, Ending: call.ending,
			Arrived: call.started, FirstByte: min(call.firstByte, call.duration), Duration: call.duration,
		}
		var requestErr, responseErr error
		request.Body, _, requestErr = call.request.unpack(call.conversation)
		heard.Body, _, responseErr = call.response.unpack(call.conversation)
		request.Header, _ = c.storable(call.request.header)
		heard.Header, _ = c.storable(call.response.header)
		if !yield(heard, cmp.Or(requestErr, responseErr)) {
			return
		}
	}
}
