package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/playhead/playhead/internal/announce"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/ui"
)

// settingsRoutes start no action, for the reason that [Server.vaultRoutes] gives.
func (s *Server) settingsRoutes(r router) {
	r.page("/settings", s.settingsPage)
	r.api.Handle("GET /api/integrations", handler(s.listIntegrations))
	r.api.Handle("POST /api/integrations/{change}", handler(s.changeIntegration))
}

func (s *Server) announcer() *announce.Announcer { return announce.At(s.store, project.Root(s.dir)) }

func (s *Server) listIntegrations(w http.ResponseWriter, _ *http.Request) error {
	statuses, err := s.announcer().Statuses()
	if err != nil {
		return err
	}
	return writeJSON(w, statuses)
}

func (s *Server) settingsPage(w http.ResponseWriter, r *http.Request) error {
	statuses, failure := s.announcer().Statuses()
	_, unreadable := config.Load(project.Root(s.dir)) // nothing is sent without its rules for masking
	return writeHTML(w, r, ui.SettingsPage(ui.Settings{Integrations: statuses, Inbound: s.inbound.State(), Problem: errors.Join(failure, unreadable)}))
}

// An integrationChange has the fields of all the page's forms.
type integrationChange struct {
	integration.Integration
	URL     string `json:"url"`
	Key     string `json:"key"`
	Confirm string `json:"confirm"`
}

var errNoSuchIntegrationChange = errors.New("an integration's changes are add, update, test and delete")

func (s *Server) changeIntegration(w http.ResponseWriter, r *http.Request) error {
	var c integrationChange
	if err := readSecretForm(w, r, &c); err != nil {
		return err
	}
	result, err := c.apply(r.Context(), s.announcer(), r.PathValue("change"))
	switch {
	case errors.Is(err, errNoSuchIntegrationChange), errors.Is(err, integration.ErrNotFound):
		writeError(w, http.StatusNotFound, err.Error())
	case errors.Is(err, errUnconfirmedRemoval):
		writeError(w, http.StatusConflict, err.Error())
	case err != nil:
		writeError(w, http.StatusBadRequest, err.Error())
	default:
		s.changes.announce()
		return writeJSON(w, result)
	}
	return nil
}

func (c integrationChange) apply(ctx context.Context, a *announce.Announcer, change string) (result any, err error) {
	switch change {
	case "add", "update":
		values, err := integration.Values(map[integration.Role]string{integration.Address: c.URL, integration.Key: c.Key})
		if err != nil {
			return nil, err
		}
		_, keys, err := a.Add(integration.Change{Integration: c.Integration, Values: values, Replace: change == "update"})
		if err != nil && keys.RecoveryCode != "" {
			err = fmt.Errorf("%w. The vault has been made all the same, and its recovery code is %s", err, keys.RecoveryCode)
		}
		return keys, err
	case "test":
		return a.Test(ctx, c.Name)
	case "delete":
		if c.Confirm != "yes" {
			return nil, errUnconfirmedRemoval
		}
		dropped, err := a.Remove(c.Name)
		return map[string]int{"dropped": dropped}, err
	}
	return nil, errNoSuchIntegrationChange
}
