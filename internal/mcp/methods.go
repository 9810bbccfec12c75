package mcp

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/toolcall"
)

// The methods that are treated apart.
const (
	methodInitialize = "initialize"
	methodDiscover   = "server/discover"
	methodListen     = "subscriptions/listen"
	methodList       = "tools/list"
	methodCall       = "tools/call"
	methodPing       = "ping"
	methodCancelled  = "notifications/cancelled"
	methodProgress   = "notifications/progress"
	methodReady      = "notifications/initialized"
)

// These are the methods of no real message. They are stored among those of a call.
const (
	methodExit = "playhead/exit" // where the server died
	methodHTTP = "playhead/http" // an envelope's
)

// setsUp reports whether a method changes the connection, so that a server which comes late must hear it too.
func setsUp(method string) bool {
	return slices.Contains([]string{
		methodInitialize, methodReady, methodListen, "logging/setLevel", "resources/subscribe", "resources/unsubscribe",
	}, method)
}

// isSide reports whether a client sends a request by itself, at moments and in numbers that vary.
func isSide(method string) bool {
	return setsUp(method) || strings.HasSuffix(method, "/list") ||
		slices.Contains([]string{methodDiscover, methodPing, "completion/complete", "tasks/get"}, method)
}

// describe returns a request as a call, without what differs between two runs
// that do the same: its id, its _meta, and the client's account of itself.
func describe(server string, m message, isReadOnly func(tool string) bool) toolcall.Call {
	call := toolcall.Call{Server: server, Method: m.method, Effect: toolcall.Write, Side: isSide(m.method)}
	params := map[string]json.RawMessage{}
	if given := m.get("params"); given.IsArray() {
		params["params"] = json.RawMessage(given.Raw)
	} else if given.IsObject() && m.method != methodInitialize {
		_ = json.Unmarshal([]byte(given.Raw), &params) // it is an object
		delete(params, "_meta")
	}
	if name := m.get("params.name").Str; name != "" {
		call.Name = name
		delete(params, "name")
	}
	if call.Arguments = encode(params); call.Name != "" && len(params) == 1 && params["arguments"] != nil {
		call.Arguments = params["arguments"]
	}
	reads := slices.Contains([]string{"resources/read", "prompts/get", "tasks/result"}, m.method)
	if call.Side || reads || m.method == methodCall && isReadOnly(call.Name) {
		call.Effect = toolcall.Read
	}
	return call
}
