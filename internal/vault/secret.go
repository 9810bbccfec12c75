package vault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/audit"
)

// A Secret is all that the vault tells about one, which is everything but its value.
type Secret struct {
	Name     string    `json:"name"` // also that of its variable in a run
	Bindings []Binding `json:"bindings"`
	// Own marks one of playhead's, such as an integration's token. It cannot be granted.
	Own     bool      `json:"own"`
	Grants  []Grant   `json:"grants"`
	Updated time.Time `json:"updated"` // when it got its value
}

// Binding returns the binding that covers a destination.
func (s Secret) Binding(host, port string) (Binding, bool) {
	for _, binding := range s.Bindings {
		if binding.Covers(host, port) {
			return binding, true
		}
	}
	return Binding{}, false
}

// Hosts lists the bindings for people.
func (s Secret) Hosts() string {
	var hosts []string
	for _, binding := range s.Bindings {
		hosts = append(hosts, binding.String())
	}
	return strings.Join(hosts, ", ")
}

// CheckName fails unless a secret can have the name. It does not quote one that
// is malformed, which may be a value in the wrong place.
func CheckName(name string) error {
	const longest = 64
	if name == "" || len(name) > longest || consistsOf(name[:1], digits) || !consistsOf(name, lowerCase+strings.ToUpper(lowerCase)+digits+"_") {
		return fmt.Errorf("a secret is named as a variable is, such as GITHUB_TOKEN: up to %d letters, digits and _, with no digit first", longest)
	}
	return nil
}

// isReserved knows the variables that a run stops working without.
func isReserved(name string) bool {
	name = strings.ToUpper(name)
	return slices.Contains([]string{
		"PATH", "HOME", "PWD", "SHELL", "TERM", "TMPDIR", "USER", "LANG", "NODE_OPTIONS", "PYTHONPATH",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS",
	}, name) || strings.HasPrefix(name, "PLAYHEAD_") || strings.HasPrefix(name, "LD_") || strings.HasPrefix(name, "DYLD_")
}

// List returns the secrets by name. It needs no key.
func (v *Vault) List() ([]Secret, error) {
	c, err := v.read()
	secrets := []Secret{}
	for _, s := range c.Secrets {
		secrets = append(secrets, s.Secret)
	}
	return secrets, err
}

// Find returns one secret, or [ErrNoSecret].
func (v *Vault) Find(name string) (Secret, error) {
	c, err := v.read()
	if err != nil {
		return Secret{}, err
	}
	s, err := c.find(name)
	if err != nil {
		return Secret{}, err
	}
	return s.Secret, nil
}

// An Entry is a secret to add, or a new value for one.
type Entry struct {
	Name     string
	Value    Value
	Bindings []Binding // with none, a secret that exists keeps its own
	Own      bool      // a secret that is playhead's own stays so
	New      bool      // it is an error if the name is taken
}

// Check finds what is wrong with an entry before anybody types its value.
func (e Entry) Check() error {
	if err := CheckName(e.Name); err != nil {
		return err
	}
	if !e.Own && isReserved(e.Name) {
		return fmt.Errorf("a run needs the variable %s for itself: choose another name", e.Name)
	}
	if e.Own && len(e.Bindings) > 0 {
		return errOwnHasNoHost(e.Name)
	}
	return checkSwappable(e.Name, e.Bindings)
}

func errOwnHasNoHost(name string) error {
	return fmt.Errorf("%s is playhead's own, so no agent can use it, and it takes no host", name)
}

func checkSwappable(name string, bindings []Binding) error {
	if len(bindings) > 0 && strings.EqualFold(name, "AWS_SECRET_ACCESS_KEY") {
		return errors.New("an AWS key signs requests and never travels in one, so it has no stand-in: keep it without a host, for `playhead vault run`")
	}
	return nil
}

// Set adds secrets or replaces their values, all or none. Grants stay. If that
// makes the vault, the result has the recovery code, which the caller must show:
// it is kept nowhere.
func (v *Vault) Set(entries ...Entry) (Keys, error) {
	for _, e := range entries {
		if err := e.Check(); err != nil {
			return Keys{}, err
		} else if e.Value.Reveal() == "" {
			return Keys{}, fmt.Errorf("%s has no value", e.Name)
		}
	}
	var keys Keys
	var events []audit.Entry
	err := v.change(func(c *contents) (err error) {
		if keys, err = v.ensureKey(c); err != nil {
			return err
		}
		for _, e := range entries {
			event, err := c.set(e)
			if err != nil {
				return err
			}
			events = append(events, event)
		}
		return nil
	})
	if err != nil {
		return Keys{}, err
	}
	for _, event := range events {
		v.noteChange(event)
	}
	return keys, nil
}

func (c *contents) set(e Entry) (audit.Entry, error) {
	event := "replaced"
	s, err := c.find(e.Name)
	if err != nil {
		c.Secrets = append(c.Secrets, sealedSecret{Secret: Secret{Name: e.Name, Bindings: []Binding{}, Grants: []Grant{}}})
		s, event = &c.Secrets[len(c.Secrets)-1], "added"
	}
	switch {
	case e.New && err == nil:
		return audit.Entry{}, fmt.Errorf("the vault has %s already: replace its value, or choose another name", e.Name)
	case s.Own && len(e.Bindings) > 0:
		return audit.Entry{}, errOwnHasNoHost(e.Name)
	case e.Own:
		s.Own, s.Bindings, s.Grants = true, []Binding{}, []Grant{}
	case len(e.Bindings) > 0:
		s.Bindings = e.Bindings
	}
	s.Updated = time.Now().UTC().Truncate(time.Second)
	s.Sealed, err = seal(e.Value.Reveal(), c.Key.Recipient)
	return audit.Entry{Event: event, Name: e.Name, Host: s.Hosts()}, err
}

// Bind replaces a secret's bindings. One that loses its last host loses its
// grants too: they were given for a stand-in, and would now give the value.
func (v *Vault) Bind(name string, bindings []Binding) error {
	err := v.changeSecret(name, func(s *Secret) error {
		if s.Own {
			return errOwnHasNoHost(name)
		}
		if len(bindings) == 0 && len(s.Bindings) > 0 {
			s.Grants = []Grant{}
		}
		s.Bindings = append([]Binding{}, bindings...)
		return checkSwappable(name, bindings)
	})
	if err == nil {
		v.noteChange(audit.Entry{Event: "bound", Name: name, Host: Secret{Bindings: bindings}.Hosts()})
	}
	return err
}

// Remove deletes secrets with their grants, all or none. It needs no key.
func (v *Vault) Remove(names ...string) error {
	err := v.change(func(c *contents) error {
		for _, name := range names {
			if _, err := c.find(name); err != nil {
				return err
			}
		}
		c.Secrets = slices.DeleteFunc(c.Secrets, func(s sealedSecret) bool { return slices.Contains(names, s.Name) })
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		v.noteChange(audit.Entry{Event: "removed", Name: name})
	}
	return nil
}

// Own returns the value of one of playhead's own secrets. It refuses the others,
// so that a setting which names a secret cannot send an agent's key somewhere.
func (v *Vault) Own(name string) (Value, error) {
	s, err := v.Find(name)
	if err != nil {
		return Value{}, err
	}
	if !s.Own {
		return Value{}, fmt.Errorf("%s is kept for agents: give playhead a secret of its own, with `playhead vault set NAME --own`", name)
	}
	return v.open(name)
}
