//go:build linux

package integration

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/vault"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

const (
	address = "https://hooks.example/services/T1/B2/hunter2"
	key     = "hunter2-hunter2-hunter2"
)

func newRegistry(t *testing.T) *Registry {
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "") // so that the vault's key stays out of the developer's keyring
	t.Setenv("XDG_RUNTIME_DIR", "")
	return In(t.TempDir(), t.TempDir())
}

func add(r *Registry, i Integration, replace bool, lines ...string) error {
	values, err := ReadValues(strings.NewReader(strings.Join(lines, "\r\n")))
	if err == nil {
		_, _, err = r.Add(Change{i, values, replace})
	}
	return err
}

func TestWhatCannotWorkIsRefusedAndNothingIsKept(t *testing.T) {
	r := newRegistry(t)
	slack := Integration{Kind: Slack, Allow: []string{"U024BE7LH"}}
	for want, c := range map[string]struct {
		Integration
		lines string
	}{
		"none of webhook":        {New("teams"), address},
		"a name is":              {Integration{Kind: Slack, Name: "../x", Events: Events()}, address},
		`"runs" is none`:         {Integration{Kind: Slack, Events: []Event{"runs"}}, address},
		"would do nothing":       {Integration{Kind: Slack}, ""},
		"no Slack member id":     {Integration{Kind: Slack, Allow: []string{"roadrunner"}}, key},
		"no Discord user id":     {Integration{Kind: Discord, Allow: []string{"*"}}, key},
		"not 64 hex digits":      {Integration{Kind: Discord, Allow: []string{"17"}}, key},
		"needs a repository":     {Integration{Kind: GitHub, PullRequests: true, Repository: "--help"}, ""},
		"no name of a branch":    {Integration{Kind: GitHub, PullRequests: true, Repository: "a/b", Base: "--web"}, ""},
		"needs its signing":      {New(Webhook), address},
		"in the clear":           {New(Slack), "http://hooks.example/hunter2"},
		"is no address":          {New(Slack), "ftp://hooks.example/hunter2"},
		"can be guessed":         {slack, "hunter2"},
		"no use for a webhook U": {slack, key + "\n" + address},
		"too many lines":         {New(Slack), address + "\n" + address},
	} {
		if err := add(r, c.Integration, false, c.lines); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q and no secret, got %v", want, err)
		}
	}
	all, _ := r.List()
	if secrets, _ := r.vault.List(); len(all)+len(secrets) > 0 {
		t.Errorf("%v and %v were kept", all, secrets)
	}
}

func TestAnIntegrationIsOneProjectsAndItsSecretsGoWithIt(t *testing.T) {
	r := newRegistry(t)
	other := In(r.dir, t.TempDir())
	both := Integration{Kind: Slack, Events: Events(), Allow: []string{"U024BE7LH"}}
	if err := errors.Join(add(r, both, false, " "+key+" ", address), add(other, New(Slack), false, address+"-other")); err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(r.root, link); err != nil {
		t.Fatal(err)
	}
	first, ok, err := In(r.dir, link).Receiver(Slack)
	if value, _ := r.Secret(first, Key); !ok || value.Reveal() != key {
		t.Fatalf("through a link: %v, %v", first, err)
	}
	if _, ok, _ := other.Receiver(Slack); ok || !first.Allows("U024BE7LH") || first.Allows("") || first.Allows("U024BE7L") {
		t.Errorf("the wrong senders are allowed by %v", first)
	}
	if both.Name = "second"; add(r, both, false, key, address) == nil || add(r, New(Slack), false, address) == nil {
		t.Error("a second receiver, or a second of one name, was taken")
	}

	if err := add(r, New(Slack), true); err != nil { // which takes no commands, and keeps its URL
		t.Fatal(err)
	}
	now, _ := r.Find("slack")
	if value, _ := r.Secret(now, Address); value.Reveal() != address || !now.Added.Equal(first.Added) {
		t.Errorf("after the change it is %v", now)
	}
	if _, err := r.Secret(first, Key); !errors.Is(err, ErrNoSecret) {
		t.Errorf("the key that is no longer used: %v", err)
	}
	if _, err := r.Remove("slack"); err != nil {
		t.Fatal(err)
	}
	theirs, _ := other.Find("slack")
	secrets, _ := r.vault.List()
	if value, _ := other.Secret(theirs, Address); len(secrets) != 1 || value.Reveal() != address+"-other" {
		t.Errorf("the vault is left with %v", secrets)
	}
}

func TestTheFileCannotSendAnAgentsSecretAndItsMistakesHaveALine(t *testing.T) {
	r := newRegistry(t)
	value, _ := vault.NewValue(address)
	if _, err := r.vault.Set(vault.Entry{Name: "THEIRS", Value: value}); err != nil {
		t.Fatal(err)
	}
	good := "\n[[integration]]\nkind = 'slack'\nevents = ['run']\nadded = 2026-01-02T03:04:05Z\nproject = '" + r.root + "'\nsecrets.url = 'THEIRS'\n"
	for text, want := range map[string]string{
		good:                  "is kept for agents",
		good + "colour = 1\n": `integrations.toml:8: unknown key`,
		good + good:           "integrations.toml:9: slack: this project has an integration of that name already",
	} {
		if err := os.WriteFile(r.Path(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		i, err := r.Find("slack")
		if err == nil {
			_, err = r.Secret(i, Address)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
