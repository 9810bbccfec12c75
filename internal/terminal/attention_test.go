package terminal

import (
	"testing"
	"time"

	"github.com/playhead/playhead/pty"
)

// Each letter is a second: . nothing, o output, b a bell, k a key and its echo, e Enter.
// The states are w for working and ? for waiting.
func TestAttention(t *testing.T) {
	for _, test := range []struct {
		rule, events string
		listens      bool
		want         string
	}{
		{"a still program that reads keys waits", "ooo...", true, "wwww??"},
		{"a still program that reads none works", "o.....", false, "wwwwww"},
		{"typing is not work", "...kkk.", true, "w??????"},
		{"Enter starts work", "...eoo..", true, "w??wwww?"},
		{"a clock's tick does not end a wait", "...o...o", true, "w???????"},
		{"steady output does", "...ooo", true, "w???ww"},
		{"a bell calls at once", "oob..", false, "ww???"},
		{"work after a bell ends the call", "boooooo", false, "???wwww"},
	} {
		now := time.Unix(1e9, 0)
		a, activity, got := attention{state: Working, worked: now}, pty.Activity{}, ""
		for _, event := range test.events {
			now = now.Add(time.Second)
			switch event {
			case 'k':
				a.typed(now, []byte("k"))
				activity.Text++
			case 'e':
				a.typed(now, []byte("\r"))
			case 'o':
				activity.Text++
			case 'b':
				activity.Alerts++
			}
			got += map[State]string{Working: "w", Waiting: "?"}[a.judge(now, activity, false, func() bool { return test.listens })]
		}
		if got != test.want {
			t.Errorf("%s: %s gave %s, want %s", test.rule, test.events, got, test.want)
		}
	}
}
