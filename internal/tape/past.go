package tape

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/match"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// FirstAnswerWith returns the first call of a recording whose answer has text in it, or 0.
func FirstAnswerWith(st *store.Store, recording trace.Run, text string) (int, error) {
	calls, err := st.Calls(recording.ID)
	if err != nil {
		return 0, err
	}
	reader, err := st.Read(recording.ID)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	has := func(b trace.Block) bool {
		return bytes.Contains(b.Input, []byte(text)) || strings.Contains(b.Text, text)
	}
	for _, call := range calls {
		response, err := reader.Response(call.N)
		if err != nil {
			continue // the replay reports it, and cannot serve it
		}
		// A stream may have the text in pieces.
		format := match.FormatOf(call)
		if bytes.Contains(response.Body, []byte(text)) || format != nil && slices.ContainsFunc(format.Answer(response.Body).Blocks, has) {
			return call.N, nil
		}
	}
	return 0, nil
}

// Past returns what can be read of the login and settings that a recording's agent had.
func Past(st *store.Store, recording trace.Run) agent.Past {
	calls, _ := st.Calls(recording.ID) // the replay reports a recording that cannot be read
	past := agent.Past{Keys: recording.Wiring.Keys, Answer: func(ending string) []byte {
		i := slices.IndexFunc(calls, func(c trace.Call) bool { return strings.HasSuffix(c.Path, ending) })
		reader, err := st.Read(recording.ID)
		if err != nil {
			return nil
		}
		defer reader.Close()
		if i < 0 {
			return nil
		}
		response, _ := reader.Response(calls[i].N)
		return response.Body
	}}
	if i := slices.IndexFunc(calls, func(c trace.Call) bool { return c.Kind == trace.ModelCall }); i >= 0 {
		past.Provider, past.Origin = calls[i].Provider, calls[i].Origin
	}
	if i := slices.IndexFunc(calls, func(c trace.Call) bool { return c.Kind == trace.ModelCall && c.Role == trace.Main }); i >= 0 {
		past.Model = modelAskedFor(st, recording, calls[i].N)
	}
	return past
}

func modelAskedFor(st *store.Store, recording trace.Run, n int) string {
	reader, err := st.Read(recording.ID)
	if err != nil {
		return ""
	}
	defer reader.Close()
	request, _ := reader.Request(n) // the replay reports one that cannot be read
	if name := gjson.GetBytes(request.Body.Bytes(), "model").Str; provider.IsSettingValue("OPENAI_MODEL", name) {
		return name
	}
	return ""
}
