package scripted

import (
	"net/http"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

func geminiCount(_ Script, _ *http.Request, body gjson.Result) reply {
	return reply{whole: object{"totalTokens": tokens(len(body.Raw))}}
}

func geminiGenerate(script Script, r *http.Request, body gjson.Result) reply {
	a := script.answer(geminiQuestion(script, r, body))
	uncut := func(text string) []string { return []string{text} }
	return reply{whole: geminiChunk(a, newID(""), geminiParts(a, uncut), true)}
}

func geminiStream(script Script, r *http.Request, body gjson.Result) reply {
	a := script.answer(geminiQuestion(script, r, body))
	id, parts := newID(""), geminiParts(a, deltas)
	var chunks []object
	for i, part := range parts {
		chunks = append(chunks, geminiChunk(a, id, []object{part}, i == len(parts)-1))
	}
	if r.URL.Query().Get("alt") == "sse" {
		return dataEvents(chunks, "\r\n")
	}
	// Without alt=sse the stream is one JSON array.
	array, separator := reply{contentType: "application/json"}, "["
	for _, chunk := range chunks {
		array.frames = append(array.frames, separator+encode(chunk))
		separator = ",\r\n"
	}
	array.frames = append(array.frames, "]")
	return array
}

func geminiQuestion(script Script, r *http.Request, body gjson.Result) question {
	model, _, _ := strings.Cut(path.Base(r.URL.Path), ":")
	q := question{model: model, size: len(body.Raw)}
	q.schema = either(body.Get("generationConfig"), "responseJsonSchema", "responseSchema")
	for _, function := range body.Get("tools.#.functionDeclarations|@flatten").Array() {
		q.offer(function.Get("name"), either(function, "parametersJsonSchema", "parameters"))
	}
	for _, content := range body.Get(`contents.#(role=="model")#`).Array() {
		script.follow(&q, content.Get("parts"), len(content.Get("parts.#.functionCall").Array()))
	}
	return q
}

func either(holder gjson.Result, field, otherField string) gjson.Result {
	if value := holder.Get(field); value.Exists() {
		return value
	}
	return holder.Get(otherField)
}

// geminiParts lists an answer's parts. A function call is never cut.
func geminiParts(a answer, cut func(string) []string) []object {
	var parts []object
	add := func(text string, fields object) {
		for _, piece := range cut(text) {
			if piece != "" {
				parts = append(parts, fields.with(object{"text": piece}))
			}
		}
	}
	add(a.thinking, object{"thought": true})
	add(a.text, object{})
	if a.tool != "" {
		parts = append(parts, object{"functionCall": object{"name": a.tool, "args": a.arguments}, "thoughtSignature": randomHex(24)})
	}
	return parts
}

func geminiChunk(a answer, id string, parts []object, last bool) object {
	candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
	chunk := object{"responseId": id, "modelVersion": a.model, "candidates": []object{candidate}}
	if last {
		candidate["finishReason"] = "STOP"
		// Thoughts are counted beside the output here, not as a part of it.
		chunk["usageMetadata"] = object{
			"promptTokenCount":        a.usage.input,
			"cachedContentTokenCount": a.usage.cached,
			"candidatesTokenCount":    a.usage.output - a.usage.reasoning,
			"thoughtsTokenCount":      a.usage.reasoning,
			"totalTokenCount":         a.usage.input + a.usage.output,
		}
	}
	return chunk
}
