package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestMistakesUnderTelemetry(t *testing.T) {
	for text, want := range map[string]string{
		"[telemetry.otlp]\nurl = 'me:secret@host:4318'":                   "2: telemetry.otlp.url: it is no address",
		"[telemetry.otlp]\nprotocol = 'grpc'":                             `2: telemetry.otlp.protocol: "grpc" is not spoken`,
		"[telemetry.otlp]\ncontent = ['prompt']":                          `2: telemetry.otlp.content: "prompt" is none of`,
		"[telemetry.otlp]\nheaders = { a = \"secret\\n\" }":               "2: telemetry.otlp.headers",
		"[telemetry.otlp]\nca_file = 'ca.pem'":                            "2: telemetry.otlp.ca_file: give its whole path",
		"[telemetry.otlp]\nendpoint = 'http://h'":                         `2: unknown key "telemetry.otlp.endpoint"`,
		"[telemetry.opensearch]\nindex = 'runs'":                          "1: telemetry.opensearch: it needs a url",
		"[telemetry.opensearch]\nurl = 'http://h'\nindex = 'a/../_all/b'": "3: telemetry.opensearch.index",
		"[telemetry.opensearch]\nurl = 'http://h'\npassword = 'secret'":   "3: telemetry.opensearch.password: it needs a user",
	} {
		_, err := new(Config).add([]byte(text), "/", false)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}
