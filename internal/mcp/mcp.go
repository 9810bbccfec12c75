// Package mcp puts what a client and its MCP server say to each other on tape.
//
// [Wrap] stands in for a server that speaks over stdio, and [Hosts] for those on
// declared hosts that speak streamable HTTP. Both hand each request to the run's tape
// as a call. Live messages pass as the bytes that they are, and only a copy is
// read. Recorded ones get the ids and tokens of the request at hand.
//
// A server is not reached until some call has to run. It then gets the
// handshake that the recording has answered in its place.
package mcp

import (
	"context"

	"github.com/playhead/playhead/internal/toolcall"
)

// A tape rules on calls, and stores them: the sidecar's recorder, or a client of that.
type tape interface {
	Status(context.Context) (toolcall.Status, error)
	Begin(context.Context, toolcall.Call) (toolcall.Reply, error)
	Wait(ctx context.Context, id int) (toolcall.Reply, error)
	End(context.Context, toolcall.End) error
	// SideCalls returns those of a server's that are to be replayed.
	SideCalls(ctx context.Context, server string) ([]toolcall.Call, error)
}

// ownTape is the one in this process.
type ownTape struct{ toolcall.Source }

func (t ownTape) Status(context.Context) (toolcall.Status, error) { return t.Source.Status(), nil }

func (t ownTape) End(_ context.Context, end toolcall.End) error { return t.Source.End(end) }

func (t ownTape) SideCalls(_ context.Context, server string) ([]toolcall.Call, error) {
	return t.Source.SideCalls(server)
}
