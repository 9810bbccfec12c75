package task

import (
	"slices"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/sealing"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/vault"
)

// Holdings are what serves a thread besides its tasks.
type Holdings struct {
	Notes        []note.Note    // its own, and those of the whole project
	Secrets      []vault.Secret // that are granted to it
	VaultProblem error          // why there may be more
	Terminals    []sealing.Terminal
}

// Holdings returns a thread's, with those of the open terminals that are its own.
func (p Project) Holdings(thread string, open []terminal.Info) (h Holdings, err error) {
	if h.Notes, err = note.In(p.Store).OfThread(thread); err != nil {
		return h, err
	}
	h.Secrets, h.VaultProblem = vault.In(config.UserDir()).List()
	h.Secrets = slices.DeleteFunc(h.Secrets, func(secret vault.Secret) bool {
		return !slices.ContainsFunc(secret.GrantsIn(p.Root), func(g vault.Grant) bool { return g.Thread == thread })
	})
	h.Terminals, err = sealing.Describe(p.board(), open)
	h.Terminals = slices.DeleteFunc(h.Terminals, func(t sealing.Terminal) bool { return t.Thread != thread })
	return h, err
}
