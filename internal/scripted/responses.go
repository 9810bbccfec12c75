package scripted

import (
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// responses speaks OpenAI's Responses over HTTP.
func responses(script Script, _ *http.Request, body gjson.Result) reply {
	var q question
	readResponsesRequest(script, &q, body)
	return newResponse(script.answer(q)).reply(body)
}

func (r *response) reply(request gjson.Result) reply {
	if request.Get("stream").Bool() {
		return namedEvents(r.events)
	}
	return reply{whole: r.whole}
}

// readResponsesRequest adds a request to q, which may hold earlier ones.
func readResponsesRequest(script Script, q *question, body gjson.Result) {
	q.model, q.schema = body.Get("model").Str, body.Get("text.format.schema")
	q.size += len(body.Raw)
	offerNested(q, body)
	if input := body.Get("input"); input.IsArray() {
		readResponsesItems(script, q, input)
	}
}

func readResponsesItems(script Script, q *question, items gjson.Result) {
	for _, item := range items.Array() {
		switch kind := item.Get("type").Str; {
		case kind == "function_call", kind == "custom_tool_call":
			q.step++
		case item.Get("role").Str == "assistant":
			script.follow(q, item.Get("content"), 0)
		default:
			offerNested(q, item) // Codex offers its tools in an input item
		}
	}
}

// offerNested finds a holder's tools, inside namespaces too.
func offerNested(q *question, holder gjson.Result) {
	for _, tool := range holder.Get("tools").Array() {
		if tool.Get("tools").Exists() {
			offerNested(q, tool)
		} else {
			q.offer(tool.Get("name"), tool.Get("parameters"))
		}
	}
}

// A response is an answer in this format, whole and as events.
type response struct {
	id     string
	whole  object
	events []object
	output []object
}

func newResponse(a answer) *response {
	r := &response{id: newID("resp_"), output: []object{}}
	head := object{
		"id": r.id, "object": "response", "created_at": time.Now().Unix(), "model": a.model,
		"status": "in_progress", "output": []object{},
	}
	r.emit("created", object{"response": head})
	if a.thinking != "" {
		r.addReasoning(a.thinking)
	}
	if a.text != "" {
		r.addMessage(a.text)
	}
	switch a.tool {
	case "":
	case codeTool:
		code := "text(await tools.exec_command(" + encode(object{"cmd": a.arguments["command"]}) + "));"
		if given, isCode := a.arguments["input"].(string); isCode {
			code = given
		}
		r.addCall("custom_tool_call", "ctc_", a.tool, "input", code)
	default:
		r.addCall("function_call", "fc_", a.tool, "arguments", encode(a.arguments))
	}
	r.whole = head.with(object{"status": "completed", "output": r.output, "usage": object{
		"input_tokens":          a.usage.input,
		"input_tokens_details":  object{"cached_tokens": a.usage.cached},
		"output_tokens":         a.usage.output,
		"output_tokens_details": object{"reasoning_tokens": a.usage.reasoning},
		"total_tokens":          a.usage.input + a.usage.output,
	}})
	r.emit("completed", object{"response": r.whole})
	return r
}

func (r *response) emit(kind string, fields object) {
	r.events = append(r.events, fields.with(object{"type": "response." + kind, "sequence_number": len(r.events)}))
}

// open announces an empty item, and returns the fields that point at it.
func (r *response) open(item object) (at object) {
	r.emit("output_item.added", object{"output_index": len(r.output), "item": item})
	return object{"output_index": len(r.output), "item_id": item["id"]}
}

func (r *response) finish(item object) {
	r.emit("output_item.done", object{"output_index": len(r.output), "item": item})
	r.output = append(r.output, item)
}

func (r *response) spell(kind string, at object, field, text string) {
	for _, piece := range deltas(text) {
		r.emit(kind+".delta", at.with(object{"delta": piece}))
	}
	r.emit(kind+".done", at.with(object{field: text}))
}

func (r *response) addReasoning(text string) {
	item := object{"id": newID("rs_"), "type": "reasoning", "summary": []object{}}
	at := r.open(item).with(object{"summary_index": 0})
	part := object{"type": "summary_text", "text": text}
	r.emit("reasoning_summary_part.added", at.with(object{"part": part.with(object{"text": ""})}))
	r.spell("reasoning_summary_text", at, "text", text)
	r.emit("reasoning_summary_part.done", at.with(object{"part": part}))
	r.finish(item.with(object{"summary": []object{part}, "encrypted_content": randomHex(24)}))
}

func (r *response) addMessage(text string) {
	item := object{"id": newID("msg_"), "type": "message", "role": "assistant", "status": "in_progress", "content": []object{}}
	at := r.open(item).with(object{"content_index": 0})
	part := object{"type": "output_text", "text": text, "annotations": []object{}}
	r.emit("content_part.added", at.with(object{"part": part.with(object{"text": ""})}))
	r.spell("output_text", at, "text", text)
	r.emit("content_part.done", at.with(object{"part": part}))
	r.finish(item.with(object{"status": "completed", "content": []object{part}}))
}

func (r *response) addCall(kind, idPrefix, tool, field, value string) {
	item := object{"id": newID(idPrefix), "type": kind, "call_id": newID("call_"), "name": tool, "status": "in_progress", field: ""}
	r.spell(kind+"_"+field, r.open(item), field, value)
	r.finish(item.with(object{"status": "completed", field: value}))
}
