package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/toolcall"
)

// longestPause is as much as a replay keeps of the silence before an unasked
// message. A client may need a moment to start listening for it.
const longestPause = 25 * time.Millisecond

// A moment is when a server says something that belongs to no call: after the
// third tools/list was answered, say. Clocks differ between runs, and this does not.
type moment struct {
	After string `json:"after"`
	Count int    `json:"count"`
}

// unasked is the arguments of the side call as which such a message is stored.
type unasked struct {
	moment
	Nth          int `json:"nth"`                    // of the messages at that moment
	Subscription int `json:"subscription,omitempty"` // which of the connection's listens it is for
}

// A place is how far a connection has come.
type place struct {
	moment
	counts  map[string]int
	unasked int
	since   time.Time
}

func (p *place) pass(event string) moment {
	p.counts[event]++
	p.moment, p.unasked, p.since = moment{event, p.counts[event]}, 0, time.Now()
	return p.moment
}

func (c *connection) storeUnasked(m message) {
	c.mu.Lock()
	c.place.unasked++
	listen := slices.IndexFunc(c.listens, func(k *call) bool { return same(k.id, m.get(subscription)) })
	when, pause := unasked{c.place.moment, c.place.unasked, listen + 1}, time.Since(c.place.since)
	c.place.since = time.Now()
	c.mu.Unlock()
	// A server's own messages are live in a replay only after a miss, which has been reported.
	if !c.isLive() {
		return
	}
	reply, err := c.tape.Begin(context.Background(), toolcall.Call{Server: c.server, Method: m.method, Arguments: encode(when), Side: true})
	if err == nil && reply.Action == toolcall.Run {
		result := encode(map[string]int64{"pause_ms": pause.Milliseconds()})
		c.store(toolcall.End{ID: reply.ID, Outcome: toolcall.Outcome{Result: result, Messages: []json.RawMessage{m.raw}}})
	}
}

// expect reads what the server said unasked in the recording. If it had several
// connections there, the first to say something at a moment counts.
func (c *connection) expect(ctx context.Context) error {
	calls, err := c.tape.SideCalls(ctx, c.server)
	c.due = map[moment][]toolcall.Call{}
	for _, recorded := range calls {
		var when unasked
		if json.Unmarshal(recorded.Arguments, &when) == nil && when.Nth == len(c.due[when.moment])+1 {
			c.due[when.moment] = append(c.due[when.moment], recorded)
		}
	}
	return err
}

// replayUnasked notes an event, and sends what followed it in the recording. With
// no event, it sends what the server said before all else. It needs turn.
func (c *connection) replayUnasked(event string) {
	c.mu.Lock()
	var now moment
	if event != "" {
		now = c.place.pass(event)
	}
	due, listens := c.due[now], c.listens
	c.mu.Unlock()
	for _, recorded := range due {
		reply, err := c.tape.Begin(context.Background(), recorded)
		if err == nil && reply.Action == toolcall.Run { // a fork has gone live
			c.store(toolcall.End{ID: reply.ID, Outcome: toolcall.Outcome{Unfinished: true}})
		}
		if len(reply.Messages) == 0 {
			continue
		}
		time.Sleep(min(time.Duration(gjson.GetBytes(reply.Result, "pause_ms").Int())*time.Millisecond, longestPause))
		m, send := newMessage(reply.Messages[0]), c.tell
		if n := int(gjson.GetBytes(recorded.Arguments, "subscription").Int()); n > 0 && n <= len(listens) {
			m, send = m.with(subscription, listens[n-1].id.Raw), listens[n-1].send
		}
		c.say(m, send)
	}
}
