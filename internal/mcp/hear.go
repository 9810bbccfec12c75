package mcp

import (
	"encoding/json"
	"slices"

	"github.com/playhead/playhead/internal/toolcall"
)

// hearServer stores a live message before it is passed on. It belongs to one of
// the given calls, or to none. For a response, that call is returned.
func (c *connection) hearServer(m message, calls []*call) *call {
	var owner *call
	switch {
	case m.isResponse():
		if owner = newest(calls, func(k *call) bool { return same(k.id, m.id) }); owner != nil {
			c.mu.Lock()
			owner.response = m.raw
			c.mu.Unlock()
			c.end(owner, m.outcome())
		}
		return owner
	case m.method == "" || m.method == methodPing:
		return nil
	case m.method == methodProgress:
		if owner = newest(calls, func(k *call) bool { return same(k.get(wantedProgress), m.get(givenProgress)) }); owner == nil {
			return nil // its call is over
		}
	case !m.get(subscription).Exists():
		// Not a side call: its answer may be replayed many times, and what came along with it.
		owner = newest(calls, func(k *call) bool { return !isSide(k.method) })
	}
	if owner == nil {
		c.storeUnasked(m)
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	owner.messages = append(owner.messages, m.raw)
	return nil
}

// hearClient takes in a notification or a response, and reports whether the server should get it.
func (c *connection) hearClient(m message) (forServer bool) {
	c.mu.Lock()
	event, forServer := m.method, true
	var cancelled *call
	switch {
	case m.isResponse():
		event, forServer = "response", c.noteResponse(m)
	case m.method == methodCancelled:
		if cancelled = newest(c.calls, func(k *call) bool { return same(k.id, m.get("params.requestId")) }); cancelled != nil {
			cancelled.cancel()
			forServer = cancelled.running
		}
	case setsUp(m.method):
		c.setup = append(c.setup, m)
	}
	c.mu.Unlock()
	if cancelled != nil && forServer {
		c.abandon(cancelled)
	}
	if event != "" {
		c.turn.Lock()
		defer c.turn.Unlock()
		c.replayUnasked(event)
	}
	return forServer
}

// noteResponse reports whether a response is to a live request. It needs mu.
func (c *connection) noteResponse(m message) (live bool) {
	if responded := c.asked[keyOf(m.id)]; responded != nil {
		delete(c.asked, keyOf(m.id))
		close(responded)
		return false
	}
	isTheRequest := func(raw json.RawMessage) bool {
		sent := newMessage(raw)
		return sent.isRequest() && same(sent.id, m.id)
	}
	// It marks the point up to which the server went on without it.
	if k := newest(c.calls, func(k *call) bool { return slices.ContainsFunc(k.messages, isTheRequest) }); k != nil {
		k.messages = append(k.messages, m.raw)
	}
	return true
}

// hearExit stores the death of a server that nobody had asked to stop, if that
// came as it started or during a call. At any other time it is most often the
// client that has killed it on leaving, and a replay could not tell when.
func (c *connection) hearExit(code int) {
	exit := encode(map[string]any{"method": methodExit, "code": code})
	c.mu.Lock()
	isStarting := c.place.After == ""
	c.mu.Unlock()
	calls := c.running()
	if len(calls) == 0 && isStarting {
		c.storeUnasked(newMessage(exit))
	}
	for _, k := range calls {
		if isStarting || !isSide(k.method) {
			c.end(k, toolcall.Outcome{Unfinished: true, Messages: []json.RawMessage{exit}})
		}
	}
}
