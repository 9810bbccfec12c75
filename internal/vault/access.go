package vault

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/audit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A Caller is a run, or one command, as playhead knows it.
type Caller struct {
	Scope
	// Sealed, if set, is asked at each use. While it says yes, the caller has only
	// what was granted to its own terminal, and can ask for nothing.
	Sealed func() bool

	Store *store.Store            // where its questions wait; without one the answer is no
	Wait  time.Duration           // for an answer
	Asked func(approval.Approval) // hears of each question; may be nil
}

// An Access is one caller's way to the vault. It is safe for concurrent use.
type Access struct {
	vault  *Vault
	caller Caller
	lent   atomic.Bool // it has been given a grant that ends with its run
}

// For returns a caller's access, which is closed when the caller has ended. It
// does not read the vault.
func (v *Vault) For(caller Caller) *Access {
	caller.Scope = caller.resolved()
	return &Access{vault: v, caller: caller}
}

// Close ends the grants that [Access.Request] got.
func (a *Access) Close() error {
	if !a.lent.Load() {
		return nil
	}
	return a.vault.RevokeAll(Scope{Project: a.caller.Project, Run: a.caller.Run})
}

// A RefusedError says why a use was refused, in words that an agent may read.
type RefusedError struct{ Name, Why string }

func (e *RefusedError) Error() string { return e.Name + " was refused: " + e.Why }

// Granted returns the secrets that the caller may use now, each with only the
// grant that counts. It needs no key.
func (a *Access) Granted() ([]Secret, error) {
	all, err := a.vault.List()
	granted := []Secret{}
	for _, s := range all {
		if grant, found := a.grantOf(s); found {
			s.Grants = []Grant{grant}
			granted = append(granted, s)
		}
	}
	return granted, err
}

// grantOf returns the narrowest of the grants that apply.
func (a *Access) grantOf(s Secret) (best Grant, found bool) {
	for _, g := range s.Grants {
		applies := !s.Own && g.Project != "" && g.includes(a.caller.Scope) && (g.Terminal != "" || !a.IsSealed())
		if applies && (!found || g.narrowness() > best.narrowness()) {
			best, found = g, true
		}
	}
	return best, found
}

// IsSealed reports whether the caller's terminal is, at this moment.
func (a *Access) IsSealed() bool { return a.caller.Sealed != nil && a.caller.Sealed() }

// A Use is one occasion on which a value is needed.
type Use struct {
	Name string
	// Host and Port are where it is sent, and Places where in the request. With
	// no host it goes into an environment, which only an unbound secret may.
	Host, Port string
	Places     []Place
	// What is the request or the command, such as "GET /user". It is logged, so it holds no secret.
	What string
	// Question, if set, is asked even under a standing grant, and in place of
	// the one that a grant would ask.
	Question string
}

func (u Use) address() string {
	if u.Host == "" {
		return ""
	}
	return address(u.Host, u.Port)
}

// Use returns a value, if the grant and the bindings allow it at this moment and
// a person, where one is asked, agrees. It logs the use or the refusal; what it
// cannot log, it refuses. After the first, a call costs one read of a small file
// and one line of the log.
func (a *Access) Use(ctx context.Context, use Use) (Value, error) {
	grant, err := a.check(use)
	if err == nil && (grant.Ask || use.Question != "") {
		if err = a.ask(ctx, use.question()); err == nil {
			_, err = a.check(use) // it may have been revoked while the question waited
		}
	}
	var value Value
	if err == nil {
		value, err = a.vault.open(use.Name)
	}
	if err != nil {
		return Value{}, a.Refuse(use, err.Error())
	}
	if err := a.note("used", use, use.What); err != nil {
		return Value{}, &RefusedError{use.Name, err.Error()}
	}
	return value, nil
}

// Confirm asks the question of a use whose secret is not the vault's, such as a
// model key. It returns nil for a yes, and logs the answer.
func (a *Access) Confirm(ctx context.Context, use Use) error {
	if err := a.ask(ctx, use.question()); err != nil {
		return a.Refuse(use, err.Error())
	}
	return a.note("used", use, use.What)
}

// Refuse logs a refusal that the caller has decided on, and returns it as a [RefusedError].
func (a *Access) Refuse(use Use, why string) error {
	detail := why
	if use.What != "" {
		detail += ": " + use.What
	}
	return errors.Join(&RefusedError{use.Name, why}, a.note("refused", use, detail))
}

func (a *Access) note(event string, use Use, detail string) error {
	return a.vault.note(audit.Entry{Event: event, Name: use.Name, Project: a.caller.Project, Run: a.caller.Run, Host: use.address(), Detail: detail})
}

// errNotGranted is also the answer for a name that the vault lacks.
var errNotGranted = errors.New("it is not granted here")

// ErrSealed takes its place while the caller is sealed.
var ErrSealed = errors.New("a person has sealed this terminal off from the vault")

func (a *Access) check(use Use) (Grant, error) {
	s, err := a.vault.Find(use.Name)
	if err != nil && !errors.Is(err, ErrNoSecret) {
		return Grant{}, err
	}
	grant, found := a.grantOf(s)
	if !found && a.IsSealed() {
		return Grant{}, ErrSealed
	} else if !found {
		return Grant{}, errNotGranted
	}
	if use.Host == "" {
		if len(s.Bindings) > 0 {
			return Grant{}, errors.New("it is bound to hosts, so a program gets only its stand-in")
		}
		return grant, nil
	}
	binding, found := s.Binding(use.Host, use.Port)
	if !found {
		return Grant{}, fmt.Errorf("it is not bound to %s", use.address())
	}
	for _, place := range use.Places {
		if !binding.Allows(place) {
			return Grant{}, fmt.Errorf("its binding does not allow it in a request's %s", place)
		}
	}
	return grant, nil
}

func (u Use) question() approval.Question {
	switch {
	case u.Question != "":
		return approval.Question{Kind: "call", Text: u.Question, Detail: u.What}
	case u.Host == "":
		return approval.Question{Kind: "secret", Text: fmt.Sprintf("Give the value of %s to a command, which can read it?", u.Name), Detail: u.What}
	}
	return approval.Question{Kind: "secret", Text: fmt.Sprintf("Send %s to %s, once?", u.Name, u.address()), Detail: u.What}
}

// ask returns nil for a yes.
func (a *Access) ask(ctx context.Context, q approval.Question) error {
	if a.caller.Store == nil {
		return errors.New("a person must agree, and there is no place to ask")
	}
	q.Run, q.Wait, q.Asked = a.caller.Run, a.caller.Wait, a.caller.Asked
	decision, err := approval.Ask(ctx, a.caller.Store, q)
	switch {
	case err != nil:
		return err
	case decision.Approved():
		return nil
	case decision.Outcome == trace.Denied:
		return errors.New("a person said no")
	}
	return errors.New("nobody answered in time")
}
