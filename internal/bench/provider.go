package main

import (
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"time"
)

const (
	model           = "claude-sonnet-4-5"
	deltasPerAnswer = 200
)

// A provider streams Anthropic messages: text, then a tool call. Equal requests
// get equal answers, so any faithful proxy leaves the agent with the same bytes.
type provider struct {
	pace time.Duration // before each delta
}

func (p provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	checksum := crc32.NewIEEE()
	size, err := io.Copy(checksum, r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	text := newWriter(uint64(size)<<32 | uint64(checksum.Sum32()))
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	// Made-up words need no escaping, which keeps the provider's share of the time small.
	emit := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: "+kind+"\ndata: {\"type\":\""+kind+`"`+format+"}\n\n", args...)
		_ = control.Flush() // the agent reports a stream that was cut
	}

	emit("message_start", `,"message":{"id":"msg_%x","type":"message","role":"assistant","model":%q,"content":[],`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":1}}`, text.random.Uint64(), model, size/40, size/4)
	emit("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
	for range deltasPerAnswer {
		time.Sleep(p.pace)
		emit("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":" %s"}`, text.word())
	}
	emit("content_block_stop", `,"index":0`)
	emit("content_block_start", `,"index":1,"content_block":{"type":"tool_use","id":"toolu_%x","name":"Read","input":{}}`, text.random.Uint64())
	emit("content_block_delta", `,"index":1,"delta":{"type":"input_json_delta","partial_json":"{\"path\":\"%s\"}"}`, text.path())
	emit("content_block_stop", `,"index":1`)
	emit("message_delta", `,"delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":%d}`, deltasPerAnswer)
	emit("message_stop", "")
}
