package provider

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzBody(f *testing.F) {
	for _, s := range streams() {
		f.Add(s.body(script{[]string{"a"}, []string{"b"}, []string{"{}"}}))
	}
	f.Fuzz(checkAnyBody)
}

// FuzzFramedEvent gets past the checksums, which stop FuzzBody at once.
func FuzzFramedEvent(f *testing.F) {
	for _, data := range slices.Concat(anthropicEvents(usualScript()), converseEvents(usualScript())) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) { checkAnyBody(t, []byte(converseFrames(data)+invokeFrames(data))) })
}

func FuzzTurn(f *testing.F) {
	f.Add([]byte(`{"role":"assistant","content":[{"type":"tool_use","input":{"a":[1.50,"\u0000"]}},{"toolUse":{"input":1}}]}`))
	f.Add([]byte(`{"type":"function_call","arguments":"{}","role":"model","parts":[{"functionCall":{"args":{}}}]}`))
	f.Fuzz(func(t *testing.T, element []byte) {
		for _, format := range formats {
			format.Head(element)
			checkInputs(t, format.Turn(string(element)).Blocks)
		}
	})
}

func checkAnyBody(t *testing.T, body []byte) {
	for _, format := range formats {
		checkInputs(t, format.Answer(body).Blocks)
		if got := format.Rewrite(body, slices.Clone); !bytes.Equal(got, body) {
			t.Errorf("%s: no edit turned %q into %q", format.Name, body, got)
		}
		emptied := format.Rewrite(body, func(pieces []string) []string { return make([]string, len(pieces)) })
		checkInputs(t, format.Answer(emptied).Blocks)
	}
}
