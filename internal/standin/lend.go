package standin

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/trace"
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
func (k *Keeper) lend(ctx context.Context, wish Wish, mayHoldValues func() error) (Outfit, error) {
	if k.run.Foreign || k.run.Offline() {
		return k.lendRecorded(wish.Names)
	}
	var secrets []vault.Secret
	for _, name := range wish.Names {
		s, err := k.granted(name)
		switch {
		case err != nil:
		case len(s.Bindings) == 0:
			err = errors.Join(RefuseAgent(wish.Command), mayHoldValues())
		case !k.run.Carries:
			err = errors.New("the vault was empty when this run began, so its sidecar reads no further host: start a new run")
		}
		if err != nil {
			return nil, k.run.Access.Refuse(k.use(name, wish.Command), err.Error())
		}
		secrets = append(secrets, s)
	}
	var outfit Outfit
	for _, s := range secrets {
		item := Item{Name: s.Name}
		if len(s.Bindings) > 0 {
			item = k.Issue(s, true)
			k.run.Secrets.Declare(item.Text)
		} else {
			var err error
			if item.Text, err = k.Reveal(ctx, s.Name, wish.Command); err != nil {
				return nil, err
			}
			k.Screen.Hide(item.Text, time.Now().Add(hiddenFor))
		}
		k.run.Note(Describe(s))
		outfit = append(outfit, item)
	}
	return outfit, nil
}

// lendRecorded has stand-ins for all that the recording's commands were given.
func (k *Keeper) lendRecorded(names []string) (outfit Outfit, _ error) {
	for _, name := range names {
		i := slices.IndexFunc(k.run.Recorded, func(kept trace.StandIn) bool { return kept.Name == name })
		if i < 0 {
			return nil, &vault.RefusedError{Name: name, Why: "the recording did not have it, and a replay has no vault"}
		}
		s, err := Recall(k.run.Recorded[i])
		if err != nil {
			return nil, err
		}
		item := k.Issue(s, slices.ContainsFunc(k.all(), func(old *standIn) bool { return old.name == name && old.opens }))
		k.run.Secrets.Declare(item.Text)
		k.run.Note(Describe(s))
		outfit = append(outfit, item)
	}
	return outfit, nil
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
