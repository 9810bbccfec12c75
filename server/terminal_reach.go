package server

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/sealing"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/internal/vault"
	"github.com/playhead/playhead/ui"
)

// reachRoutes seal terminals and lock threads.
func (s *Server) reachRoutes(r router) {
	for path, carryOut := range map[string]func(sealing.Controls, *http.Request) (next string, err error){
		"/terminals/{terminal}/seal":    sealTerminal,
		"/terminals/{terminal}/move":    moveTerminal,
		"/terminals/{terminal}/hand":    handToTerminal,
		"/terminals/{terminal}/restart": restartTerminal,
		"/threads/{thread}/shell":       openThreadsShell,
		"/threads/{thread}/lock":        lockThread,
		"/threads/{thread}/unlock":      unlockThread,
	} {
		s.form(r, path, func(request *http.Request) (string, error) {
			controls, err := s.controls()
			if err != nil {
				return "", err
			}
			defer s.changes.announce() // the vault is not in the store
			defer s.terminals.Discover()
			return carryOut(controls, request)
		})
	}
}

func (s *Server) controls() (sealing.Controls, error) {
	b, err := board.AsPerson(s.store)
	return sealing.Controls{Board: b, Folder: s.terminals.Folder, Dir: s.dir}, err
}

// startTerminal starts one in a thread or sealed, or else as it is.
func (s *Server) startTerminal(spec terminal.Spec, place board.Terminal) (string, error) {
	if place.Thread == "" && !place.Sealed {
		return s.terminals.Start(spec)
	}
	controls, err := s.controls()
	if err != nil {
		return "", err
	}
	defer s.terminals.Discover()
	return controls.Open(spec, place)
}

// reach returns what the page of terminals has to offer them.
func (s *Server) reach() (reach ui.Reach, err error) {
	if reach.Threads, err = board.AsWorker(s.store).Threads(); err != nil {
		return reach, err
	}
	reach.Project = project.Root(s.dir)
	reach.Secrets, _ = userVault().List() // the Vault page says what is wrong with it
	reach.Secrets = slices.DeleteFunc(reach.Secrets, func(secret vault.Secret) bool { return secret.Own })
	reach.Notes, err = note.In(s.store).List()
	return reach, err
}

func sealTerminal(c sealing.Controls, r *http.Request) (string, error) {
	_, err := c.Seal(r.PathValue("terminal"), r.PostFormValue("sealed") != "no")
	return "", err
}

func moveTerminal(c sealing.Controls, r *http.Request) (string, error) {
	_, err := c.Move(r.PathValue("terminal"), r.PostFormValue("in_thread"))
	return "", err
}

// handToTerminal takes "note ID" or "secret NAME", in "back" to take it back, or else in "what".
func handToTerminal(c sealing.Controls, r *http.Request) (_ string, err error) {
	what, handed := r.PostFormValue("back"), false
	if what == "" {
		what, handed = r.PostFormValue("what"), true
	}
	if name, isSecret := strings.CutPrefix(what, "secret "); isSecret {
		if _, err = c.HandSecret(r.PathValue("terminal"), name, handed); errors.Is(err, vault.ErrNoSecret) {
			err = errors.Join(errBadRequest, err)
		}
	} else {
		_, err = c.HandNote(r.PathValue("terminal"), strings.TrimPrefix(what, "note "), handed)
	}
	return "", err
}

func restartTerminal(c sealing.Controls, r *http.Request) (string, error) {
	fresh, err := c.Restart(r.PathValue("terminal"))
	return "/terminals/" + fresh.ID, err
}

func openThreadsShell(c sealing.Controls, r *http.Request) (string, error) {
	id, err := c.Open(terminal.LoginShell(c.Dir), board.Terminal{Thread: r.PathValue("thread")})
	return "/terminals/" + id, err
}

func lockThread(c sealing.Controls, r *http.Request) (next string, err error) {
	var folders []string
	for line := range strings.Lines(r.PostFormValue("folders")) {
		if line = strings.TrimSpace(line); line != "" {
			folders = append(folders, line)
		}
	}
	_, loose, err := c.Lock(r.PathValue("thread"), folders)
	for _, t := range loose {
		if t.Kind == terminal.Shell && r.PostFormValue("restart") == "yes" {
			_, failed := c.Restart(t.ID)
			next, err = "/terminals", errors.Join(err, failed)
		}
	}
	return next, err
}

func unlockThread(c sealing.Controls, r *http.Request) (string, error) {
	_, err := c.Unlock(r.PathValue("thread"))
	return "", err
}
