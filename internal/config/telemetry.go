package config

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Telemetry says where runs are sent, and what of them. A project's file can
// only make that less.
type Telemetry struct {
	UsageCounts   *bool      `toml:"usage_counts"`
	StrictPrivacy bool       `toml:"strict_privacy"`
	Salt          Credential `toml:"salt"` // keys the hashes of StrictPrivacy
	OTLP          OTLP       `toml:"otlp"`
	OpenSearch    OpenSearch `toml:"opensearch"`
}

// A Server is what all destinations have.
type Server struct {
	URL     string                `toml:"url"`
	Headers map[string]Credential `toml:"headers"`
	CAFile  string                `toml:"ca_file"`
	Content []Content             `toml:"content"`
}

// OTLP is a receiver of OpenTelemetry's protocol over HTTP.
type OTLP struct {
	Server
	Protocol          string `toml:"protocol"`
	IgnoreEnvironment bool   `toml:"ignore_environment"`
}

// OpenSearch is a cluster, and an index in it.
type OpenSearch struct {
	Server
	Index    string     `toml:"index"`
	User     string     `toml:"user"`
	Password Credential `toml:"password"`
}

// A Credential is a value itself, or "vault:NAME".
type Credential string

// InVault returns the name of the secret that holds the value, if one does.
func (c Credential) InVault() (name string, ok bool) { return strings.CutPrefix(string(c), "vault:") }

// Content is a kind of text that is sent only where it is switched on.
type Content string

// The kinds of content.
const (
	Prompts     Content = "prompts"
	Transcripts Content = "transcripts"
	Logs        Content = "logs"
)

// CheckServerURL returns what is wrong with a destination's address. It does not
// quote it, as it may hold a credential.
func CheckServerURL(text string) error {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return errors.New("it is no address: write it as https://host:port")
	}
	return nil
}

// add merges a table in, or returns the key that is at fault.
func (t *Telemetry) add(table Telemetry, isProject bool) (key string, err error) {
	if !isProject {
		*t = table
		return table.check()
	}
	for key, value := range map[string]any{"otlp": table.OTLP, "opensearch": table.OpenSearch, "salt": table.Salt} {
		if !reflect.ValueOf(value).IsZero() {
			return key, fmt.Errorf("a project cannot say where runs go: move this to %s", UserFile())
		}
	}
	if table.UsageCounts != nil && !*table.UsageCounts {
		t.UsageCounts = table.UsageCounts
	}
	t.StrictPrivacy = t.StrictPrivacy || table.StrictPrivacy
	return "", nil
}

func (t Telemetry) check() (key string, err error) {
	if key, err := t.OTLP.check(); err != nil {
		return "otlp." + key, err
	}
	if key, err := t.OpenSearch.check(); err != nil {
		return "opensearch." + key, err
	}
	switch index := t.OpenSearch.Index; {
	case !slices.Contains([]string{"", "http/protobuf", "http/json"}, t.OTLP.Protocol):
		return "otlp.protocol", fmt.Errorf("%q is not spoken: give http/protobuf or http/json", t.OTLP.Protocol)
	case t.OpenSearch.URL == "" && !reflect.ValueOf(t.OpenSearch).IsZero():
		return "opensearch", errors.New("it needs a url")
	case t.OpenSearch.Password != "" && t.OpenSearch.User == "":
		return "opensearch.password", errors.New("it needs a user")
	case strings.Trim(index, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" || strings.TrimLeft(index, "-_") != index:
		return "opensearch.index", fmt.Errorf("%q is no name: use small letters and digits, with - or _ between them", index)
	}
	return "", nil
}

func (s Server) check() (key string, err error) {
	if err := CheckServerURL(s.URL); s.URL != "" && err != nil {
		return "url", err
	}
	if s.CAFile != "" && !filepath.IsAbs(s.CAFile) {
		return "ca_file", errors.New("give its whole path")
	}
	for name, value := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(string(value)) {
			return "headers", fmt.Errorf("%q, or its value, cannot be in a header", name)
		}
	}
	for _, content := range s.Content {
		if content != Prompts && content != Transcripts && content != Logs {
			return "content", fmt.Errorf("%q is none of prompts, transcripts and logs", content)
		}
	}
	return "", nil
}
