package provider

import (
	"net/url"
	"slices"
	"strings"
)

// formats lists the wire formats. The first with a route for a path gets it.
var formats = [...]*Format{
	&anthropicMessages,
	&openAIChat,
	&openAIResponses,
	&gemini,
	&bedrockConverse,
	&bedrockInvoke,
}

// An Endpoint is what a request's method and path say about it.
type Endpoint struct {
	Format    *Format // nil when the path is no known wire format
	Generates bool    // a model call, unlike a token count or an embedding
	Model     string  // when the path names it, unescaped
	Stream    bool    // when the path asks for a stream
}

// Identify reads an escaped path, without its query. It goes by the path's
// end, so a gateway may put anything in front. Only a POST has a format.
func Identify(method, escapedPath string) Endpoint {
	if !strings.EqualFold(method, "POST") {
		return Endpoint{}
	}
	path := strings.TrimSuffix(escapedPath, "/")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	model := modelInPath(path)
	for _, format := range formats {
		for _, r := range format.routes {
			if r.matches(path) {
				return Endpoint{Format: format, Generates: !r.auxiliary, Model: model, Stream: r.stream}
			}
		}
	}
	return Endpoint{Model: model}
}

// A route is one kind of path that a format is spoken on.
type route struct {
	suffix    string
	under     string   // must come somewhere before the suffix
	unless    []string // none may come after under
	stream    bool
	auxiliary bool // it takes a conversation, but does not continue it
}

func (r route) matches(path string) bool {
	if !strings.HasSuffix(path, r.suffix) {
		return false
	}
	_, rest, found := strings.Cut(path, r.under)
	return found && !slices.ContainsFunc(r.unless, func(word string) bool { return strings.Contains(rest, word) })
}

func modelInPath(path string) string {
	if _, rest, ok := strings.Cut(path, "/deployments/"); ok { // Azure
		deployment, _, _ := strings.Cut(rest, "/")
		return deployment
	}
	if _, rest, ok := strings.Cut(path, "/model/"); ok { // Bedrock, where an ARN has slashes
		return beforeLast(rest, "/")
	}
	if _, rest, ok := strings.Cut(path, "/tunedModels/"); ok {
		return beforeLast("tunedModels/"+rest, ":")
	}
	// Vertex counts Claude's tokens under the name of a model.
	if _, rest, ok := strings.Cut(path, "/models/"); ok && !strings.HasPrefix(rest, "count-tokens:") {
		return beforeLast(rest, ":")
	}
	return ""
}

// beforeLast returns "" when there is no separator.
func beforeLast(s, separator string) string {
	return s[:max(0, strings.LastIndex(s, separator))]
}
