package ui

import (
	"net/url"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/audit"
	"github.com/playhead/playhead/internal/vault"
)

// Vault is what [VaultPage] shows. It has no value.
type Vault struct {
	Project   string // the dashboard's
	Secrets   []vault.Secret
	Keys      vault.Keys
	Audiences []Audience

	Log      []audit.Entry
	LogIsCut bool
	Name     string          // the one secret that the log is of, if any
	Runs     map[string]bool // those in the log that have a page here
}

// An Audience is a thread or a terminal that a grant can be narrowed to.
type Audience struct{ Kind, ID, Title string }

// grantPlace says where a grant holds.
func (v Vault) grantPlace(s vault.Secret, g vault.Grant) string {
	if !slices.Contains(s.GrantsIn(v.Project), g) {
		return oneLine(g.Project)
	}
	for _, a := range v.Audiences {
		if a.ID == g.Thread || a.ID == g.Terminal {
			return "Only " + oneLine(a.Title)
		}
	}
	return "This project"
}

func vaultLogLink(name string) string { return "/vault?name=" + url.QueryEscape(name) }

func vaultEventTone(event string) tone {
	switch event {
	case "used":
		return good
	case "refused":
		return bad
	case "asked":
		return warn
	}
	return quiet
}

// typedBindings writes a secret's bindings as its form takes them.
func typedBindings(s vault.Secret) (hosts, registries string) {
	for _, b := range s.Bindings {
		if b.Registry == nil {
			hosts += " " + b.Address()
		} else {
			registries += " " + strings.TrimPrefix(b.Registry.Scope+"="+b.Registry.URL, "=")
		}
	}
	return strings.TrimSpace(hosts), strings.TrimSpace(registries)
}

func allowsPlace(s vault.Secret, place vault.Place) bool {
	if len(s.Bindings) == 0 {
		return place != vault.Body
	}
	return s.Bindings[0].Allows(place)
}
