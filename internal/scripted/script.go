package scripted

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Script is a job that the model leads an agent through. A new prompt after
// its end starts it again.
type Script struct {
	Steps []Step
	// Last is the answer after the steps. A space and a nonce of eight
	// hexadecimal digits follow it. It defaults to DONE.
	Last string
	// Detour is followed instead once a conversation holds the words of Cue. Its
	// steps count from the start of the job, as these do.
	Cue    string
	Detour *Script
}

// A Step is one answer that ends in a call of the agent's shell tool.
type Step struct {
	Thinking string // optional
	Text     string // optional
	Command  string
	// Tool, if it is set, is called with Arguments in place of the shell.
	Tool      string
	Arguments map[string]any
}

// Greeting returns a job of four calls: read README.md, write "hello" to
// hello.txt, show that file, and say DONE with the nonce.
func Greeting() Script {
	return Script{Steps: []Step{
		{Command: "cat README.md"},
		{Command: "echo hello > hello.txt"},
		{Command: "cat hello.txt"},
	}}
}

// given returns the script for a conversation that has had this request.
func (s Script) given(request gjson.Result) Script {
	if s.Detour != nil && strings.Contains(request.Raw, strings.Trim(encode(s.Cue), `"`)) {
		return s.Detour.given(request)
	}
	return s
}

func (s Script) last() string {
	if s.Last == "" {
		return "DONE"
	}
	return s.Last
}

// A question is what a script needs from a request, in any format.
type question struct {
	model  string
	size   int                     // of the prompt, in bytes
	tools  map[string]gjson.Result // each tool's schema, by name
	schema gjson.Result            // exists when the caller wants JSON
	step   int                     // tool calls since the job last ended
}

func (q *question) offer(name, schema gjson.Result) {
	if q.tools == nil {
		q.tools = map[string]gjson.Result{}
	}
	q.tools[name.String()] = schema
}

// follow moves the question past one of the model's earlier turns. The content
// is a string, or a list of parts that may have a text.
func (s Script) follow(q *question, content gjson.Result, toolCalls int) {
	var text strings.Builder
	text.WriteString(content.Str)
	for _, part := range content.Array() {
		if part.IsObject() && !part.Get("thought").Bool() {
			text.WriteString(part.Get("text").Str)
		}
	}
	q.step += toolCalls
	if toolCalls == 0 && strings.HasPrefix(text.String(), s.last()+" ") {
		q.step = 0
	}
}

// An answer is what the model says, in any format.
type answer struct {
	model          string
	thinking, text string
	tool           string // empty when no tool is called
	arguments      object
	usage          usage
}

// usage counts tokens. Cached is part of input, and reasoning part of output.
type usage struct {
	input, cached, output, reasoning int
}

func (s Script) answer(q question) answer {
	a := answer{model: q.model}
	shell, hasShell := shellTool(q.tools)
	offers := func(step Step) bool {
		_, offered := q.tools[step.Tool]
		return offered && step.Tool != ""
	}
	switch {
	case q.schema.Exists():
		a.text = encode(example(q.schema))
	case !hasShell && !slices.ContainsFunc(s.Steps, offers):
		a.text = filler + " " + randomHex(4)
	case q.step < len(s.Steps):
		step := s.Steps[q.step]
		a.thinking, a.text = step.Thinking, step.Text
		a.tool, a.arguments = shell, shellArguments(q.tools[shell], step.Command)
		if step.Tool != "" {
			a.tool, a.arguments = step.Tool, step.Arguments
		}
	default:
		a.text = s.last() + " " + randomHex(4)
	}
	a.usage = usage{input: tokens(q.size), reasoning: tokens(len(a.thinking))}
	a.usage.output = a.usage.reasoning + tokens(len(a.text)+len(encode(a.arguments)))
	if q.step > 0 {
		a.usage.cached = a.usage.input * 4 / 5
	}
	return a
}

func tokens(bytes int) int { return (bytes + 3) / 4 }

func newID(prefix string) string { return prefix + randomHex(12) }

func randomHex(bytes int) string {
	random := make([]byte, bytes)
	rand.Read(random)
	return hex.EncodeToString(random)
}
