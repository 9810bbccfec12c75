package standin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/vault"
)

// longestQuote bounds what an agent can put in a question or in the log, in columns.
const longestQuote = 300

// A sighting is one stand-in in a request.
type sighting struct {
	*standIn
	use vault.Use // with only the places in which it is to be swapped
}

// Carry implements sidecar.Keeper.
func (k *Keeper) Carry(request *sidecar.Request, send sidecar.Sender) (*http.Response, error) {
	sent, err := k.swapAll(request)
	switch {
	case err != nil:
		return k.refuse(err), nil
	case sent == request && !k.Reads(request.URL):
		return send(request)
	}
	return sendMasked(clone(sent), send, &k.echoes)
}

func (k *Keeper) refuse(err error) *http.Response {
	k.run.Warn(err.Error())
	return sidecar.Refuse(http.StatusForbidden, err.Error()+". The request was not sent")
}

// swapAll returns a copy of a request with values for its stand-ins, or the request if it needs none.
func (k *Keeper) swapAll(request *sidecar.Request) (*sidecar.Request, error) {
	sightings, err := k.sight(request)
	if err != nil || len(sightings) == 0 {
		return request, err
	}
	if question := k.question(request, sightings); question != "" { // one for the request, however many it has
		sightings[0].use.Question, sightings[0].use.What = question, k.quote(request.Method+" "+request.URL.Redacted())
	}
	sent := clone(request)
	for _, s := range sightings {
		value, err := k.release(request.Context, s)
		if err != nil {
			return nil, err
		}
		k.echoes.Replace(value, s.text)
		for _, place := range s.use.Places {
			if !swap(sent, place, s.text, value) {
				return nil, k.run.Access.Refuse(s.use, "its value has a line break or the like, which no header can hold")
			}
		}
	}
	return sent, nil
}

// sight returns the stand-ins that a request needs swapped. It refuses one that
// is on its way to a wrong host before anybody is asked about another.
func (k *Keeper) sight(request *sidecar.Request) (sightings []sighting, err error) {
	host := sidecar.HostOf(request.URL)
	for _, s := range k.all() {
		places := find(request, s.text)
		if len(places) == 0 {
			continue
		}
		use := vault.Use{Name: s.name, Host: k.quote(host.Pattern), Port: host.Port, What: k.quote(request.Method + " " + request.URL.EscapedPath())}
		allowed, why := k.placesFor(s, request)
		if why != "" {
			return nil, k.run.Access.Refuse(use, why)
		}
		if use.Places = slices.DeleteFunc(places, func(p vault.Place) bool { return !slices.Contains(allowed, p) }); len(use.Places) > 0 {
			use.Host = host.Pattern
			sightings = append(sightings, sighting{s, use})
		}
	}
	return sightings, nil
}

// placesFor returns where in a request a stand-in is swapped, or why the request may not have it at all.
func (k *Keeper) placesFor(s *standIn, request *sidecar.Request) (places []vault.Place, why string) {
	host := sidecar.HostOf(request.URL)
	if s.key != nil {
		if !s.isFor(request.URL) {
			return nil, fmt.Sprintf("it is a model key, and %s is not its upstream: if that is your gateway, declare it under [[provider]] in playhead.toml", k.quote(host.String()))
		}
		return []vault.Place{vault.Header, vault.Query}, ""
	}
	if host.Scheme != "https" {
		return nil, "a secret travels only over TLS, and this is " + k.quote(host.String())
	}
	granted, err := k.granted(s.name)
	if err != nil {
		return nil, err.Error()
	}
	binding, bound := granted.Binding(host.Pattern, host.Port)
	if !bound {
		return nil, "it is not bound to " + k.quote(request.URL.Host)
	}
	return binding.In, ""
}

// granted returns a secret as the vault has it for this run at this moment.
func (k *Keeper) granted(name string) (vault.Secret, error) {
	switch {
	case k.Repeats():
		return vault.Secret{}, errors.New("this run repeats a recording, and has no vault")
	case k.run.Only != nil && !slices.Contains(k.run.Only, name):
		return vault.Secret{}, errors.New("it was not named to `playhead vault run`")
	}
	all, err := k.run.Access.Granted()
	if err != nil {
		return vault.Secret{}, err
	}
	s, err := Pick(all, name)
	if err != nil && k.run.Access.IsSealed() {
		return s, vault.ErrSealed
	}
	return s, err
}

// Pick returns the secret of a name among those that are granted.
func Pick(granted []vault.Secret, name string) (vault.Secret, error) {
	i := slices.IndexFunc(granted, func(s vault.Secret) bool { return s.Name == name })
	switch {
	case i < 0:
		return vault.Secret{}, fmt.Errorf("it is not granted here, which a person does with `playhead vault grant %s`", name)
	case signs(name) && len(granted[i].Bindings) > 0:
		return vault.Secret{}, errors.New("AWS keys sign requests rather than travel in them, so they have no stand-in: keep it with no host, and use `playhead vault run`")
	}
	return granted[i], nil
}

// question returns what a person is asked before a request goes, or "" if it destroys nothing.
func (k *Keeper) question(request *sidecar.Request, sightings []sighting) string {
	does := consequence(request, k.run.Rules)
	if does == "" {
		return ""
	}
	var names []string
	for _, s := range sightings {
		names = append(names, s.name)
	}
	return fmt.Sprintf("Use %s to %s?", strings.Join(names, " and "), k.quote(does))
}

// release is the one way from a stand-in, or from a command's wish, to a value.
func (k *Keeper) release(ctx context.Context, s sighting) (string, error) {
	if s.key == nil {
		value, err := k.run.Access.Use(ctx, s.use)
		if err != nil {
			return "", err
		}
		k.run.Secrets.Replace(value.Reveal(), secret.CredentialMarker)
		return value.Reveal(), nil
	}
	if s.use.Question != "" {
		if err := k.run.Access.Confirm(ctx, s.use); err != nil {
			return "", err
		}
	}
	return s.key.value, nil
}

// quote makes words of the agent's fit for a question, a message or the log.
func (k *Keeper) quote(text string) string {
	return termtext.Flatten(k.run.Secrets.MaskString(text), longestQuote)
}
