// Package vault keeps the user's secrets, and decides who may use them.
//
// A person fills a [Vault] with [Vault.Set] and opens it to a project with
// [Vault.Grant]. A run reaches it only through an [Access], which checks the
// grant anew at each use and writes the audit log. playhead's own secrets, which
// no run can have, come from [Vault.Own].
//
// Values are sealed with age. Names, bindings and grants are not, so listing and
// checking need no key. Everything is in one file that is replaced whole, under
// a lock: a crash leaves the old vault or the new.
package vault

import (
	"errors"
	"path/filepath"
	"sync"

	"filippo.io/age"

	"github.com/playhead/playhead/internal/audit"
)

// Source marks the vault's entries in the audit log.
const Source = "vault"

// ErrNoSecret means that no secret has the name.
var ErrNoSecret = errors.New("the vault has no such secret")

// A Vault is safe for concurrent use, also by several processes.
type Vault struct {
	dir     string // empty without a home
	log     audit.Log
	keyring keyHolder

	mu     sync.Mutex
	text   []byte // the file, as last read
	parsed contents

	keyMu  sync.Mutex
	key    *age.X25519Identity
	opened map[string]Value // by sealed form
}

// In returns the vault in the folder of the user's settings. It touches no file:
// a vault that was never made is empty, and the first [Vault.Set] makes it.
func In(userDir string) *Vault {
	v := &Vault{log: audit.In(userDir), keyring: systemKeyring{}}
	if userDir != "" {
		v.dir = filepath.Join(userDir, "vault")
	}
	return v
}

// Log returns the vault's newest entries in the audit log that keep accepts,
// newest first. A limit of 0 is none.
func (v *Vault) Log(limit int, keep func(audit.Entry) bool) ([]audit.Entry, error) {
	return v.log.Read(limit, func(e audit.Entry) bool { return e.Source == Source && keep(e) })
}

func (v *Vault) note(e audit.Entry) error {
	e.Source = Source
	return v.log.Add(e)
}

// noteChange logs what a person did. It is done by now, and a full log must
// never keep a revocation from counting, so a failure is dropped.
func (v *Vault) noteChange(e audit.Entry) { _ = v.note(e) }
