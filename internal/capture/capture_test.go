package capture

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/playhead/playhead/internal/environ"
)

func TestOffLeavesTheEnvironmentAlone(t *testing.T) {
	env := environ.Env{"PLAYHEAD_CAPTURE": "off", "NODE_OPTIONS": "--no-warnings"}
	want := maps.Clone(env)
	if err := Preload(t.TempDir(), env, Settings{}); err != nil || !maps.Equal(env, want) {
		t.Errorf("got %v, %v", env, err)
	}
}

func TestExpressionMatchesOnlyListedOrigins(t *testing.T) {
	listed := regexp.MustCompile(expression([]Host{{"https", "*-api.example.com", "443"}, {"http", "::1", "8080"}}))
	for origin, want := range map[string]bool{
		"https://eu-api.example.com:443":         true,
		"http://[::1]:8080":                      true,
		"http://eu-api.example.com:443":          false,
		"https://eu-api.example.com:4430":        false,
		"https://a.eu-api.example.com:443":       false,
		"https://eu-api-example.com:443":         false,
		"https://eu-api.example.com.invalid:443": false,
	} {
		if listed.MatchString(origin) != want {
			t.Errorf("%s: want %v", origin, want)
		}
	}
}

func TestDirectConnectionsDistrustsItsFile(t *testing.T) {
	text := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	for name, test := range map[string]struct {
		create func(path string) error
		want   []string
	}{
		"only whole addresses count": {
			text("a.invalid:1\n\x1b[2J:1\nno port\n[2001:db8::1]:443\ncut.invalid:44"), []string{"a.invalid:1", "[2001:db8::1]:443"},
		},
		"a long file is cut":      {create: text(strings.Repeat("\n", maxConnectionBytes) + "a.invalid:1\n")},
		"a pipe is not waited on": {create: func(path string) error { return syscall.Mkfifo(path, 0o600) }},
		"a link is not followed": {create: func(path string) error {
			if err := text("a.invalid:1\n")(path + "2"); err != nil {
				return err
			}
			return os.Symlink(path+"2", path)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			if err := test.create(filepath.Join(folder, connectionsFile)); err != nil {
				t.Fatal(err)
			}
			if got := DirectConnections(folder); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
