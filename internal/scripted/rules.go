package scripted

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Paired checks a request's conversation, in any format, as providers do: each
// tool call gets one result before anything else is said, and no result lacks its
// call. Open names the calls of an earlier answer that the request continues.
func Paired(body gjson.Result, open ...string) error {
	open = slices.Clone(open)
	var previousRole string
	for i, turn := range body.Get("[messages,contents,input]|@flatten").Array() {
		role := turn.Get("role").Str
		if role == "user" && previousRole == "system" && body.Get("max_tokens").Exists() && i > 1 {
			return errors.New("a system message must not come before a user's")
		}
		previousRole = role
		for _, part := range turnParts(turn) {
			call, result := pairing(part)
			switch at := slices.Index(open, result); {
			case call != "":
				open = append(open, call)
			case result != "" && at < 0:
				return fmt.Errorf("turn %d: the result of %s has no call before it", i, result)
			case result != "":
				open = slices.Delete(open, at, at+1)
			case len(open) > 0 && (role == "user" || role == ""):
				if part.Get("type").Str != "reasoning" {
					return fmt.Errorf("turn %d comes before the result of %s", i, open[0])
				}
			}
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the call %s has no result", open[0])
	}
	return nil
}

func turnParts(turn gjson.Result) []gjson.Result {
	if turn.Get("role").Str == "tool" || !turn.Get("role").Exists() && !turn.Get("parts").Exists() {
		return []gjson.Result{turn}
	}
	return slices.Concat(turn.Get("content").Array(), turn.Get("parts").Array(), turn.Get("tool_calls").Array())
}

// pairing returns the name by which a call or a result is paired, if the part is one.
func pairing(part gjson.Result) (call, result string) {
	switch kind := part.Get("type").Str; {
	case kind == "tool_use" || kind == "function":
		return part.Get("id").Str, ""
	case strings.HasSuffix(kind, "_call"):
		return part.Get("call_id").Str, ""
	}
	text := func(path string) string { return part.Get(path).Str }
	return cmp.Or(text("toolUse.toolUseId"), text("functionCall.name")),
		cmp.Or(text("tool_use_id"), text("tool_call_id"), text("call_id"), text("toolResult.toolUseId"), text("functionResponse.name"))
}
