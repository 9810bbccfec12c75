package provider

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const secret = "sk-made-up-0123456789"

// starOut replaces each byte of the secret with a star, however it is split.
func starOut(pieces []string) []string {
	joined := strings.ReplaceAll(strings.Join(pieces, ""), secret, strings.Repeat("*", len(secret)))
	for i, piece := range pieces {
		pieces[i], joined = joined[:len(piece)], joined[len(piece):]
	}
	return pieces
}

// drawPieces splits a text at random, between characters.
func drawPieces(t *rapid.T, text string) []string {
	var pieces []string
	for rest := []rune(text); len(rest) > 0; {
		n := rapid.IntRange(1, len(rest)).Draw(t, "length")
		pieces, rest = append(pieces, string(rest[:n])), rest[n:]
	}
	return pieces
}

func drawScript(t *rapid.T) script {
	text := func() string { return rapid.String().Draw(t, "before") + secret + rapid.String().Draw(t, "after") }
	return script{drawPieces(t, text()), drawPieces(t, text()), drawPieces(t, `{"cmd":`+quote(text())+`}`)}
}

func TestRewriteWithoutAChangeKeepsEveryByte(t *testing.T) {
	edits := []func([]string) []string{
		func([]string) []string { return nil },
		func(pieces []string) []string { return pieces },
		func(pieces []string) []string { return append(pieces, "one too many") },
	}
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(streams()).Draw(t, "stream")
		body := s.body(drawScript(t))
		body = body[:len(body)-rapid.IntRange(0, len(body)).Draw(t, "cut")]
		for _, edit := range edits {
			if got := s.format.Rewrite(body, edit); !bytes.Equal(got, body) {
				t.Fatalf("%q became %q", body, got)
			}
		}
	})
}

func TestASplitSecretCanBeRemoved(t *testing.T) {
	for _, s := range streams() {
		t.Run(s.name, rapid.MakeCheck(func(t *rapid.T) {
			before := drawScript(t)
			after := script{starOut(slices.Clone(before.thinking)), starOut(slices.Clone(before.text)), starOut(slices.Clone(before.arguments))}
			if s.format == &gemini {
				after.arguments = before.arguments // They come whole, where a plain mask finds them.
			}
			got, want := describe(s.format.Answer(s.format.Rewrite(s.body(before), starOut))), describe(s.format.Answer(s.body(after)))
			if got != want {
				t.Fatalf("\n got %s\nwant %s", got, want)
			}
		}))
	}
}

func TestRewriteOffersRunsAndChangesNothingElse(t *testing.T) {
	for _, s := range streams() {
		before, after := usualScript(), usualScript()
		after.thinking = []string{"Hm", "a \"longer\"\n piece"}
		want := [][]string{before.thinking, before.text, before.arguments}
		if s.format == &gemini {
			want = want[:2]
		}
		var offered [][]string
		got := s.format.Rewrite(s.body(before), func(pieces []string) []string {
			if offered = append(offered, pieces); len(offered) == 1 {
				return after.thinking
			}
			return nil
		})
		if !slices.EqualFunc(offered, want, slices.Equal) {
			t.Errorf("%s: offered %q, want %q", s.name, offered, want)
		}
		if !bytes.Equal(got, s.body(after)) {
			t.Errorf("%s:\n got %q\nwant %q", s.name, got, s.body(after))
		}
	}
}

func TestRewriteReachesWhatAnswersDoNotShow(t *testing.T) {
	head, tail := secret[:9], secret[9:]
	split := func(template, a, b string) string { return sse(lines(deltas(template, []string{a, b}))...) }
	for _, c := range []struct {
		name   string
		format *Format
		body   func(a, b string) string
	}{
		{"a second choice", &openAIChat, func(a, b string) string { return split(`{"choices":[{"index":1,"delta":{"content":%s}}]}`, a, b) }},
		{"a copy of the reasoning", &openAIChat, func(a, b string) string {
			return split(`{"choices":[{"delta":{"reasoning_details":[{"text":%s}]}}]}`, a, b)
		}},
		{"the provider's own tool", &openAIResponses, func(a, b string) string {
			return split(`{"type":"response.mcp_call_arguments.delta","delta":%s}`, a, b)
		}},
		{"a string that is cut off", &openAIResponses, func(a, b string) string {
			return strings.TrimSuffix(split(`{"type":"response.output_text.delta","delta":%s}`, a, b), "\"}\n\n")
		}},
		{"an unknown model in base64", &bedrockInvoke, func(a, b string) string { return invokeFrames(`{"words":"` + a + b + `"}`) }},
		{"an exception", &bedrockConverse, func(a, b string) string {
			return awsFrame("exception", ":exception-type", "validationException", `{"message":"`+a+b+`"}`)
		}},
	} {
		want := c.body(strings.Repeat("*", len(head)), strings.Repeat("*", len(tail)))
		if got := c.format.Rewrite([]byte(c.body(head, tail)), starOut); string(got) != want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, want)
		}
	}
}
