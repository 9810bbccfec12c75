package otlp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/telemetry/endpoint"
)

const prefix = "OTEL_EXPORTER_OTLP_"

// New returns nil if no receiver is named. A variable counts before a setting.
func New(settings config.OTLP, env environ.Env) (*Exporter, error) {
	if settings.IgnoreEnvironment {
		env = nil
	}
	if strings.EqualFold(env["OTEL_SDK_DISABLED"], "true") {
		return nil, nil
	}
	e := &Exporter{FromEnvironment: env.First(prefix+"ENDPOINT", prefix+"TRACES_ENDPOINT", prefix+"LOGS_ENDPOINT") != ""}
	if e.FromEnvironment && settings.URL != "" {
		settings = config.OTLP{} // its credentials are for another receiver
	}
	var err error
	if e.traces, err = newSignal("TRACES", settings, env); err != nil {
		return nil, err
	}
	if e.logs, err = newSignal("LOGS", settings, env); err != nil || e.traces == nil && e.logs == nil {
		return nil, err
	}
	return e, nil
}

func newSignal(name string, settings config.OTLP, env environ.Env) (*signal, error) {
	variable := func(suffix string) string {
		if own := prefix + name + "_" + suffix; env[own] != "" {
			return own
		}
		return prefix + suffix
	}
	value := func(suffix string) string { return strings.TrimSpace(env[variable(suffix)]) }
	wrong := func(suffix string, err error) (*signal, error) {
		return nil, fmt.Errorf("%s: %w", variable(suffix), err)
	}

	s := &signal{Endpoint: endpoint.Endpoint{
		URL: cmp.Or(value("ENDPOINT"), settings.URL), Headers: map[string]config.Credential{}, Timeout: 10 * time.Second,
		Gzip:   strings.EqualFold(value("COMPRESSION"), "gzip"),
		CAFile: cmp.Or(value("CERTIFICATE"), settings.CAFile), CertificateFile: value("CLIENT_CERTIFICATE"), KeyFile: value("CLIENT_KEY"),
	}}
	if chosen := strings.ToLower(env["OTEL_"+name+"_EXPORTER"]); s.URL == "" || chosen != "" && !strings.Contains(chosen, "otlp") {
		return nil, nil
	}
	if err := config.CheckServerURL(s.URL); err != nil {
		return wrong("ENDPOINT", err)
	}
	if variable("ENDPOINT") == prefix+"ENDPOINT" { // a signal's own is used as it is
		s.URL = endpoint.Below(s.URL, "v1/"+strings.ToLower(name))
	}
	switch protocol := strings.ToLower(cmp.Or(value("PROTOCOL"), settings.Protocol)); protocol {
	case "", "http/protobuf":
	case "http/json":
		s.asJSON = true
	default:
		return wrong("PROTOCOL", fmt.Errorf("playhead speaks http/protobuf and http/json, usually on port 4318, and not %s", protocol))
	}
	if text := value("TIMEOUT"); text != "" {
		milliseconds, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return wrong("TIMEOUT", fmt.Errorf("%q is no number of milliseconds", text))
		}
		s.Timeout = cmp.Or(time.Duration(milliseconds)*time.Millisecond, 10*time.Minute) // without any, one request could hold the line for ever
	}
	if value("ENDPOINT") == "" {
		for header, credential := range settings.Headers {
			s.Headers[http.CanonicalHeaderKey(header)] = credential
		}
	}
	headers, err := Pairs(value("HEADERS"))
	if err != nil {
		return wrong("HEADERS", err)
	}
	for header, text := range headers {
		if _, inVault := config.Credential(text).InVault(); inVault {
			return wrong("HEADERS", errors.New("only the settings can name a secret of the vault"))
		}
		s.Headers[http.CanonicalHeaderKey(header)] = config.Credential(text)
	}
	return s, nil
}

// Pairs reads a list as OpenTelemetry's variables have it. Its errors quote none of it.
func Pairs(list string) (map[string]string, error) {
	pairs := map[string]string{}
	for pair := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, escaped, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if key = strings.TrimSpace(key); !found || key == "" || err != nil {
			return nil, errors.New("write it as name=value,name=value, with %2C for a comma and %25 for a percent sign")
		}
		pairs[key] = value
	}
	return pairs, nil
}
