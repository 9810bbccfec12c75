package vault

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/audit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

var atAPI = Use{Name: "TOKEN", Host: "api.example.com", Port: "443", Places: []Place{Header}, What: "GET /user"}

func TestWhomAGrantIsFor(t *testing.T) {
	l := newLab(t)
	l.set("TOKEN", "value", atAPI.Host)
	project, thread, terminal := Scope{Project: "/p"}, Scope{Project: "/p", Thread: "1"}, Scope{Project: "/p", Terminal: "t"}
	for name, c := range map[string]struct {
		grant  Scope
		caller Caller
		want   bool
	}{
		"a project's reaches its threads":       {project, Caller{Scope: thread}, true},
		"but no project inside it":              {project, Caller{Scope: Scope{Project: "/p/q"}}, false},
		"and no sealed terminal":                {project, Caller{Scope: terminal, Sealed: func() bool { return true }}, false},
		"which has its own":                     {terminal, Caller{Scope: terminal, Sealed: func() bool { return true }}, true},
		"a thread's is for that thread":         {thread, Caller{Scope: thread}, true},
		"not for the project":                   {thread, Caller{Scope: project}, false},
		"nor for its namesake in another":       {thread, Caller{Scope: Scope{Project: "/q", Thread: "1"}}, false},
		"a caller without a project has no use": {project, Caller{}, false},
	} {
		l.ok(l.vault().RevokeAll(Scope{}))
		l.ok(l.vault().Grant("TOKEN", Grant{Scope: c.grant}))
		if _, err := l.vault().For(c.caller).Use(t.Context(), atAPI); (err == nil) != c.want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEachUseIsCheckedAndLogged(t *testing.T) {
	l := newLab(t)
	l.set("TOKEN", "first", atAPI.Host)
	here := Scope{Project: "/p"}
	access := l.vault().For(Caller{Scope: Scope{Project: "/p", Run: "r"}})
	var events []string
	try := func(use Use, want, why string) {
		t.Helper()
		value, err := access.Use(t.Context(), use)
		if value.Reveal() != want {
			t.Errorf("the value is %q (%v), want %q", value.Reveal(), err, want)
		}
		if events = slices.Insert(events, 0, "used"); want == "" {
			events[0] = "refused"
			l.fails(err, why)
		}
	}
	try(atAPI, "", "not granted")
	l.ok(l.vault().Grant("TOKEN", Grant{Scope: here}))
	try(atAPI, "first", "")
	try(Use{Name: "TOKEN", Host: atAPI.Host, Port: "8443"}, "", "not bound to api.example.com:8443")
	try(Use{Name: "TOKEN", Host: atAPI.Host, Port: "443", Places: []Place{Header, Body}}, "", "request's body")
	try(Use{Name: "TOKEN"}, "", "only its stand-in")
	l.set("TOKEN", "second")
	try(atAPI, "second", "")
	_, err := l.vault().Rotate(false)
	l.ok(err)
	try(atAPI, "second", "")
	_, err = l.vault().Own("TOKEN")
	l.fails(err, "kept for agents")
	l.ok(l.vault().RevokeOne("TOKEN", here))
	try(atAPI, "", "not granted")

	entries, err := l.vault().Log(0, func(e audit.Entry) bool { return e.Run == "r" })
	if !slices.EqualFunc(entries, events, func(e audit.Entry, event string) bool { return e.Event == event && e.Name == "TOKEN" }) {
		t.Errorf("the log has %v (%v), want %v", entries, err, events)
	}

	l.ok(l.vault().Grant("TOKEN", Grant{Scope: here}))
	log := filepath.Join(l.dir, "audit.jsonl")
	l.ok(errors.Join(os.Remove(log), os.Mkdir(log, 0o700)))
	try(atAPI, "", "write the audit log")
}

// attended returns a run's access, whose questions go to answer.
func (l lab) attended(answer func(approval.Approval) bool) *Access {
	st, err := store.Open(filepath.Join(l.dir, "store"))
	l.ok(err)
	l.Cleanup(func() { st.Close() })
	run := trace.Run{Kind: trace.Record, Command: []string{"agent"}, Started: time.Now()}
	writer, err := st.Begin(&run)
	l.ok(err)
	l.Cleanup(func() { writer.Close() })
	return l.vault().For(Caller{Scope: Scope{Project: "/p", Run: run.ID}, Store: st, Asked: func(a approval.Approval) {
		_, err := approval.Answer(st, a.ID, answer(a), "")
		l.ok(err)
	}})
}

func TestAGrantThatAsksAsksEachTime(t *testing.T) {
	l := newLab(t)
	l.set("TOKEN", "value", atAPI.Host)
	l.ok(l.vault().Grant("TOKEN", Grant{Scope{Project: "/p"}, true}))
	asked := 0
	access := l.attended(func(approval.Approval) bool {
		if asked++; asked == 4 {
			l.ok(l.vault().RevokeAll(Scope{}))
		}
		return asked != 2
	})
	_, err := access.Use(t.Context(), atAPI)
	l.ok(err)
	_, err = access.Use(t.Context(), atAPI)
	l.fails(err, "a person said no")
	destructive := atAPI
	destructive.Question = "Delete it?"
	if _, err = access.Use(t.Context(), destructive); err != nil || asked != 3 {
		t.Errorf("%d questions for three uses: %v", asked, err)
	}
	_, err = access.Use(t.Context(), atAPI)
	l.fails(err, "not granted") // a yes does not outweigh a revocation
}

func TestARequestGrantsWhatWasShownUntilTheRunEnds(t *testing.T) {
	l := newLab(t)
	meanwhile := func() {}
	access := l.attended(func(approval.Approval) bool { meanwhile(); return true })
	_, err := access.Request(t.Context(), "TOKEN", "")
	l.fails(err, "has not been added")

	meanwhile = func() { l.set("TOKEN", "value") }
	_, err = access.Request(t.Context(), "TOKEN", "")
	l.fails(err, "ask again") // the question did not say that the agent could read it

	l.set("TOKEN", "value", atAPI.Host)
	meanwhile = func() {}
	_, err = access.Request(t.Context(), "TOKEN", "")
	l.ok(err)
	meanwhile = func() { t.Error("a person was asked for nothing") }
	_, err = access.Request(t.Context(), "TOKEN", "")
	l.ok(err)
	_, err = access.Use(t.Context(), atAPI)
	l.ok(err)
	_, err = l.vault().For(Caller{Scope: Scope{Project: "/p", Run: "other"}}).Use(t.Context(), atAPI)
	l.fails(err, "not granted")

	_, err = l.vault().Set(Entry{Name: "SLACK", Value: Value{new("value")}, Own: true})
	l.ok(err)
	_, err = access.Request(t.Context(), "SLACK", "")
	l.fails(err, "never granted")

	l.ok(access.Close())
	if s, _ := l.vault().Find("TOKEN"); len(s.Grants) > 0 {
		t.Errorf("%v outlives the run", s.Grants)
	}
}

func BenchmarkUse(b *testing.B) {
	l := newLab(b)
	l.set("TOKEN", "value", atAPI.Host)
	l.ok(l.vault().Grant("TOKEN", Grant{Scope: Scope{Project: "/p"}}))
	access := l.vault().For(Caller{Scope: Scope{Project: "/p"}})
	for b.Loop() {
		_, err := access.Use(b.Context(), atAPI)
		l.ok(err)
	}
}
