package integration

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/vault"
)

// ErrNotFound means that the project has no integration of that name.
var ErrNotFound = errors.New("this project has no such integration")

// ErrExists means that the project has an integration of that name.
var ErrExists = errors.New("this project has an integration of that name already")

// ErrNoSecret means that a secret which an integration needs is not in the vault.
var ErrNoSecret = vault.ErrNoSecret

// A Registry is one project's integrations. Each call reads them anew, so a
// sender who is taken off a list is refused at once. It is safe for concurrent use.
type Registry struct {
	dir, root string
	vault     *vault.Vault
}

// At returns the user's registry for the project at root. It reads nothing.
func At(root string) *Registry { return In(config.UserDir(), root) }

// In is [At] for the settings in a folder.
func In(userDir, root string) *Registry { return &Registry{userDir, root, vault.In(userDir)} }

// Path returns the file that has the integrations of all the user's projects.
func (r *Registry) Path() string { return filepath.Join(r.dir, "integrations.toml") }

// List returns the project's integrations by name. It needs no key.
func (r *Registry) List() ([]Integration, error) {
	all, err := r.read()
	own := slices.DeleteFunc(all, func(i Integration) bool { return i.Project != resolved(r.root) })
	slices.SortFunc(own, func(a, b Integration) int { return cmp.Compare(a.Name, b.Name) })
	return own, err
}

// Find returns one integration, or [ErrNotFound].
func (r *Registry) Find(name string) (Integration, error) {
	found, ok, err := r.first(func(i Integration) bool { return i.Name == name })
	if err == nil && !ok {
		err = fmt.Errorf("%q: %w", name, ErrNotFound)
	}
	return found, err
}

// Receiver returns the one integration that takes commands from a service, if there is one.
func (r *Registry) Receiver(kind Kind) (_ Integration, ok bool, err error) {
	return r.first(func(i Integration) bool { return i.Kind == kind && i.Receives() })
}

func (r *Registry) first(wanted func(Integration) bool) (_ Integration, ok bool, err error) {
	own, err := r.List()
	if at := slices.IndexFunc(own, wanted); at >= 0 {
		return own[at], true, nil
	}
	return Integration{}, false, err
}

// Secret opens one of an integration's secrets. Its error may be [ErrNoSecret].
func (r *Registry) Secret(i Integration, role Role) (vault.Value, error) {
	value, err := vault.Value{}, ErrNoSecret
	if name := i.Secrets[role]; name != "" {
		value, err = r.vault.Own(name)
	}
	if err != nil {
		return vault.Value{}, fmt.Errorf("the %s of %s: %w", i.Kind.Calls(role), i.Name, err)
	}
	return trimmed(i.Kind, role, value) // `vault set` may have replaced it
}

// trimmed returns a value without the space that pasting adds, if it can be that secret.
func trimmed(kind Kind, role Role, value vault.Value) (vault.Value, error) {
	text := strings.TrimSpace(value.Reveal())
	if err := kind.checkSecret(role, text); err != nil {
		return vault.Value{}, err
	}
	return vault.NewValue(text)
}

// Lacks returns the secrets that an integration needs, and the vault does not have. It needs no key.
func (r *Registry) Lacks(i Integration) []Role {
	return slices.DeleteFunc(i.Needs(), func(role Role) bool {
		secret, err := r.vault.Find(i.Secrets[role])
		return err == nil && secret.Own
	})
}

// Mask returns what redacts a text for a service. Nobody looks such a text over, so
// secrets are masked without a rule. It fails while the settings, which hold the
// other rules, cannot be read. The result is not safe for concurrent use.
func (r *Registry) Mask() (func(string) string, error) {
	settings, err := config.Load(r.root)
	if err != nil {
		return nil, err
	}
	redactor, err := redact.New(append(settings.Redactions, config.Redaction{Pattern: "secrets"}))
	if err != nil {
		return nil, err
	}
	return redactor.Text, nil
}

// file is integrations.toml, as it is written.
type file struct {
	Integrations []Integration `toml:"integration"`
}

// read returns the integrations of all projects.
func (r *Registry) read() ([]Integration, error) {
	info, err := os.Stat(r.Path())
	switch {
	case r.dir == "" || errors.Is(err, fs.ErrNotExist):
		return []Integration{}, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", r.Path()) // reading a pipe would never return
	}
	text, err := os.ReadFile(r.Path())
	if err != nil {
		return nil, err
	}
	text = smallfile.AsUTF8(text)
	f := file{[]Integration{}}
	if err := config.Decode(text, &f, "docs/integrations.md"); err != nil {
		return nil, fmt.Errorf("%s:%w", r.Path(), err)
	}
	for n, i := range f.Integrations {
		i = i.withDefaults()
		i.Project = resolved(i.Project)
		err := i.check(f.Integrations[:n])
		if err == nil && (!filepath.IsAbs(i.Project) || i.Added.IsZero()) {
			err = errors.New("it needs the whole path of its project, and the time when it was added")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", r.Path(), config.LineOf(text, "integration", n), err)
		}
		f.Integrations[n] = i
	}
	return f.Integrations, nil
}

// resolved gives a project one spelling, through whichever link it was reached.
func resolved(root string) string {
	if target, err := filepath.EvalSymlinks(root); err == nil {
		return target
	}
	return root
}
