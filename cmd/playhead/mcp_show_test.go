//go:build linux

package main

import (
	"strings"
	"testing"
)

func TestMCPCallsShowWithoutTheProtocolsBookkeeping(t *testing.T) {
	t.Parallel()
	p := recordMCP(t, mcpHandshake("2025-11-25")+`
		s>c {"jsonrpc":"2.0","method":"notifications/resources/updated","params":{"uri":"shop://stock"}}
		c>s {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"look","arguments":{"at":"shelf"}}}
		s>c {"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"apples"},{"type":"image","mimeType":"image/png","data":"cGl4ZWxz"}]}}`)
	wantText(t, p.MustRun("show", "last").Stdout, `shop/notifications/resources/updated {"uri":"shop://stock"} -> (the server sent this unasked)`)
	wantText(t, p.MustRun("show", "last", "--call", "4").Stdout, "with the result:\n  [image/png]")
	if found := p.MustRun("search", "apples").Stdout; !strings.Contains(found, "apples") || strings.Contains(found, "cGl4ZWxz") {
		t.Errorf("a search should find the words alone:\n%s", found)
	}

	c := openConsole(t, p, 120, 30, "tui")
	c.see("playhead runs", "1 of 1")
	c.press("\r", "side: shop/initialize", "tool: shop/look shelf")
	c.press("G", "tool · read", "apples")
}
