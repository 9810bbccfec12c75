package mcp

import (
	"context"
	"encoding/json"
	"time"

	"github.com/playhead/playhead/internal/toolcall"
)

// replay gives the client the tape's answer to a call that is not to run.
func (c *connection) replay(k *call, reply toolcall.Reply) {
	defer c.close(k)
	if k.method == methodListen && reply.Unfinished {
		c.inTurn(func() {}, methodListen)
		c.await(k, nil)
		return
	}
	c.replayAlong(k, reply.Messages)
	response := k.respond(reply.Outcome)
	if reply.Unfinished {
		// The client cancelled it once, and is given as long to do so again.
		patience, stop := context.WithTimeout(context.Background(), time.Duration(reply.WaitMS)*time.Millisecond)
		defer stop()
		if !c.await(k, patience.Done()) {
			return
		}
	}
	if reply.Unfinished || reply.Action != toolcall.Replay {
		response = k.fail(reply.Message)
	}
	if k.method == methodPing {
		k.answer(response)
		return
	}
	c.inTurn(func() { k.answer(response) }, k.method)
}

// await reports whether something was done before the client gave up on the call.
func (c *connection) await(k *call, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-k.ctx.Done():
	case <-c.hungUp:
	}
	return false
}

// inTurn lets nothing come between an event and the unasked messages that followed it.
func (c *connection) inTurn(do func(), event string) {
	c.turn.Lock()
	defer c.turn.Unlock()
	do()
	c.replayUnasked(event)
}

// replayAlong sends what came before a call's response. Where the server waited for the client, so does this.
func (c *connection) replayAlong(k *call, messages []json.RawMessage) {
	responded := map[string]<-chan struct{}{}
	for _, raw := range messages {
		m := newMessage(raw)
		switch token := k.get(wantedProgress); {
		case m.method == "":
			if done := responded[keyOf(m.id)]; done != nil {
				c.await(k, done)
			}
		case m.method != methodProgress:
			c.turn.Lock()
			responded[keyOf(m.id)] = c.say(m, k.send)
			c.turn.Unlock()
		case token.Exists():
			c.turn.Lock()
			c.say(m.with(givenProgress, token.Raw), k.send)
			c.turn.Unlock()
		}
	}
}

// say sends a recorded message. For a request, the result is closed when the client responds.
func (c *connection) say(m message, send func([]byte)) (responded chan struct{}) {
	if m.isRequest() {
		c.mu.Lock()
		if responded = c.asked[keyOf(m.id)]; responded == nil {
			responded = make(chan struct{})
			c.asked[keyOf(m.id)] = responded
		}
		c.mu.Unlock()
	}
	send(encode(json.RawMessage(m.raw))) // on one line, whatever a pack has
	return responded
}
