package vault

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/termtext"
)

const longestReason = 300 // columns

// Request asks a person to grant a secret to the caller's run, and waits for the
// answer. A secret that is granted already needs no question. For one that is
// missing, the person is asked to add it, so a refusal does not tell an agent
// what the vault holds.
func (a *Access) Request(ctx context.Context, name, reason string) (Secret, error) {
	if err := CheckName(name); err != nil {
		return Secret{}, err
	}
	if a.caller.Run == "" {
		return Secret{}, errors.New("only a run can ask for a secret")
	}
	s, err := a.vault.Find(name)
	if err != nil && !errors.Is(err, ErrNoSecret) {
		return Secret{}, err
	}
	grant, granted := a.grantOf(s)
	if !granted {
		use := Use{Name: name}
		if a.IsSealed() {
			return Secret{}, a.Refuse(use, ErrSealed.Error())
		}
		reason = termtext.Flatten(reason, longestReason)
		if err := a.note("asked", use, reason); err != nil {
			return Secret{}, err
		}
		if s, grant, err = a.obtain(ctx, name, s, reason); err != nil {
			return Secret{}, a.Refuse(use, err.Error())
		}
	}
	s.Grants = []Grant{grant}
	return s, nil
}

// obtain asks about a secret as it is shown, which is the zero one if it is missing.
func (a *Access) obtain(ctx context.Context, name string, shown Secret, reason string) (Secret, Grant, error) {
	if shown.Own {
		return Secret{}, Grant{}, errors.New("it is playhead's own, and is never granted to an agent")
	}
	if err := a.ask(ctx, requestQuestion(name, shown, reason)); err != nil {
		return Secret{}, Grant{}, err
	}
	s, err := a.vault.Find(name)
	if err != nil {
		return Secret{}, Grant{}, errors.New("a person agreed, but it has not been added to the vault")
	}
	if grant, granted := a.grantOf(s); granted { // the person has set terms of their own meanwhile
		return s, grant, nil
	}
	sameHosts := slices.EqualFunc(s.Bindings, shown.Bindings, func(a, b Binding) bool { return a.String() == b.String() })
	if shown.Name != "" && !sameHosts || shown.Name == "" && len(s.Bindings) == 0 {
		return Secret{}, Grant{}, errors.New("it is no longer as the question described it: ask again")
	}
	grant := Grant{Scope: Scope{Project: a.caller.Project, Run: a.caller.Run}}
	a.lent.Store(true)
	return s, grant, a.vault.Grant(name, grant)
}

// requestQuestion keeps the agent's words out of the line that a person decides on.
func requestQuestion(name string, s Secret, reason string) approval.Question {
	q := approval.Question{Kind: "secret", Detail: "The agent gave no reason."}
	if reason != "" {
		q.Detail = "The agent says: " + reason
	}
	switch {
	case s.Name == "":
		q.Text = fmt.Sprintf("Let this run use %s? The vault lacks it: add it before you approve, with `playhead vault set %[1]s --host HOST`.", name)
	case len(s.Bindings) == 0:
		q.Text = fmt.Sprintf("Let this run use %s until it ends? It has no host, so the agent's commands can read its value.", name)
	default:
		q.Text = fmt.Sprintf("Let this run use %s at %s until it ends?", name, s.Hosts())
	}
	return q
}
