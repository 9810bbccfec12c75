package scripted

import (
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
	history := socketHistory{}
	for {
		_, message, err := conn.ReadMessage()
		if err != nil {
			return
		}
		p.note(r, message, true)
		for _, event := range history.respond(p.Script, gjson.ParseBytes(message)) {
			time.Sleep(p.Pace)
			if conn.WriteMessage(websocket.TextMessage, []byte(encode(event))) != nil {
				return
			}
		}
	}
}

// socketHistory holds where the job stood after each response on one
// connection, because a message there names its predecessor and brings only
// what is new.
type socketHistory map[string]question

func (h socketHistory) respond(script Script, message gjson.Result) []object {
	if message.Get("type").Str != "response.create" {
		return []object{failure(http.StatusBadRequest, "want a response.create message")}
	}
	previous := message.Get("previous_response_id").Str
	q, known := h[previous]
	if previous != "" && !known {
		return []object{failure(http.StatusBadRequest, "no previous response "+previous+" on this connection")}
	}
	q.tools = maps.Clone(q.tools)
	readResponsesRequest(script, &q, message)

	a := script.answer(q)
	if warmUp := message.Get("generate").Type == gjson.False; warmUp {
		a = answer{model: q.model, usage: usage{input: a.usage.input}}
	}
	built := newResponse(a)
	readResponsesItems(script, &q, gjson.Parse(encode(built.output)))
	h[built.id] = q
	return built.events
}
