package scripted

import (
	"net/http"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

// vertexClaude speaks Anthropic's format with the model in the path. Gemini on
// Vertex, like OpenAI on Azure, differs only in what comes before its path.
func vertexClaude(script Script, r *http.Request, body gjson.Result) reply {
	q := anthropicQuestion(script, body)
	model, _, _ := strings.Cut(path.Base(r.URL.Path), ":")
	q.model = strings.Replace(model, "@", "-", 1)
	message, events := anthropicAnswer(script.answer(q))
	if body.Get("stream").Bool() {
		return namedEvents(events)
	}
	return reply{whole: message}
}
