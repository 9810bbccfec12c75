package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/playhead/playhead/internal/audit"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/vault"
	"github.com/playhead/playhead/ui"
)

const (
	vaultLogRows  = 200
	maxVaultBytes = 512 << 10 // the longest value, with every byte escaped
)

// vaultRoutes call the vault directly. An action is an argument list, where no value may be.
func (s *Server) vaultRoutes(r router) {
	r.page("/vault", s.vaultPage)
	r.api.Handle("GET /api/vault", handler(listSecrets))
	r.api.Handle("POST /api/vault/{change}", handler(s.changeVault))
}

func userVault() *vault.Vault { return vault.In(config.UserDir()) }

func listSecrets(w http.ResponseWriter, _ *http.Request) error {
	secrets, err := userVault().List()
	if err != nil {
		return err
	}
	return writeJSON(w, secrets)
}

func (s *Server) vaultPage(w http.ResponseWriter, r *http.Request) (err error) {
	v := userVault()
	page := ui.Vault{Project: project.Root(s.dir), Name: r.URL.Query().Get("name"), Runs: map[string]bool{}}
	if page.Secrets, err = v.List(); err != nil {
		return err
	}
	if page.Keys, err = v.Keys(); err != nil {
		return err
	}
	if page.Log, err = v.Log(vaultLogRows, func(e audit.Entry) bool { return page.Name == "" || e.Name == page.Name }); err != nil {
		return err
	}
	page.LogIsCut = len(page.Log) == vaultLogRows
	for _, e := range page.Log {
		if _, asked := page.Runs[e.Run]; !asked && e.Run != "" {
			_, err := s.store.Find(e.Run)
			page.Runs[e.Run] = err == nil
		}
	}
	threads, err := board.AsWorker(s.store).Threads()
	if err != nil {
		return err
	}
	for _, thread := range threads {
		page.Audiences = append(page.Audiences, ui.Audience{Kind: "thread", ID: thread.ID, Title: thread.Title})
	}
	for _, info := range s.terminals.List() {
		if info.ExitCode == nil {
			page.Audiences = append(page.Audiences, ui.Audience{Kind: "terminal", ID: info.ID, Title: info.Title})
		}
	}
	return writeHTML(w, r, ui.VaultPage(page))
}

// A vaultChange has the fields of all the page's forms.
type vaultChange struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Own   bool   `json:"own"`

	Hosts      []string `json:"hosts"`
	Registries []string `json:"npm"`
	Places     []string `json:"in"`

	vault.Grant
	Confirm string `json:"confirm"`
}

func readSecretForm(w http.ResponseWriter, r *http.Request, into any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxVaultBytes))
	decoder.DisallowUnknownFields()
	if decoder.Decode(into) != nil { // its error may quote the value
		return fmt.Errorf("%w: the fields are unknown, malformed or too long", errBadRequest)
	}
	return nil
}

func (s *Server) changeVault(w http.ResponseWriter, r *http.Request) error {
	var c vaultChange
	if err := readSecretForm(w, r, &c); err != nil {
		return err
	}
	keys, err := c.apply(userVault(), r.PathValue("change"), project.Root(s.dir))
	switch {
	case errors.Is(err, errNoSuchChange), errors.Is(err, vault.ErrNoSecret):
		writeError(w, http.StatusNotFound, err.Error())
	case errors.Is(err, errUnconfirmedRemoval):
		writeError(w, http.StatusConflict, err.Error())
	case err != nil:
		writeError(w, http.StatusBadRequest, err.Error())
	default:
		s.changes.announce()
		return writeJSON(w, keys)
	}
	return nil
}

var (
	errNoSuchChange       = errors.New("the vault's changes are add, replace, bind, grant, revoke and delete")
	errUnconfirmedRemoval = errors.New(`a value cannot be brought back, so this needs "confirm": "yes"`)
)

func (c vaultChange) apply(v *vault.Vault, change, root string) (keys vault.Keys, err error) {
	bindings, err := vault.ParseBindings(c.Hosts, c.Registries, c.Places)
	if err != nil {
		return keys, err
	}
	switch change {
	case "add", "replace":
		entry := vault.Entry{Name: c.Name, Bindings: bindings, Own: c.Own, New: change == "add"}
		if entry.Value, err = vault.ReadValue(strings.NewReader(c.Value)); err != nil {
			return keys, err
		}
		return v.Set(entry)
	case "bind":
		return keys, v.Bind(c.Name, bindings)
	case "grant":
		if c.Project != "" && c.Project != root {
			return keys, errors.New("a dashboard grants only to its own project")
		}
		c.Project = root
		return keys, v.Grant(c.Name, c.Grant)
	case "revoke":
		c.Project = cmp.Or(c.Project, root)
		return keys, v.RevokeOne(c.Name, c.Scope)
	case "delete":
		if c.Confirm != "yes" {
			return keys, errUnconfirmedRemoval
		}
		return keys, v.Remove(c.Name)
	}
	return keys, errNoSuchChange
}
