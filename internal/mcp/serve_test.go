package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func served(t *testing.T, lines ...string) string {
	t.Helper()
	box := Toolbox{Name: "shop", Tools: []Tool{
		{Name: "echo", Call: func(_ context.Context, arguments json.RawMessage) (string, error) { return string(arguments), nil }},
		{Name: "fail", Call: func(context.Context, json.RawMessage) (string, error) { return "", errors.New("sold out") }},
		{Name: "wait", Waits: true, Call: func(ctx context.Context, _ json.RawMessage) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		}},
	}}
	var out strings.Builder
	if err := box.Serve(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestToolboxAnswersEachKindOfMessage(t *testing.T) {
	for line, want := range map[string]string{
		`{"id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}`: `"protocolVersion":"2024-11-05"`,
		`{"id":1,"method":"initialize","params":{"protocolVersion":"1999"}}`:       `"protocolVersion":"2025-11-25"`,
		`{"id":1,"method":"tools/call","params":{"name":"fail"}}`:                  `"text":"sold out","type":"text"}],"isError":true`,
		`{"id":1,"method":"tools/call","params":{"name":"absent"}}`:                `-32602`,

		`{"id":"a","method":"ping"}` + "\r":   `{"id":"a","jsonrpc":"2.0","result":{}}`,
		`{"id":1,"method":"server/discover"}`: `-32601`,
		`[{"id":1,"method":"ping"}]`:          `-32600`,
		`{"id":1,`:                            `-32700`,
	} {
		if got := served(t, "", `{"method":"notifications/initialized"}`, line); !strings.Contains(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("%s got %s, want one line with %s", line, got, want)
		}
	}
}

func TestToolboxKeepsTheOrderAndDropsWhatIsCancelled(t *testing.T) {
	got := served(t,
		`{"id":1,"method":"tools/call","params":{"name":"wait"}}`,
		`{"id":2,"method":"tools/call","params":{"name":"echo","arguments":{"first":0}}}`,
		`{"id":3,"method":"tools/call","params":{"name":"echo","arguments":{"second":0}}}`,
		`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	if lines := strings.Fields(got); len(lines) != 2 || !strings.Contains(lines[0], "first") || !strings.Contains(lines[1], "second") {
		t.Errorf("got\n%s", got)
	}
}
