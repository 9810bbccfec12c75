package standin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/vault"
)

// listVariable tells any program which stand-ins it has, as "NAME=host,host NAME=host".
// Its name has no word for which agents hide a variable from their tools.
const listVariable = "PLAYHEAD_STAND_INS"

// An Outfit is what a command is given of secrets.
type Outfit []Item

// An Item is one variable of an outfit.
type Item struct {
	Name     string          `json:"name"`
	Text     string          `json:"text"`
	Bindings []vault.Binding `json:"bindings"` // with none, Text is the value itself
}

// Issue makes the stand-in for a secret at the run's start. A secret with no host
// gets one only in a replay, where it takes the value's place.
func (k *Keeper) Issue(s vault.Secret, fromVault bool) Item {
	return Item{s.Name, k.issue(s.Name, s.Bindings, fromVault), s.Bindings}
}

// Describe returns what a run keeps about a secret, for its replays.
func Describe(s vault.Secret) trace.StandIn {
	kept := trace.StandIn{Name: s.Name, Ask: len(s.Grants) > 0 && s.Grants[0].Ask}
	for _, b := range s.Bindings {
		if b.Registry == nil {
			kept.Hosts = append(kept.Hosts, b.Address())
		} else {
			kept.Registries = append(kept.Registries, strings.TrimPrefix(b.Registry.Scope+"="+b.Registry.URL, "="))
		}
	}
	return kept
}

// Recall undoes [Describe]. A recording may come from anyone, so the result is checked as a person's would be.
func Recall(kept trace.StandIn) (vault.Secret, error) {
	bindings, err := vault.ParseBindings(kept.Hosts, kept.Registries, nil)
	if err == nil {
		err = vault.Entry{Name: kept.Name, Bindings: bindings}.Check()
	}
	return vault.Secret{Name: kept.Name, Bindings: bindings}, err
}

// Addresses returns the item's hosts, as people write them.
func (item Item) Addresses() []string {
	all := []string{}
	for _, b := range item.Bindings {
		if !slices.Contains(all, b.Address()) {
			all = append(all, b.Address())
		}
	}
	return all
}

// A Wardrobe says where an outfit is put on.
type Wardrobe struct {
	Env    environ.Env
	Folder string // private, and there for as long as the command
	Npmrc  string // the text of the npm settings that the command would have had
	// Sandboxed keeps the logins of Npmrc out, and lets git be given a credential
	// helper. Elsewhere the person's own helper would save the stand-in.
	Sandboxed bool
	Inside    bool // Npmrc was read inside the run, so all of it may stay
}

// PutOn sets an outfit's variables, and has git and npm use them.
func (o Outfit) PutOn(w Wardrobe) error {
	listed := strings.Fields(w.Env[listVariable])
	for _, item := range o {
		w.Env[item.Name] = item.Text
		entry := item.Name + "=" + strings.Join(item.Addresses(), ",")
		if len(item.Bindings) == 0 || slices.Contains(listed, entry) {
			continue
		}
		listed = append(listed, entry)
		w.Env[listVariable] = strings.Join(listed, " ")
		if w.Sandboxed {
			item.tellGit(w.Env)
		}
	}
	return o.tellNpm(w)
}

// tellGit answers when a bound host asks for a login. GitHub, GitLab and Gitea take a token under any name.
func (item Item) tellGit(env environ.Env) {
	for _, address := range item.Addresses() {
		n, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"])
		env[fmt.Sprint("GIT_CONFIG_KEY_", n)] = "credential.https://" + address + ".helper"
		env[fmt.Sprint("GIT_CONFIG_VALUE_", n)] = "!f() { echo username=x-access-token; echo password=" + item.Text + "; }; f"
		env["GIT_CONFIG_COUNT"] = strconv.Itoa(n + 1)
	}
}

// Brief returns what an agent is told of its secrets, or "" if it has none. It
// holds no stand-in, so it is the same in every run.
func Brief(secrets []vault.Secret) string {
	var bound, unbound []string
	for _, s := range secrets {
		if len(s.Bindings) == 0 {
			unbound = append(unbound, s.Name)
		} else {
			bound = append(bound, fmt.Sprintf("- $%s, for %s\n", s.Name, strings.Join(Item{Bindings: s.Bindings}.Addresses(), ", ")))
		}
	}
	var text string
	if len(bound) > 0 {
		text = "These environment variables hold stand-ins for secrets:\n" + strings.Join(bound, "") +
			"Use each as you would the real secret, over HTTPS to its hosts: the real value is put in on the way. " +
			"A request that takes one to another host is refused. A call that destroys something waits for a person's approval, " +
			"so give it time, and do not work around a refusal. If your shell lacks the variable, run `playhead vault run NAME -- COMMAND`.\n"
	}
	if len(unbound) > 0 {
		text += "A command that needs " + strings.Join(unbound, " or ") + " in its environment gets it from `playhead vault run NAME -- COMMAND`. Never print the value.\n"
	}
	if text != "" {
		text += "To ask a person for another secret, run `playhead vault ask NAME --reason WHY`.\n"
	}
	return text
}
