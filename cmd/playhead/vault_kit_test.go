package main

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/playhead/playhead/internal/testkit"
)

var recoveryCodePattern = regexp.MustCompile(`AGE-SECRET-KEY-1\w+`)

func vaultFolder(p *testkit.Project) string { return filepath.Join(p.Home, ".config/playhead/vault") }

// pipeToVault runs a vault command that must succeed, and returns all that it said.
func pipeToVault(t *testing.T, p *testkit.Project, stdin string, args ...string) string {
	t.Helper()
	cmd := p.Command(append([]string{"vault"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	said, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("vault %v: %v\n%s", args, err, said)
	}
	return string(said)
}

// openWithAge reads the values as docs/vault.md says they are kept, with none of playhead's code.
func openWithAge(t *testing.T, p *testkit.Project, code string) (key string, values map[string]string) {
	t.Helper()
	var file struct {
		Recovery struct {
			SealedKey []byte `json:"sealed_key"`
		}
		Secrets []struct {
			Name   string
			Sealed []byte
		}
	}
	if err := json.Unmarshal([]byte(p.ReadFile(filepath.Join(vaultFolder(p), "vault.json"))), &file); err != nil {
		t.Fatal(err)
	}
	decrypt := func(sealed []byte, key string) string {
		plain := must(age.Decrypt(bytes.NewReader(sealed), must(age.ParseX25519Identity(key))(t)))(t)
		return string(must(io.ReadAll(plain))(t))
	}
	key, values = decrypt(file.Recovery.SealedKey, code), map[string]string{}
	for _, s := range file.Secrets {
		values[s.Name] = decrypt(s.Sealed, key)
	}
	return key, values
}
