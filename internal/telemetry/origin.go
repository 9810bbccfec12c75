package telemetry

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/telemetry/otlp"
	"github.com/playhead/playhead/internal/telemetry/span"
)

// An origin is where a run was made, by whom, and as part of what. Its JSON is stored.
type origin struct {
	Repository string `json:"repository,omitempty"`
	Remote     string `json:"remote,omitempty"`
	User       string `json:"user,omitempty"`
	Email      string `json:"email,omitempty"`

	Traceparent string            `json:"traceparent,omitempty"`
	Tracestate  string            `json:"tracestate,omitempty"`
	Resource    map[string]string `json:"resource,omitempty"`
}

// originAt reads git's files as they are now.
func originAt(dir string, env environ.Env) origin {
	repo, found := gitdir.Find(dir)
	settings, _ := repo.Personal(env)
	o := origin{Repository: filepath.Base(project.Root(dir))}
	if found {
		own := repo.Config()
		settings, o.Remote = append(settings, own...), publicRemote(remoteOf(own))
	}
	if o.Remote != "" {
		o.Repository = path.Base(o.Remote) // a folder has another name on each machine
	}
	o.User = cmp.Or(env["GIT_AUTHOR_NAME"], settings.Last("user.name"))
	o.Email = cmp.Or(env["GIT_AUTHOR_EMAIL"], settings.Last("user.email"))
	o.Resource, _ = otlp.Pairs(env["OTEL_RESOURCE_ATTRIBUTES"]) // the standard drops a list that has a mistake
	if name := env["OTEL_SERVICE_NAME"]; name != "" {
		if o.Resource == nil {
			o.Resource = map[string]string{}
		}
		o.Resource["service.name"] = name
	}
	return o
}

func (o origin) context(run string) (own span.Context, parent span.ID) {
	return span.OfRun(run, o.Traceparent, o.Tracestate)
}

// remoteOf returns origin's address, else the first remote's.
func remoteOf(settings gitdir.Config) string {
	first := ""
	for _, setting := range settings {
		if first == "" && strings.HasPrefix(setting.Key, "remote.") && strings.HasSuffix(setting.Key, ".url") {
			first = setting.Value
		}
	}
	return cmp.Or(settings.Last("remote.origin.url"), first)
}

// publicRemote returns a remote without its user, password and query, spelt the
// same for a clone by SSH as for one by HTTPS. It returns "" for a path on this
// machine, and for whatever it cannot take apart.
func publicRemote(remote string) string {
	if !strings.Contains(remote, "://") {
		host, rest, isSSH := strings.Cut(remote, ":")
		if !isSSH || strings.Contains(host, "/") || strings.HasPrefix(rest, ":") { // the last is a helper's command
			return ""
		}
		remote = "ssh://" + host + "/" + strings.TrimPrefix(rest, "/")
	}
	address, err := url.Parse(remote)
	// An @ further on is the end of a password that has a /, ? or # in it.
	if err != nil || address.Host == "" || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return ""
	}
	if !strings.HasPrefix(address.Scheme, "http") {
		address.Scheme, address.Host = "https", strings.TrimSuffix(address.Host, ":"+address.Port())
	}
	return address.Scheme + "://" + strings.ToLower(address.Host) + strings.TrimSuffix(strings.TrimRight(address.Path, "/"), ".git")
}
