package edit

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/provider"
)

// errNoModel means that a request does not say which model it is for.
var errNoModel = errors.New("the request names no model, in its body or its path")

// WithModel returns the request for another model of the same provider.
func (r Request) WithModel(model string) (Request, error) {
	named := false
	for _, path := range []string{"model", "generateContentRequest.model"} {
		if old := gjson.Get(r.Body, path); old.Type == gjson.String {
			name := model
			if strings.HasPrefix(old.Str, "models/") && !strings.Contains(model, "/") {
				name = "models/" + model
			}
			r.Body, named = replace(r.Body, old, quote(name)), true
		}
	}
	if start, end := modelSpan(r.Path); start < end {
		r.Path, named = withModelInPath(r.Path[:start], model)+r.Path[end:], true
	}
	if !named {
		return r, errNoModel
	}
	if r.dialect() == gemini {
		r = r.excuseUnsignedCalls()
	}
	return r, nil
}

// modelSpan finds the model's name in a path, however it was escaped.
func modelSpan(path string) (start, end int) {
	model := provider.Identify(http.MethodPost, path).Model
	for start = len(path) - 1; start > 0 && model != ""; start-- {
		if path[start-1] != '/' {
			continue
		}
		for end = start + len(model); end < len(path); end++ {
			if name, _ := url.PathUnescape(path[start:end]); name == model && strings.ContainsRune("/:", rune(path[end])) {
				return start, end
			}
		}
	}
	return 0, 0
}

func withModelInPath(before, model string) string {
	if strings.HasSuffix(before, "/model/") || strings.HasSuffix(before, "/deployments/") {
		return before + strings.ReplaceAll(url.PathEscape(model), ":", "%3A") // Bedrock and Azure
	}
	before = strings.TrimSuffix(before, "models/")
	if tuned, isTuned := strings.CutPrefix(model, "tunedModels/"); isTuned {
		return before + "tunedModels/" + url.PathEscape(tuned)
	}
	return before + "models/" + url.PathEscape(strings.TrimPrefix(model, "models/"))
}
