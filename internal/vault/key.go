package vault

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"filippo.io/age"

	"github.com/playhead/playhead/internal/filelock"
)

// ErrLocked means that the vault's key cannot be had.
var ErrLocked = errors.New("the vault's key cannot be read")

// A keyRef names a key by its public half, and says where the other half is.
type keyRef struct {
	Recipient string `json:"recipient"`
	InFile    bool   `json:"in_file,omitempty"`
}

func (r keyRef) id() string {
	sum := sha256.Sum256([]byte(r.Recipient))
	return hex.EncodeToString(sum[:8])
}

func (v *Vault) holder(ref keyRef) keyHolder {
	if ref.InFile {
		return keyFiles{v.dir}
	}
	return v.keyring
}

// Keys is what a person must be told about the vault's keys.
type Keys struct {
	// RecoveryCode is set only by the call that made it.
	RecoveryCode string `json:"recovery_code,omitempty"`
	// File holds the key. It is empty if the keyring does, or there is no vault yet.
	File string `json:"key_file,omitempty"`

	whyFile error // known only to the call that wrote the file
}

// RecoveryAdvice goes with a recovery code.
const RecoveryAdvice = "It is shown only this once, and opens the vault if its key is lost: keep it away from this machine, as in a password manager."

// Warning says that the key is in a file, if it is.
func (k Keys) Warning() string {
	if k.File == "" {
		return ""
	}
	var cause string
	if k.whyFile != nil {
		cause = fmt.Sprintf(" (%v)", k.whyFile)
	}
	return fmt.Sprintf("the vault's key is in the file %s, and not in a keyring%s. Whoever can read that folder can read every secret. "+
		"Once there is a keyring, `playhead vault rotate` moves the key there.", k.File, cause)
}

// Keys says where the key is, without reading it.
func (v *Vault) Keys() (Keys, error) {
	c, err := v.read()
	return v.describe(c.Key), err
}

func (v *Vault) describe(ref keyRef) Keys {
	if !ref.InFile {
		return Keys{}
	}
	return Keys{File: keyFiles{v.dir}.path(ref.id())}
}

// ensureKey makes a vault's first key. Of a later one it checks that it is still
// there, or new values would be sealed where nobody can open them.
func (v *Vault) ensureKey(c *contents) (Keys, error) {
	if !c.made() {
		return v.rekey(c, nil, rekeying{newCode: true, fileWillDo: true})
	}
	_, err := v.fetchKey(c.Key)
	return v.describe(c.Key), err
}

func (v *Vault) fetchKey(ref keyRef) (*age.X25519Identity, error) {
	text, err := v.holder(ref).get(ref.id())
	if err == nil {
		key, err := age.ParseX25519Identity(strings.TrimSpace(text))
		if err == nil && key.Recipient().String() == ref.Recipient {
			return key, nil
		}
	}
	if err == nil {
		err = errors.New("what is stored as the key is something else")
	}
	next := "if it is gone, `playhead vault recover` takes the recovery code"
	if !ref.InFile {
		next = "unlock the keyring, or work in the session that has it; " + next
	}
	return nil, fmt.Errorf("%w (%w): %s", ErrLocked, err, next)
}

// open returns a secret's value. It asks for the key once, and again after a rotation.
func (v *Vault) open(name string) (Value, error) {
	v.keyMu.Lock()
	defer v.keyMu.Unlock()
	c, err := v.read()
	if err == nil && c.made() && (v.key == nil || v.key.Recipient().String() != c.Key.Recipient) {
		c, err = v.unlock()
	}
	if err != nil {
		return Value{}, err
	}
	s, err := c.find(name)
	if err != nil {
		return Value{}, err
	}
	if value, known := v.opened[string(s.Sealed)]; known {
		return value, nil
	}
	text, err := s.unseal(v.key)
	if err != nil {
		return Value{}, err
	}
	v.opened[string(s.Sealed)] = Value{&text}
	return Value{&text}, nil
}

// unlock reads the vault and its key, with no rotation between the two.
func (v *Vault) unlock() (contents, error) {
	lock, err := filelock.Share(v.lockPath())
	if err != nil {
		return contents{}, fmt.Errorf("lock the vault: %w", err)
	}
	defer lock.Close()
	c, err := v.read()
	if err != nil {
		return c, err
	}
	v.key, err = v.fetchKey(c.Key)
	v.opened = map[string]Value{}
	return c, err
}

func (s *sealedSecret) unseal(key age.Identity) (string, error) {
	text, err := unseal(s.Sealed, key)
	if err != nil {
		return "", fmt.Errorf("the value of %s is damaged (%w): set it again, or remove it", s.Name, err)
	}
	return text, nil
}

func seal(text, recipient string) ([]byte, error) {
	to, err := age.ParseX25519Recipient(recipient)
	if err != nil {
		return nil, fmt.Errorf("the vault is damaged: %w", err)
	}
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, to)
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(w, text)
	err = errors.Join(err, w.Close())
	return sealed.Bytes(), err
}

func unseal(sealed []byte, key age.Identity) (string, error) {
	r, err := age.Decrypt(bytes.NewReader(sealed), key)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), err
}
