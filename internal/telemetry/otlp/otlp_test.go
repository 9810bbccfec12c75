package otlp

import (
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/telemetry/span"
)

// The full suite has the Collector's own code read whole requests.
func TestProtobufOfEachKindOfValue(t *testing.T) {
	m := message{
		{1, "", int64(150)}, {2, "", "a\xff"}, {3, "", []message{{{1, "", true}}, {{1, "", false}}}},
		{4, "", 1.0}, {7, "", time.Unix(0, 258)}, {16, "", int64(-1)},
	}
	const want = "089601" + "120461efbfbd" + "1a0208011a020800" + "21000000000000f03f" + "390201000000000000" + "8001ffffffffffffffffff01"
	if got := hex.EncodeToString(m.protobuf()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPartialSuccessIsReadAndACutAnswerDoesNoHarm(t *testing.T) {
	answer := message{{1, "", message{{1, "", int64(300)}, {2, "", "too old"}}}}.protobuf()
	if rejected, why := partialSuccess(answer, ""); rejected != 300 || why != "too old" {
		t.Errorf("got %d, %q", rejected, why)
	}
	for end := range answer {
		if rejected, _ := partialSuccess(answer[:end], ""); rejected != 0 {
			t.Errorf("%x rejects %d", answer[:end], rejected)
		}
	}
}

func TestVariables(t *testing.T) {
	settings := config.OTLP{Server: config.Server{URL: "http://own", Headers: map[string]config.Credential{"key": "own"}}}
	for variables, want := range map[string]string{
		"":                                      "http://own/v1/traces map[Key:own] http://own/v1/logs map[Key:own]",
		"~HEADERS=KEY=a%3D,b=c+d=":              "http://own/v1/traces map[B:c+d= Key:a=] http://own/v1/logs map[B:c+d= Key:a=]",
		"~ENDPOINT=http://h/p?q=1":              "http://h/p/v1/traces?q=1 map[] http://h/p/v1/logs?q=1 map[]",
		"~TRACES_ENDPOINT=http://h/t":           "http://h/t map[]",
		"~HEADERS=a=1 ~LOGS_HEADERS=b=2":        "http://own/v1/traces map[A:1 Key:own] http://own/v1/logs map[B:2 Key:own]",
		"OTEL_TRACES_EXPORTER=none":             "http://own/v1/logs map[Key:own]",
		"~ENDPOINT=secret:4318":                 "OTEL_EXPORTER_OTLP_ENDPOINT: it is no address: write it as https://host:port",
		"~TRACES_TIMEOUT=5s":                    `OTEL_EXPORTER_OTLP_TRACES_TIMEOUT: "5s" is no number of milliseconds`,
		"~ENDPOINT=http://h ~HEADERS=a=vault:B": "OTEL_EXPORTER_OTLP_HEADERS: only the settings can name a secret of the vault",
	} {
		e, err := New(settings, environ.Parse(strings.Fields(strings.ReplaceAll(variables, "~", prefix))))
		got := fmt.Sprint(err)
		if err == nil {
			got = ""
			for _, s := range []*signal{e.traces, e.logs} {
				if s != nil {
					got += fmt.Sprint(" ", s.URL, " ", s.Headers)
				}
			}
		}
		if got = strings.TrimSpace(got); got != want {
			t.Errorf("%q gave\n%s, want\n%s", variables, got, want)
		}
	}
}

func TestAPrivateCertificateIsTrustedOnlyWhenItIsNamed(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, named := range []string{"", file} {
		e, _ := New(config.OTLP{}, environ.Env{prefix + "ENDPOINT": server.URL, prefix + "CERTIFICATE": named})
		if err := e.SendSpans(t.Context(), span.Trace{}, []span.Span{{}}); (err == nil) != (named != "") {
			t.Errorf("with %q: %v", named, err)
		}
	}
}
