package config

import (
	"strings"
	"testing"
)

func TestListen(t *testing.T) {
	for _, c := range []struct {
		text      string
		isProject bool
		want      string
	}{
		{"localhost:9000", true, "127.0.0.1:9000"},
		{"[::1]:9000", true, "[::1]:9000"},
		{"0.0.0.0:9000", false, "0.0.0.0:9000"},
		{"0.0.0.0:9000", true, "1: listen: a project may name only a loopback address"},
		{":9000", false, `1: listen: ":9000" is no IP address with a port`},
		{"127.0.0.1", false, `1: listen: "127.0.0.1" is no IP address with a port`},
	} {
		var config Config
		_, err := config.add([]byte(`listen = "`+c.text+`"`), t.TempDir(), c.isProject)
		got := config.Listen
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
