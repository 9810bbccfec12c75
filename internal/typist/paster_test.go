package typist

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/playhead/playhead/internal/agent"
)

func TestAPasterNeverTypesBlindly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		typed := make(chan string, 2)
		p := NewPaster(agent.ByName("gemini"), agent.Opening{Text: "two\x1b[201~\r\nlines", Send: true}, true, func(keys []byte) { typed <- string(keys) })
		for _, step := range [][2]string{
			{"Do you trust this folder?", ""},
			{"\x1b[2mType\x1b[1Cyour mes", ""},
			{"sage", ""}, // the history is still to come
			{"Imported session from", "\x1b[200~two[201~\nlines\x1b[201~"},
			{"a dialog", ""},
			{"> two[201~\r\n  lines", "\r"},
			{"Type your message", ""},
		} {
			p.Output([]byte(step[0]))
			time.Sleep(time.Minute)
			got := ""
			if len(typed) > 0 {
				got = <-typed
			}
			if got != step[1] {
				t.Fatalf("after %q it typed %q, want %q", step[0], got, step[1])
			}
		}
		if !p.Close() {
			t.Error("it does not know that it is done")
		}
	})
}
