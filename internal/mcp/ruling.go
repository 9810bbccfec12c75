package mcp

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/playhead/playhead/internal/toolcall"
)

// cancelGrace lets the tape hear of a call that is cancelled as soon as it is sent.
const cancelGrace = 2 * time.Second

// beginAll begins the calls of one message or batch, in their order.
func (c *connection) beginAll(calls []*call, reached bool) (replies []toolcall.Reply) {
	for _, k := range calls {
		replies = append(replies, c.begin(k, reached))
	}
	return replies
}

// awaitAll fills in the replies that were put off, since their calls end in the recorded order.
func (c *connection) awaitAll(calls []*call, replies []toolcall.Reply) {
	var waiting sync.WaitGroup
	for i, k := range calls {
		if id := replies[i].ID; replies[i].Action == toolcall.Wait {
			waiting.Go(func() {
				replies[i] = c.ask(k, func(ctx context.Context) (toolcall.Reply, error) { return c.tape.Wait(ctx, id) })
			})
		}
	}
	waiting.Wait()
}

// allRun reports whether the calls can go to the server as they came.
func allRun(calls []*call, replies []toolcall.Reply) bool {
	return !slices.ContainsFunc(replies, func(r toolcall.Reply) bool { return r.Action != toolcall.Run }) &&
		!slices.ContainsFunc(calls, func(k *call) bool { return k.ctx.Err() != nil })
}

// settle answers each call in its own way, and returns when all are over.
func (c *connection) settle(calls []*call, replies []toolcall.Reply, run func(*call)) {
	var settled sync.WaitGroup
	for i, k := range calls {
		switch {
		case replies[i].Action != toolcall.Run:
			settled.Go(func() { c.replay(k, replies[i]) })
		case k.ctx.Err() != nil:
			c.abandon(k)
		default:
			settled.Go(func() { run(k) })
		}
	}
	settled.Wait()
}

// begin asks the tape what becomes of a call. If it is to run, the caller must
// pass it to the server, or else [connection.abandon] it.
func (c *connection) begin(k *call, reached bool) toolcall.Reply {
	reply := toolcall.Reply{Action: toolcall.Run}
	switch {
	case k.method != methodPing: // which is not worth a place on the timeline
		reply = c.ask(k, func(ctx context.Context) (toolcall.Reply, error) {
			return c.tape.Begin(ctx, describe(c.server, k.message, c.isReadOnly))
		})
	case !reached:
		reply = toolcall.Reply{Action: toolcall.Replay, Outcome: toolcall.Outcome{Result: []byte("{}")}}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	k.running, k.number = reply.Action == toolcall.Run, reply.ID
	if reply.Action == toolcall.Replay {
		c.learn(k, reply.Result)
		if setsUp(k.method) && reply.Error == nil {
			c.setup = append(c.setup, k.message)
		}
	} else if k.running && k.method == methodListen {
		c.place.pass(methodListen) // it is never answered
	}
	return reply
}

func (c *connection) ask(k *call, question func(context.Context) (toolcall.Reply, error)) toolcall.Reply {
	ctx, cancel := context.WithCancel(context.WithoutCancel(k.ctx))
	defer cancel()
	defer context.AfterFunc(k.ctx, func() { time.AfterFunc(cancelGrace, cancel) })()
	reply, err := question(ctx)
	switch {
	case err == nil:
		return reply
	case c.recording:
		c.warn("a call to " + c.server + " is not recorded: " + err.Error())
		return toolcall.Reply{Action: toolcall.Run}
	}
	return toolcall.Reply{Action: toolcall.Block, Message: "playhead: the call was not made, since it could repeat a recorded one: " + err.Error()}
}

// end stores the outcome of a call that has run.
func (c *connection) end(k *call, outcome toolcall.Outcome) {
	if !c.close(k) {
		return
	}
	c.mu.Lock()
	c.learn(k, outcome.Result)
	if !outcome.Unfinished && k.method != methodPing {
		c.place.pass(k.method)
	}
	number := k.number
	outcome.Messages, outcome.Async = slices.Concat(k.messages, outcome.Messages), !isSide(k.method)
	c.mu.Unlock()
	if number != 0 {
		c.store(toolcall.End{ID: number, Outcome: outcome})
	}
}

func (c *connection) abandon(k *call) { c.end(k, toolcall.Outcome{Unfinished: true}) }

func (c *connection) store(end toolcall.End) {
	if err := c.tape.End(context.Background(), end); err != nil {
		reason := "a result of " + c.server + " is not recorded: " + err.Error()
		c.warn(reason)
		_ = c.tape.End(context.Background(), toolcall.End{ID: end.ID, Outcome: errorOf(codeInternal, "playhead: "+reason)})
	}
}

// unreachable ends a call for which the server cannot be had, and returns its response.
func (c *connection) unreachable(k *call, err error) []byte {
	response := k.fail("playhead: this call has to run, and the server " + c.server + " cannot be had: " + err.Error())
	c.end(k, newMessage(response).outcome())
	return response
}
