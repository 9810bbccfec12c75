package redact

import "strings"

// What follows is all that is known here about the providers' JSON. It keeps a
// broad rule from breaking a body, and none of it holds inside a tool's own data.

// isOpaque recognises the values that a client goes by, and those that the
// provider has sealed and must get back as they were.
func isOpaque(key, value string) bool {
	switch key {
	case "signature", "thoughtSignature", "thought_signature", "encrypted_content", "encrypted_index", "redactedContent":
		return true
	case "type", "role", "object", "status", "stop_reason", "stopReason", "finish_reason", "finishReason", "media_type", "mimeType":
		return strings.Trim(value, letters+"_./") == "" && len(value) <= 64
	}
	return false
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// isFieldName tells the protocol's keys from those of a map.
func isFieldName(key string) bool { return strings.Trim(key, letters+"_") == "" && len(key) <= 40 }

// holdsOwnData reports whether the object at a path is a tool's or a caller's to fill.
func holdsOwnData(path []string) bool {
	switch path[len(path)-1] {
	case "input", "args", "arguments", "json", "properties", "labels", "requestMetadata", "variables":
		return true
	case "response", "metadata":
		// At the top of an event these are OpenAI's whole answer, and Bedrock's counts.
		return len(path) > 1
	}
	return false
}

// mediaStart recognises an image, a document or sealed reasoning, and returns
// where its base64 begins. In so much of it a short pattern would match by chance.
func mediaStart(key, value string) (int, bool) {
	const shortest = 128
	if len(value) < shortest {
		return 0, false
	}
	start := 0
	if head, _, isURL := strings.Cut(value[:shortest], ";base64,"); isURL && strings.HasPrefix(head, "data:") && !strings.ContainsAny(head[len("data:"):], ";@ ") {
		start = len(head) + len(";base64,")
	} else if key != "data" && key != "bytes" && key != "b64_json" && key != "file_data" && key != "embedding" {
		return 0, false
	}
	rest := strings.TrimRight(value[start:], "=")
	return start, !strings.ContainsAny(rest, "-_") && base64End(rest, 0) == len(rest)
}
