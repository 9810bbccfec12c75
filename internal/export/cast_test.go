package export

import (
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/chunk"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

func TestACastHasWholeCharactersSizesAndMarkersAndNoKeystrokes(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	st, err := store.Open(t.TempDir())
	check(err)
	defer st.Close()
	run := trace.Run{Kind: trace.Record, Command: []string{"mail", "ann@corp.example"}, Started: time.Unix(1700000000, 0)}
	w, err := st.Begin(&run)
	check(err)
	defer w.Close()
	call := trace.Call{N: 1, Kind: trace.ModelCall, Role: trace.Main, Started: 2500 * time.Millisecond}
	check(w.AddCall(call, chunk.Request{Body: chunk.Body{Outline: chunk.Of(nil)}}, chunk.Response{}))
	var events []trace.Output
	for i, event := range []string{"r132x43", "ta\xf0\x9f", "khunter2", "t\x99\x82ann@", "tcorp.example\r\n", "r90x30", "epiped\n"} {
		events = append(events, trace.Output{At: time.Duration(i) * time.Second, Stream: trace.Stream(event[0]), Data: []byte(event[1:])})
	}
	check(w.AddOutput(events))

	var got strings.Builder
	_, err = Write(&got, st, Cast, Options{Run: run, Rules: []config.Redaction{{Pattern: `/\w+@corp\.example/`}}})
	check(err)
	const want = `{"version":2,"width":132,"height":43,"timestamp":1700000000,"command":"mail REDACTED_1_VALUE"}
[1,"o","a"]
[2.5,"m","call 1"]
[3,"o","🙂REDACTED_1_VALUE"]
[4,"o","\r\n"]
[5,"r","90x30"]
[6,"o","piped\r\n"]
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}
