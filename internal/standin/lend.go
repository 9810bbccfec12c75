package standin

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/vault"
)

// hiddenFor is how long a run's terminal hides a value that one of its commands was given.
const hiddenFor = 5 * time.Minute

// A Wish is a command's, for secrets.
type Wish struct {
	Names   []string `json:"names"`
	Command []string `json:"command"`
}

// use describes the wish for one secret, for the log and for a question.
func (k *Keeper) use(name string, command []string) vault.Use {
	return vault.Use{Name: name, What: k.quote(strings.Join(command, " "))}
}

// lend gives a command of a run that has begun its secrets, all or none.
func (k *Keeper) lend(ctx context.Context, wish Wish, mayHoldValues func() error) (outfit Outfit, err error) {
	var secrets []vault.Secret
	for _, name := range wish.Names {
		if k.Repeats() {
			item, err := k.Again(name)
			if outfit = append(outfit, item); err != nil {
				return nil, err
			}
			continue
		}
		s, err := k.granted(name)
		if err == nil && len(s.Bindings) == 0 {
			err = cmp.Or(RefuseAgent(wish.Command), mayHoldValues())
		}
		if err != nil {
			return nil, k.run.Access.Refuse(k.use(name, wish.Command), err.Error())
		}
		secrets = append(secrets, s)
	}
	for _, s := range secrets {
		item := Item{Name: s.Name, Bindings: s.Bindings}
		if len(s.Bindings) > 0 {
			item.Text = k.IssueLater(s)
		} else if item.Text, err = k.Reveal(ctx, s.Name, wish.Command); err != nil {
			return nil, err
		} else {
			k.Screen.Hide(item.Text, time.Now().Add(hiddenFor))
			k.run.Note(Describe(s))
		}
		outfit = append(outfit, item)
	}
	return outfit, nil
}

// IssueLater returns the stand-in for a secret that is granted, once the run has begun.
func (k *Keeper) IssueLater(s vault.Secret) string {
	if !k.run.Carries {
		k.run.Warn(s.Name + " will work in the next run: the vault was empty when this one began, so its sidecar reads no further host")
		return mint()
	}
	text := k.issue(s.Name, s.Bindings, true)
	k.run.Secrets.Declare(text)
	k.run.Note(Describe(s))
	return text
}

// Repeats reports whether the run is answered from a recording just now, or is
// a stranger's. Its stand-ins then stand for nothing.
func (k *Keeper) Repeats() bool { return k.run.Foreign || k.run.Offline() }

// Again returns the stand-in for a secret of the recording's.
func (k *Keeper) Again(name string) (Item, error) {
	for _, s := range k.all() {
		if s.key == nil && s.name == name {
			return Item{name, s.text, s.bindings}, nil
		}
	}
	return Item{}, &vault.RefusedError{Name: name, Why: "the recording did not have it, and a replay has no vault"}
}

// Reveal returns the value of a secret with no host, for a command's environment.
// From then on it is kept out of the store.
func (k *Keeper) Reveal(ctx context.Context, name string, command []string) (string, error) {
	value, err := k.release(ctx, sighting{&standIn{name: name}, k.use(name, command)})
	if err == nil {
		k.run.Secrets.Declare(value)
	}
	return value, err
}

// RefuseAgent fails if a command is a known agent: by its name, a link, a
// launcher or a shell's -c. It does not see one that a script starts.
func RefuseAgent(command []string) error {
	for _, words := range commandsIn(command) {
		found, _ := agent.ByCommand(words)
		if path, err := exec.LookPath(words[0]); found.Name == "" && err == nil {
			target, _ := filepath.EvalSymlinks(path)
			found, _ = agent.ByCommand([]string{target})
		}
		if found.Name != "" {
			return fmt.Errorf("it has no host, so %s could read its value and send it to a model: bind it to a host, or give it to the one command that needs it", found.Name)
		}
	}
	return nil
}

// commandsIn returns a command, and those that it has after -c or --. None is empty.
func commandsIn(command []string) [][]string {
	commands := [][]string{command}
	for i, word := range command {
		if word == "--" {
			commands = append(commands, command[i+1:])
		} else if i > 0 && strings.HasSuffix(command[0], "sh") && strings.HasPrefix(command[i-1], "-") && strings.HasSuffix(command[i-1], "c") {
			for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
				words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(part))
				for len(words) > 0 && (words[0] == "exec" || strings.Contains(words[0], "=")) {
					words = words[1:]
				}
				commands = append(commands, words)
			}
		}
	}
	return slices.DeleteFunc(commands, func(words []string) bool { return len(words) == 0 })
}
