//go:build linux

package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestReplayAsksAtATerminalBeforeItBorrowsTheCheckout(t *testing.T) {
	s := newUserShell(t, askFunction+`ask "$PWD"; echo "saw $(cat note)"; echo changed >note; [ -z "$HOLD" ] || read -r _`)
	model := httptest.NewServer(http.HandlerFunc(echoModel))
	defer model.Close()
	s.WriteFile("note", "then")
	s.run("ANTHROPIC_BASE_URL="+model.URL+" playhead record --name job -- sh agent", 0)
	s.WriteFile("note", "mine")
	answer := func(variables, keys string) {
		s.enter(variables + "playhead replay job --no-sandbox")
		s.expect(`(?s)call 1 names.*Go ahead\? \[y/N\] `)
		s.press(keys)
	}
	wantMine := func(status int, shown ...string) {
		t.Helper()
		s.wantShown(s.prompt(status), shown...)
		wantEqual(t, "the person's file", s.ReadFile("note"), "mine")
	}
	answer("", "\n")
	wantMine(2, "--yes")
	answer("", "\x03")
	wantMine(130)
	answer("", "y\n")
	wantMine(0, "saw then", "put back")
	answer("HOLD=1 ", "y\n")
	s.expect("saw then")
	s.press("\x03")
	wantMine(1, "put back")
}
