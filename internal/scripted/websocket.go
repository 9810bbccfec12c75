package scripted

import (
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"
)

// serveWebSocket speaks OpenAI's Responses over a WebSocket.
func (p *Provider) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	defer conn.Close()
	earlier := history{} // a connection knows only its own answers
	for {
		_, message, err := conn.ReadMessage()
		if err != nil {
			return
		}
		p.note(r, message, true)
		for _, event := range earlier.events(p, gjson.ParseBytes(message)) {
			time.Sleep(p.Pace)
			if conn.WriteMessage(websocket.TextMessage, []byte(encode(event))) != nil {
				return
			}
		}
	}
}

// A history holds where the job stood after each response, because a request may
// name its predecessor and bring only what is new.
type history map[string]standing

type standing struct {
	script   Script
	question question
	open     []string // tool calls that wait for their results
}

func (h history) events(p *Provider, message gjson.Result) []object {
	if message.Get("type").Str != "response.create" {
		return []object{failure(http.StatusBadRequest, "want a response.create message")}
	}
	built, err := h.respond(p, message)
	if err != nil {
		return []object{failure(http.StatusBadRequest, err.Error())}
	}
	return built.events
}

func (h history) respond(p *Provider, request gjson.Result) (*response, error) {
	previous := request.Get("previous_response_id").Str
	before, known := h[previous]
	if previous == "" {
		before.script = p.Script
	} else if !known {
		return nil, fmt.Errorf("no previous response %s", previous)
	}
	if err := Paired(request, before.open...); err != nil && p.Strict {
		return nil, err
	}
	now := standing{script: before.script.given(request), question: before.question}
	q := &now.question
	q.tools = maps.Clone(q.tools)
	readResponsesRequest(now.script, q, request)

	a := now.script.answer(*q)
	if warmUp := request.Get("generate").Type == gjson.False; warmUp {
		a = answer{model: q.model, usage: usage{input: a.usage.input}}
	}
	built := newResponse(a)
	output := gjson.Parse(encode(built.output))
	readResponsesItems(now.script, q, output)
	for _, id := range output.Get("#.call_id").Array() {
		now.open = append(now.open, id.Str)
	}
	h[built.id] = now
	return built, nil
}
