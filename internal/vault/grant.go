package vault

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/audit"
)

// A Scope says whom a grant is for: the runs of a project, or only those of one
// thread or terminal there, or a single run. As the description of a caller it
// has every field that is known, and must come from playhead, never from the agent.
type Scope struct {
	Project  string `json:"project"` // its root
	Thread   string `json:"thread,omitempty"`
	Terminal string `json:"terminal,omitempty"`
	Run      string `json:"run,omitempty"`
}

// A Grant lets a scope use a secret.
type Grant struct {
	Scope
	Ask bool `json:"ask"` // a person decides at each use
}

// resolved spells the project one way, whatever links led to it.
func (s Scope) resolved() Scope {
	if target, err := filepath.EvalSymlinks(s.Project); err == nil && s.Project != "" {
		s.Project = target
	}
	return s
}

// includes reports whether other has every field that s has.
func (s Scope) includes(other Scope) bool {
	within := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return within(s.Project, other.Project) && within(s.Thread, other.Thread) && within(s.Terminal, other.Terminal) && within(s.Run, other.Run)
}

// A narrowness orders the grants that apply to one caller.
type narrowness int

const (
	wholeProject narrowness = iota
	oneThread
	oneTerminal
	oneRun
)

func (s Scope) narrowness() narrowness {
	switch {
	case s.Run != "":
		return oneRun
	case s.Terminal != "":
		return oneTerminal
	case s.Thread != "":
		return oneThread
	}
	return wholeProject
}

// shortThreadID is as much of one as the board shows.
const shortThreadID = 8

// Terms describes a grant without its project, such as "thread 3, asks at each use".
func (g Grant) Terms() string {
	var terms []string
	for _, part := range [][2]string{{"thread", g.Thread[:min(len(g.Thread), shortThreadID)]}, {"terminal", g.Terminal}, {"run", g.Run}} {
		if part[1] != "" {
			terms = append(terms, part[0]+" "+part[1])
		}
	}
	if g.Ask {
		return strings.Join(append(terms, "asks at each use"), ", ")
	}
	return strings.Join(append(terms, "standing"), ", ")
}

func (g Grant) String() string { return fmt.Sprintf("%s (%s)", g.Project, g.Terms()) }

// GrantsIn returns a secret's grants in one project.
func (s Secret) GrantsIn(project string) []Grant {
	scope := Scope{Project: project}.resolved()
	return slices.DeleteFunc(slices.Clone(s.Grants), func(g Grant) bool { return g.Project != scope.Project })
}

// Grant lets a scope use a secret, in place of any grant for just that scope.
// The caller must have made sure that a person wants it.
func (v *Vault) Grant(name string, grant Grant) error {
	if !filepath.IsAbs(grant.Project) {
		return errors.New("a grant needs a project")
	}
	grant.Scope = grant.resolved()
	err := v.changeSecret(name, func(s *Secret) error {
		if s.Own {
			return fmt.Errorf("%s is playhead's own, and is never granted to an agent", name)
		}
		s.Grants = append(slices.DeleteFunc(s.Grants, func(g Grant) bool { return g.Scope == grant.Scope }), grant)
		return nil
	})
	if err == nil {
		v.noteChange(audit.Entry{Event: "granted", Name: name, Project: grant.Project, Run: grant.Run, Detail: grant.String()})
	}
	return err
}

// Revoke removes a secret's grants within a scope, and returns them. A project
// alone takes its narrower grants along, and the zero scope takes all.
func (v *Vault) Revoke(name string, within Scope) ([]Grant, error) {
	return v.revoke(name, within.resolved().includes)
}

// RevokeOne removes the grant for just that scope, and none that is narrower.
func (v *Vault) RevokeOne(name string, scope Scope) error {
	resolved := scope.resolved()
	_, err := v.revoke(name, func(s Scope) bool { return s == scope || s == resolved })
	return err
}

func (v *Vault) revoke(name string, goes func(Scope) bool) ([]Grant, error) {
	revoked := []Grant{}
	err := v.changeSecret(name, func(s *Secret) error {
		s.Grants = slices.DeleteFunc(s.Grants, func(g Grant) bool {
			if goes(g.Scope) {
				revoked = append(revoked, g)
			}
			return goes(g.Scope)
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, g := range revoked {
		v.noteChange(audit.Entry{Event: "revoked", Name: name, Project: g.Project, Run: g.Run, Detail: g.String()})
	}
	return revoked, nil
}

// RevokeAll removes every secret's grants within a scope, as when a thread is
// deleted or a terminal closes. It writes nothing if there are none.
func (v *Vault) RevokeAll(within Scope) error {
	within = within.resolved()
	secrets, err := v.List()
	for _, s := range secrets {
		if slices.ContainsFunc(s.Grants, func(g Grant) bool { return within.includes(g.Scope) }) {
			_, failed := v.Revoke(s.Name, within)
			err = errors.Join(err, failed)
		}
	}
	return err
}
