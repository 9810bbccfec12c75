package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/trace"
)

// Providers sign or encrypt a model's thinking, and want it back as they gave it.
// They pass over what another model cannot read, so an edit leaves it alone. But
// they may refuse it outright: Anthropic binds it to every byte before it, and a
// replay can differ from its recording by a date.

// Seals is a set of signatures and the like, each of which names some thinking.
type Seals map[string]bool

// RefusesThinking reports whether a provider's error is about signed thinking.
func RefusesThinking(message string) bool {
	message = strings.ToLower(message)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(message, word) })
	}
	return has("signature") && has("thinking", "thought", "reasoning") ||
		has("redacted_thinking", "encrypted content", "encrypted_content", "'rs_", "reasoning input items", "reasoning item")
}

// Seals returns those of all the thinking in the request.
func (r Request) Seals() Seals {
	all := Seals{}
	r.unseal(func(seal string) bool {
		all[strings.Clone(seal)] = true
		return false
	})
	return all
}

// Unseal takes out the thinking that has one of the seals.
func (r Request) Unseal(seals Seals) Request {
	if len(seals) == 0 {
		return r
	}
	return r.unseal(func(seal string) bool { return seals[seal] })
}

func (r Request) unseal(chosen func(seal string) bool) Request {
	sealed := func(holder string, paths ...string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			seal := gjson.Get(holder, path).Str
			return seal != "" && seal != noSignature && chosen(seal)
		})
	}
	return r.editTurns(func(turns list) list {
		switch r.dialect() {
		case responses:
			return dropReasoning(turns, func(item string) bool { return sealed(item, "encrypted_content", "id") })
		case gemini:
			return editBlocks(turns, "parts", func(parts list) list {
				for i, part := range parts {
					if key := signatureKey(part); sealed(part, key) {
						parts[i] = set(part, key, quote(noSignature))
					}
				}
				return parts
			})
		case anthropic, converse:
			return editBlocks(turns, "content", func(blocks list) list {
				return slices.DeleteFunc(blocks, func(block string) bool {
					return sealed(block, "signature", "reasoningContent.reasoningText.signature", "reasoningContent.redactedContent") ||
						gjson.Get(block, "type").Str == "redacted_thinking" && sealed(block, "data")
				})
			})
		default:
			return turns
		}
	})
}

func (r Request) editTurns(edit func(list) list) Request {
	turns, field := r.history()
	if edited := edit(slices.Clone(turns)); !slices.Equal(edited, turns) {
		r.Body = replace(r.Body, field, edited.String())
	}
	return r
}

// editBlocks edits each turn's content. A turn that is left empty goes.
func editBlocks(turns list, field string, edit func(list) list) (edited list) {
	for _, turn := range turns {
		content := gjson.Get(turn, field)
		blocks := split(content)
		switch changed := edit(slices.Clone(blocks)); {
		case slices.Equal(changed, blocks):
			edited = append(edited, turn)
		case len(changed) > 0:
			edited = append(edited, replace(turn, content, changed.String()))
		}
	}
	return edited
}

// dropReasoning also takes the ids off the rest of each such answer: by them
// OpenAI would notice that an item has lost its reasoning, and refuse it.
func dropReasoning(items list, chosen func(item string) bool) (kept list) {
	orphaned := false
	for _, item := range items {
		kind, role := gjson.Get(item, "type").Str, gjson.Get(item, "role").Str
		switch {
		case kind == "reasoning":
			if orphaned = chosen(item); orphaned {
				continue
			}
		case cmp.Or(role, "assistant") != "assistant" || strings.HasSuffix(kind, "_output"):
			orphaned = false
		case orphaned && (kind == "message" || kind == "function_call" || kind == "custom_tool_call"):
			item = without(item, "id")
		}
		kept = append(kept, item)
	}
	return kept
}

// noSignature is what Google asks for on a call that the model at hand did not sign.
const noSignature = "skip_thought_signature_validator"

func signatureKey(part string) string {
	if gjson.Get(part, "thought_signature").Exists() {
		return "thought_signature"
	}
	return "thoughtSignature"
}

// excuseUnsignedCalls lets a Gemini that wants a signature on each step's first
// call go on from a model that gave none.
func (r Request) excuseUnsignedCalls() Request {
	return r.editTurns(func(turns list) list {
		return editBlocks(turns, "parts", func(parts list) list {
			first := slices.IndexFunc(parts, func(part string) bool {
				blocks := r.Format.Turn(`{"parts":[` + part + `]}`).Blocks
				return len(blocks) > 0 && blocks[0].Kind == trace.ToolUse
			})
			if first >= 0 {
				if key := signatureKey(parts[first]); gjson.Get(parts[first], key).Str == "" {
					parts[first] = set(parts[first], key, quote(noSignature))
				}
			}
			return parts
		})
	})
}
