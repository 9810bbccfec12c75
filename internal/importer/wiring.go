package importer

import (
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/trace"
)

// wiringFor returns what a program will want in its environment to make the calls
// again: keys, which a replay fills with placeholders, and the settings that its URLs show.
func wiringFor(calls []call) trace.Wiring {
	// A replay logs in to Bedrock and Vertex without being told to.
	keys := map[string][]string{
		"anthropic": {"ANTHROPIC_API_KEY"},
		"openai":    {"OPENAI_API_KEY"},
		"azure":     {"AZURE_OPENAI_API_KEY", "AZURE_API_KEY"},
		"google":    {"GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"},
	}
	wiring := trace.Wiring{Variables: map[string]string{}}
	set := func(value string, names ...string) {
		for _, name := range names {
			// No real one has an underscore, and most placeholders do.
			if wiring.Variables[name] == "" && provider.IsSettingValue(name, value) && !strings.Contains(value, "_") {
				wiring.Variables[name] = value
			}
		}
	}
	for _, c := range calls {
		wiring.Keys = append(wiring.Keys, keys[c.provider]...)
		delete(keys, c.provider)
		switch c.provider {
		case "bedrock":
			if labels := strings.Split(c.address.Hostname(), "."); len(labels) > 2 && strings.HasPrefix(labels[0], "bedrock-") {
				set(labels[1], "AWS_REGION", "AWS_DEFAULT_REGION")
			}
		case "vertex":
			set(segmentAfter(c.address.Path, "projects"), "GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID")
			set(segmentAfter(c.address.Path, "locations"), "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
		case "azure":
			set(c.address.Query().Get("api-version"), "OPENAI_API_VERSION")
		}
	}
	slices.Sort(wiring.Keys)
	return wiring
}

func segmentAfter(path, name string) string {
	_, rest, _ := strings.Cut(path, "/"+name+"/")
	segment, _, _ := strings.Cut(rest, "/")
	return segment
}
