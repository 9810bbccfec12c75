package main

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A conversation grows as a coding agent's does. Each request repeats the whole
// history and 60 KB of instructions, yet none is a prefix of the next: the
// cache marker moves to the newest block, and the instructions come last.
type conversation struct {
	history []byte // ends inside the newest block
	closing []byte
	files   []string // what the tool will read, quoted
}

// newConversation makes all its text now, to keep that work out of the timings.
func newConversation(seed uint64, turns int) *conversation {
	const marker = `,"cache_control":{"type":"ephemeral"}`
	shared, own := newWriter(0), newWriter(1+seed)
	tools := make([]string, 20)
	for i := range tools {
		tools[i] = fmt.Sprintf(`{"name":"Read%s","description":%q,"input_schema":{"type":"object","properties":{"path":{"type":"string"}}}}`,
			strings.Repeat("_", i), shared.prose(1850))
	}
	c := &conversation{
		history: fmt.Appendf(nil, `{"model":%q,"messages":[{"role":"user","content":[{"type":"text","text":%q`, model, own.prose(300)),
		closing: fmt.Appendf(nil, `%s}]}],"system":[{"type":"text","text":%q%s}],"tools":[%s],"max_tokens":8192,"stream":true}`,
			marker, shared.prose(20_000), marker, strings.Join(tools, ",")),
	}
	for range turns {
		c.files = append(c.files, strconv.Quote(own.code(3450)))
	}
	return c
}

func (c *conversation) request() (body io.Reader, size int) {
	return io.MultiReader(bytes.NewReader(c.history), bytes.NewReader(c.closing)), len(c.history) + len(c.closing)
}

// add appends a streamed answer, and the result of the tool that it calls.
func (c *conversation) add(stream []byte) error {
	words := valuesAfter(stream, `"text_delta","text":"`)
	ids, paths := valuesAfter(stream, `"tool_use","id":"`), valuesAfter(stream, `\"path\":\"`)
	if len(words) != deltasPerAnswer || len(ids) != 1 || len(paths) != 1 || !bytes.HasSuffix(stream, []byte("\"message_stop\"}\n\n")) {
		return fmt.Errorf("an answer was cut or altered: %.200q", stream)
	}
	c.history = fmt.Appendf(c.history, `}]},{"role":"assistant","content":[{"type":"text","text":"%s"},`+
		`{"type":"tool_use","id":"%s","name":"Read","input":{"path":"%s"}}]},`+
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"%s","content":%s`,
		bytes.Join(words, nil), ids[0], paths[0], ids[0], c.files[0])
	c.files = c.files[1:]
	return nil
}

// valuesAfter returns the rest of each JSON string that follows the opening. A
// real parser would cost more than the proxies that are being compared.
func valuesAfter(stream []byte, opening string) [][]byte {
	values := bytes.Split(stream, []byte(opening))[1:]
	for i, value := range values {
		values[i] = value[:max(0, bytes.IndexAny(value, `"\`))]
	}
	return values
}
