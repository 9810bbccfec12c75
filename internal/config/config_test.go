package config

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

// loadBoth reads a user's and a project's file.
func loadBoth(t *testing.T, user, project string) (Config, error) {
	t.Helper()
	root := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", root)
	for name, text := range map[string]string{"playhead/config.toml": user, ProjectFile: project} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return Load(root)
}

const sample = `stall_timeout = "90s"

[[http]]
host = "API.Example.com" # café

[[provider]]
host = "http://localhost:11434/"
format = "OpenAI"

[[price]]
model = "mine"
input = 1
output = 2.5
`

func TestTheProjectsSettingsComeBeforeTheUsers(t *testing.T) {
	config, err := loadBoth(t, "stall_timeout = \"1m\"\n[[http]]\nhost = \"https://*.corp.example:8443\"\n[[price]]\nmodel = \"*\"\ninput = 0\noutput = 0", sample)
	if err != nil {
		t.Fatal(err)
	}
	const hosts = "[{http localhost 11434 openai} {https api.example.com 443 } {http api.example.com 80 } {https *.corp.example 8443 }]"
	if fmt.Sprint(config.Hosts) != hosts || config.StallTimeout != 90*time.Second || len(config.Prices) != 2 || config.Prices[0].Output != 2.5 {
		t.Errorf("got %+v", config)
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, _ := loadBoth(t, "", sample)
	inUTF16 := func(order binary.ByteOrder) string {
		text, _ := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+sample)))
		return string(text)
	}
	for _, text := range []string{"\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), inUTF16(binary.LittleEndian), inUTF16(binary.BigEndian)} {
		if got, err := loadBoth(t, "", text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.20q gives %+v, %v", text, got, err)
		}
	}
}

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\ncolour = 1":             `:2: unknown key "colour"`,
		"[[http]]\nhots = \"a.b\"": `:2: unknown key "http.hots"`,
		"\n\n[[http]\n":            ":3: ",
		"[[http]]\nhost = 5":       ":2: a TOML integer does not belong here",
		"[[http]]\nhost = \"a.b\"\n\n[[http]]\nhost = \"a.b/c\"": `:4: http: "a.b/c" is no host`,
		"[[http]]\nhost = \"*.com\"":                             "is no host",
		"[[http]]\nhost = \"ftp://a.b\"":                         "is no host",
		"[[http]]\nhost = \"me:pw@a.b\"":                         "takes no user",
		"[[http]]":                                               "it needs a host",
		"[[provider]]\nhost = \"a.b\"":                           "must be one of anthropic, openai",
		"[[price]]\nmodel = \"m\"\ninput = 1":                    "it needs model",
		"[[price]]\nmodel = \"m\"\ninput = -1\noutput = nan":     "is no price",
		"# why\nstall_timeout = \"long\"":                        ":2: stall_timeout",
	} {
		if _, err := loadBoth(t, "", text); err == nil || !strings.Contains(err.Error(), ProjectFile+":") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
