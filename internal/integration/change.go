package integration

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/vault"
)

// A Change is an integration that a person wants. The caller has made sure of the person.
type Change struct {
	Integration // without Project, Added and Secrets
	// Values are its secrets. One that is replaced keeps those that it is not given.
	Values map[Role]vault.Value
	// Replace lets it take the place of the one of its name.
	Replace bool
}

// Plan returns what a change would make, so that a mistake is found before anybody types a secret.
func (r *Registry) Plan(c Change) (Integration, error) {
	all, err := r.read()
	if err != nil {
		return Integration{}, err
	}
	planned, _, err := r.plan(c, all)
	return planned, err
}

// plan also returns the integrations that stay as they are.
func (r *Registry) plan(c Change, all []Integration) (planned Integration, others []Integration, err error) {
	planned = c.withDefaults()
	planned.Project, planned.Added, planned.Secrets = resolved(r.root), time.Now().UTC(), map[Role]string{}
	others = slices.Clone(all)
	if at := r.index(all, planned.Name); at >= 0 && c.Replace {
		if all[at].Kind != planned.Kind {
			return planned, nil, fmt.Errorf("%s is of the kind %s: remove it first, or choose another name", planned.Name, all[at].Kind)
		}
		if slices.Equal(planned.Events, all[at].Events) && planned.PullRequests == all[at].PullRequests {
			planned.Added = all[at].Added // else it would be sent a past that it had not asked for
		}
		for _, role := range planned.Needs() {
			planned.Secrets[role] = all[at].Secrets[role]
		}
		others = slices.Delete(others, at, at+1)
	}
	return planned, others, planned.check(others)
}

func (r *Registry) index(all []Integration, name string) int {
	root := resolved(r.root)
	return slices.IndexFunc(all, func(i Integration) bool { return i.Project == root && i.Name == name })
}

// Add makes a change. If that makes the vault, keys has the recovery code,
// which the caller must show, also with an error.
func (r *Registry) Add(c Change) (added Integration, keys vault.Keys, err error) {
	err = r.change(func(all []Integration) (others []Integration, err error) {
		if added, others, err = r.plan(c, all); err != nil {
			return nil, err
		}
		entries, err := r.entries(added, c.Values)
		if err == nil && len(entries) > 0 {
			keys, err = r.vault.Set(entries...) // first, so that a crash leaves a spare secret and no broken integration
		}
		return append(others, added), err
	})
	return added, keys, err
}

// entries checks the values, and gives each its name in the integration's Secrets.
func (r *Registry) entries(i Integration, values map[Role]vault.Value) (entries []vault.Entry, err error) {
	for _, role := range []Role{Address, Key} {
		value, given := values[role]
		switch {
		case given && !slices.Contains(i.Needs(), role):
			return nil, fmt.Errorf("it has no use for a %s: a URL goes with events to send, and the other secret with senders to allow", i.Kind.Calls(role))
		case given:
			if value, err = trimmed(i.Kind, role, value); err != nil {
				return nil, err
			}
			i.Secrets[role] = i.secretName(role)
			entries = append(entries, vault.Entry{Name: i.Secrets[role], Value: value, Own: true})
		case slices.Contains(r.Lacks(i), role):
			return nil, fmt.Errorf("%s needs its %s", i.Name, i.Kind.Calls(role))
		}
	}
	return entries, nil
}

// secretName differs from project to project, since all share one vault.
func (i Integration) secretName(role Role) string {
	project := sha256.Sum256([]byte(i.Project))
	return strings.ToUpper(fmt.Sprintf("%s_%s_%x", strings.ReplaceAll(i.Name, "-", "_"), role, project[:4]))
}

// Remove deletes an integration, with its secrets.
func (r *Registry) Remove(name string) (removed Integration, err error) {
	err = r.change(func(all []Integration) ([]Integration, error) {
		at := r.index(all, name)
		if at < 0 {
			return nil, fmt.Errorf("%q: %w", name, ErrNotFound)
		}
		removed = all[at]
		return slices.Delete(all, at, at+1), nil
	})
	return removed, err
}

// change replaces the file whole, under a lock, and then deletes the secrets
// that it made and no longer names.
func (r *Registry) change(edit func(all []Integration) ([]Integration, error)) error {
	if r.dir == "" {
		return errors.New("there is no folder for your settings: set HOME or XDG_CONFIG_HOME")
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	lock, err := filelock.Acquire(r.Path() + ".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	before, err := r.read()
	if err != nil {
		return err
	}
	after, err := edit(slices.Clone(before))
	if err != nil {
		return err
	}
	err = smallfile.Replace(r.Path(), 0o600, func(to io.Writer) error {
		if _, err := io.WriteString(to, "# `playhead integration` rewrites this file, and keeps no comments.\n\n"); err != nil {
			return err
		}
		return toml.NewEncoder(to).Encode(file{after})
	})
	if err != nil {
		return err
	}
	return r.removeUnused(before, after)
}

func (r *Registry) removeUnused(before, after []Integration) error {
	var used []string
	for _, i := range after {
		used = slices.AppendSeq(used, maps.Values(i.Secrets))
	}
	for _, i := range before {
		for role, name := range i.Secrets {
			if name != i.secretName(role) || slices.Contains(used, name) {
				continue
			}
			if err := r.vault.Remove(name); err != nil && !errors.Is(err, vault.ErrNoSecret) {
				return err
			}
		}
	}
	return nil
}
