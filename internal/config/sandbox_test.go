package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// load reads a user's file and a project's, with /home/me as the home.
func load(t *testing.T, user, project string) (config Config, root string, err error) {
	t.Helper()
	root = t.TempDir()
	t.Setenv("HOME", "/home/me")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if err := os.Mkdir(UserDir(), 0o700); err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{filepath.Join(UserDir(), "config.toml"): user, filepath.Join(root, ProjectFile): project} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err = Load(root)
	return config, root, err
}

func TestSandboxKeysTakeTheSpellingsThatPeopleTry(t *testing.T) {
	config, root, err := load(t, "sandbox.read = '~'\nsandbox.ports = 3000", `[sandbox]
read = ["~/notes/", "$HOME/a", "/opt/../srv", "docs"]
write = "../out"
unmask = ["./.env", "$HOME/a/*/.env"]
env = ["DATABASE_URL", "$npm_token"]
hosts = ["*", "GitHub.com", "*.npmjs.org", "https://pypi.org/", "nas.lan:443", "::1", "[::1]:80", "http://10.0.0.5:8080"]
ports = [3000, "3001", "http://localhost:3002/"]
services = ["localhost:5432", "127.0.0.1:6379", "[::1]:1", ":2"]`)
	want := Sandbox{
		Read:  []string{"/home/me", "/home/me/notes", "/home/me/a", "/srv", root + "/docs"},
		Write: []string{filepath.Dir(root) + "/out"}, Unmask: []string{".env", "~/a/*/.env"}, Env: []string{"DATABASE_URL", "npm_token"},
		Hosts: []string{"*", "github.com", "*.npmjs.org", "pypi.org", "nas.lan:443", "::1", "[::1]:80", "10.0.0.5:8080"},
		Ports: []int{3000, 3001, 3002}, Services: []int{5432, 6379, 1, 2},
	}
	if err != nil || !reflect.DeepEqual(config.Sandbox, want) {
		t.Errorf("got %+v, %v\nwant %+v", config.Sandbox, err, want)
	}
	if got := config.Project.Sandbox.Read; !reflect.DeepEqual(got, want.Read[1:]) {
		t.Errorf("the project's own part reads %v", got)
	}
}

func TestAnEmptyListOfHostsDiffersFromNone(t *testing.T) {
	for _, files := range [][2]string{{"", "[sandbox]"}, {"", "sandbox.hosts = []"}, {"sandbox.hosts = []", ""}} {
		config, _, err := load(t, files[0], files[1])
		if narrowed := strings.Contains(files[0]+files[1], "hosts"); err != nil || narrowed != (config.Sandbox.Hosts != nil) {
			t.Errorf("%q gives %#v, %v", files, config.Sandbox.Hosts, err)
		}
	}
}

func TestAMistakeNamesItsFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"[sandbox]\nread = []\nports = [0]":                `:3: sandbox.ports: "0" is no port`,
		"[sandbox]\n\nservices = ['db.lan:5432']":          ":3: sandbox.services: \"db.lan:5432\" is no port of this machine",
		"\nsandbox = { ports = [70000] }":                  ":2: sandbox.ports",
		"\nsandbox.read = [1]":                             ":2: sandbox.read: 1 is not text",
		"[sandbox]\nwrite = ['~other/x']":                  ":2: sandbox.write",
		"[sandbox]\nenv = ['KEY=hunter2']":                 `:2: sandbox.env: list the name alone, as "KEY"`,
		"[sandbox]\nread = ['~/n/*']":                      `:2: sandbox.read: "~/n/*" has a wildcard`,
		"[sandbox]\nwrite = ['out?']":                      `:2: sandbox.write: "out?" has a wildcard`,
		"[sandbox]\nunmask = ['[a/.env']":                  `:2: sandbox.unmask: "[a/.env" is no pattern`,
		"[sandbox]\nhosts = ['*.com']":                     ":2: sandbox.hosts",
		"[sandbox]\nhost = []":                             `:2: unknown key "sandbox.host"`,
		"[[http]]\nhost = 'a.b'\n[[http]]\nhost = 'a.b/c'": ":3: http",
		"[[http]]\nhost = 'a.b'\n[sandbox]\nunmask = ['']": ":4: sandbox.unmask",
	} {
		if _, _, err := load(t, "", text); err == nil || !strings.Contains(err.Error(), ProjectFile+want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
