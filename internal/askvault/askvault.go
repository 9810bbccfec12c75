// Package askvault is how a program in a run learns which secrets it has, and
// asks a person for another.
//
// The run's sidecar serves [Handler]. [List] and [Ask] call it, and work in a
// sandbox, where the vault itself is hidden. Nothing here carries a value.
package askvault

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/playhead/playhead/internal/active"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/vault"
)

// Service is the name under which the sidecar serves [Handler].
const Service = "secrets"

const messageLimit = 1 << 20

// A Held is a secret that a run may use.
type Held struct {
	Name    string   `json:"name"`
	Hosts   []string `json:"hosts"`
	StandIn string   `json:"stand_in,omitempty"` // empty for a secret with no host
	Ask     bool     `json:"ask"`                // a person decides at each use
}

// String tells an agent how to use it.
func (h Held) String() string {
	how := fmt.Sprintf("%s has no host, so it has no stand-in: `playhead vault run %[1]s -- COMMAND` gives it to one command.", h.Name)
	if len(h.Hosts) > 0 {
		how = fmt.Sprintf("%s is granted. Send %s in its place, over https to %s.", h.Name, h.StandIn, strings.Join(h.Hosts, ", "))
	}
	if h.Ask {
		how += " Each use waits for a person."
	}
	return how
}

type request struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Handler serves one run. standIn returns that run's stand-in for a secret that has hosts.
func Handler(access *vault.Access, standIn func(vault.Secret) string) http.Handler {
	held := func(s vault.Secret) Held {
		h := Held{Name: s.Name, Hosts: []string{}, Ask: s.Grants[0].Ask}
		for _, binding := range s.Bindings {
			h.Hosts = append(h.Hosts, binding.Address())
		}
		if len(h.Hosts) > 0 {
			h.StandIn = standIn(s)
		}
		return h
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /granted", func(w http.ResponseWriter, _ *http.Request) {
		secrets, err := access.Granted()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		all := []Held{}
		for _, s := range secrets {
			all = append(all, held(s))
		}
		answer(w, all)
	})
	mux.HandleFunc("POST /ask", func(w http.ResponseWriter, r *http.Request) {
		var asked request
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, messageLimit)) // to its end, or a caller that leaves goes unseen
		if err != nil || json.Unmarshal(body, &asked) != nil {
			http.Error(w, `send {"name": "NAME", "reason": "why"}`, http.StatusBadRequest)
			return
		}
		s, err := access.Request(r.Context(), asked.Name, asked.Reason)
		if err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		answer(w, held(s))
	})
	return mux
}

func answer(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // fails only when the caller has left
}

// List returns what the run at a PLAYHEAD_URL may use now.
func List(ctx context.Context, sidecarURL string) (all []Held, err error) {
	err = call(ctx, http.MethodGet, sidecarURL, "/granted", nil, &all)
	return all, err
}

// Ask has a person decide whether the run at a PLAYHEAD_URL may use a secret,
// and waits for the answer. A no is an error, in words for the agent.
func Ask(ctx context.Context, sidecarURL, name, reason string) (held Held, err error) {
	body, err := json.Marshal(request{name, reason})
	if err == nil {
		err = call(ctx, http.MethodPost, sidecarURL, "/ask", body, &held)
	}
	return held, err
}

func call(ctx context.Context, method, sidecarURL, path string, body []byte, result any) error {
	r, err := http.NewRequestWithContext(ctx, method, sidecar.ServiceURL(sidecarURL, Service)+path, bytes.NewReader(body))
	if err != nil {
		return errors.New("PLAYHEAD_URL is no URL")
	}
	client := active.NewClient()
	defer client.CloseIdleConnections()
	response, err := client.Do(r)
	if err != nil {
		return fmt.Errorf("the run's sidecar does not answer: %w", errors.Unwrap(err)) // the wrapper quotes the token
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, messageLimit))
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusNotFound:
		return errors.New("this run has no vault, as a replay has none")
	case response.StatusCode != http.StatusOK:
		return errors.New(strings.TrimSpace(string(text)))
	}
	return json.Unmarshal(text, result)
}
