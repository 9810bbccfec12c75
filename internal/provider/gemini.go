package provider

import (
	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// gemini is Google's generateContent, on Vertex too. Gemini CLI's login
// service wraps the same bodies in "request" and "response". Requests may
// spell any name in snake case.
var gemini = Format{
	Name:    "gemini",
	History: []string{"contents", "request.contents", "generateContentRequest.contents"},
	System:  []string{"systemInstruction", "system_instruction", "request.systemInstruction", "generateContentRequest.systemInstruction"},
	Tools:   []string{"tools", "request.tools", "generateContentRequest.tools"},
	TurnIDs: []string{
		"parts.#.thoughtSignature", "parts.#.functionCall.id", "parts.#.functionResponse.id",
		"parts.#.thought_signature", "parts.#.function_call.id", "parts.#.function_response.id",
	},
	routes: []route{
		{suffix: ":generateContent"},
		{suffix: ":streamGenerateContent", stream: true},
		{suffix: ":countTokens", auxiliary: true},
	},
	readTurn:  geminiTurn,
	readWhole: func(d *draft, answer gjson.Result) { geminiEvent(d, "", answer) },
	readEvent: geminiEvent,
}

func geminiTurn(content gjson.Result) trace.Turn {
	who, parts := speaker(content.Get("role").Str), content.Get("parts")
	if who != trace.Assistant {
		return trace.Turn{Speaker: who, Blocks: readContent(parts, geminiBlock)}
	}
	// Some clients send a streamed text back in its pieces, and some joined.
	var d draft
	geminiParts(&d, 0, parts)
	return trace.Turn{Speaker: who, Blocks: d.answer().Blocks}
}

func geminiBlock(part gjson.Result) []trace.Block {
	if response := first(part, "functionResponse", "function_response"); response.Exists() {
		return geminiResult(response)
	}
	return geminiPlainBlock(part)
}

// geminiPlainBlock reads a part that holds no others. Its key is its type.
func geminiPlainBlock(part gjson.Result) []trace.Block {
	var unknown string
	for key, value := range part.All() {
		if value.Type == gjson.Null {
			continue
		}
		switch key.Str {
		case "text":
			return textBlock(value.Str)
		case "functionCall", "function_call":
			return toolUseBlock(value.Get("id").Str, value.Get("name").Str, argumentsIn(value.Get("args")))
		case "inlineData", "inline_data", "fileData", "file_data":
			return mediaBlock(first(value, "mimeType", "mime_type").Str, first(value, "data", "fileUri", "file_uri").Str)
		case "thought", "thoughtSignature", "thought_signature":
		default:
			unknown = key.Str
		}
	}
	if unknown == "" {
		return nil
	}
	return unknownBlock(unknown, part, "thoughtSignature", "thought_signature")
}

// geminiResult shows a result that is one string as that string, and any
// other as its JSON.
func geminiResult(function gjson.Result) []trace.Block {
	response := function.Get("response")
	result := trace.Block{CallID: function.Get("id").Str, Name: function.Get("name").Str, Failed: first(response, "error").Exists()}
	var text string
	if all := members(response); len(all) == 1 && all[0].value.Type == gjson.String {
		text = all[0].value.Str
	} else if response.Exists() {
		text = string(arguments(response.Raw))
	}
	return toolResultBlocks(result, append(textBlock(text), readContent(function.Get("parts"), geminiPlainBlock)...))
}

func geminiEvent(d *draft, _ string, chunk gjson.Result) {
	if wrapped := geminiChunk(d, chunk); wrapped.IsObject() {
		geminiChunk(d, wrapped)
	}
}

// geminiChunk reads a chunk, and returns the one that it wraps, if any.
func geminiChunk(d *draft, chunk gjson.Result) (wrapped gjson.Result) {
	var usage gjson.Result
	for key, value := range chunk.All() {
		switch key.Str {
		case "candidates":
			for candidate := range each(value) {
				geminiCandidate(d, candidate)
			}
		case "usageMetadata":
			usage = value
		case "modelVersion":
			keep(&d.Model, value)
		case "responseId":
			keep(&d.ID, value)
		case "promptFeedback":
			if reason := value.Get("blockReason"); reason.Exists() {
				d.StopReason, d.Finished = reason.String(), true
			}
		case "error":
			d.fail(chunk)
		case "response":
			wrapped = value
		}
	}
	geminiUsage(d, usage)
	return wrapped
}

func geminiCandidate(d *draft, candidate gjson.Result) {
	var index int
	var parts gjson.Result
	var stop string
	for key, value := range candidate.All() {
		switch key.Str {
		case "index":
			index = int(value.Num)
		case "content":
			parts = value.Get("parts")
		case "finishReason":
			stop = value.String() // a number, if the client asked for that
		}
	}
	geminiParts(d, index, parts)
	if stop == "0" || stop == "FINISH_REASON_UNSPECIFIED" {
		stop = ""
	}
	// The stream has no last event of its own: it is over when the latest
	// candidate says why.
	d.Finished = stop != "" || d.Finished && !parts.Exists()
	if index == 0 && stop != "" {
		d.StopReason = stop
	}
}

// geminiParts joins texts that follow one another, and thoughts likewise.
func geminiParts(d *draft, candidate int, parts gjson.Result) {
	texts, thoughts := slot{choice: candidate, kind: trace.Text}, slot{choice: candidate, kind: trace.Thinking}
	for part := range each(parts) {
		text := part.Get("text")
		switch {
		case text.Str == "":
			if blocks := geminiBlock(part); blocks != nil {
				d.end(texts)
				d.end(thoughts)
				d.addWhole(candidate, blocks)
			}
		case part.Get("thought").Bool():
			d.end(texts)
			d.add(thoughts, trace.Thinking, text)
		default:
			d.end(thoughts)
			d.add(texts, trace.Text, text)
		}
	}
}

// geminiUsage keeps the latest counts, which are cumulative.
func geminiUsage(d *draft, usage gjson.Result) {
	var u trace.Usage
	for key, value := range usage.All() {
		switch key.Str {
		case "promptTokenCount", "toolUsePromptTokenCount":
			u.Input = sum(u.Input, count(value))
		case "cachedContentTokenCount":
			u.Cached = count(value)
		case "candidatesTokenCount":
			u.Output = sum(u.Output, count(value))
		case "thoughtsTokenCount":
			u.Output = sum(u.Output, count(value))
			update(&u.Reasoning, value)
		}
	}
	if u.Input == nil && u.Output == nil {
		return // Vertex sends only the kind of traffic until the end.
	}
	if u.Output == nil && d.Finished {
		u.Output = new(int64) // Google leaves zeros out.
	}
	d.Usage = u
}
