package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/zalando/go-keyring"
)

// A keyHolder keeps keys by id. Deleting one that it lacks is no error.
type keyHolder interface {
	get(id string) (string, error)
	put(id, key string) error
	delete(id string) error
}

// keyFiles holds keys in a folder, for want of a keyring.
type keyFiles struct{ dir string }

func (f keyFiles) path(id string) string { return filepath.Join(f.dir, id+".key") }

func (f keyFiles) get(id string) (string, error) {
	text, err := os.ReadFile(f.path(id))
	return string(text), err
}

func (f keyFiles) put(id, key string) error { return writeDurably(f.path(id), []byte(key+"\n")) }

func (f keyFiles) delete(id string) error {
	if err := os.Remove(f.path(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// systemKeyring is the Secret Service, or the macOS keychain.
type systemKeyring struct{}

const (
	keyringService = "playhead vault"
	// keyringPatience leaves time to type a password into the keyring's own dialog.
	keyringPatience = time.Minute
)

var errNoKeyring = errors.New("this session has no keyring")

func (systemKeyring) get(id string) (string, error) {
	return askKeyring(func() (string, error) { return keyring.Get(keyringService, id) })
}

func (systemKeyring) put(id, key string) error {
	_, err := askKeyring(func() (string, error) { return "", keyring.Set(keyringService, id, key) })
	return err
}

func (systemKeyring) delete(id string) error {
	_, err := askKeyring(func() (string, error) { return "", keyring.Delete(keyringService, id) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return err
}

// askKeyring bounds a call, which would wait for good on a dialog that nobody sees.
func askKeyring(call func() (string, error)) (string, error) {
	if !MayHaveKeyring() {
		return "", errNoKeyring
	}
	type answer struct {
		text string
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		text, err := call()
		answered <- answer{text, err}
	}()
	select {
	case a := <-answered:
		if a.err != nil {
			return "", fmt.Errorf("the keyring says: %w", a.err)
		}
		return a.text, nil
	case <-time.After(keyringPatience):
		return "", errors.New("the keyring did not answer within a minute")
	}
}

// MayHaveKeyring looks for a session bus, without which the library would start one. It talks to nothing.
func MayHaveKeyring() bool {
	if runtime.GOOS == "darwin" || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" {
		return true
	}
	dir := os.Getenv("XDG_RUNTIME_DIR")
	_, err := os.Stat(filepath.Join(dir, "bus"))
	return dir != "" && err == nil
}
