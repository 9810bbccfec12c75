package vault

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"filippo.io/age"

	"github.com/playhead/playhead/internal/audit"
)

var errNoVault = errors.New("there is no vault yet: `playhead vault set NAME` makes it")

// recovery is the vault's key, sealed for the recovery code. The code is an age
// key too, so its public half is enough to keep it working through a rotation.
type recovery struct {
	Recipient string `json:"recipient"`
	SealedKey []byte `json:"sealed_key"`
}

// Rotate replaces the key, and seals every value again. A key that was in a file
// moves to the keyring if there is one. The recovery code stays, unless newCode.
func (v *Vault) Rotate(newCode bool) (Keys, error) {
	return v.replaceKey("rotated", func(c *contents) (Keys, error) {
		old, err := v.fetchKey(c.Key)
		if err != nil {
			return Keys{}, err
		}
		return v.rekey(c, old, rekeying{newCode: newCode, fileWillDo: c.Key.InFile})
	})
}

// Recover opens the vault with its recovery code, and gives it a new key, since
// somebody may have found the one that was lost. The code stays.
func (v *Vault) Recover(code Value) (Keys, error) {
	spare, err := age.ParseX25519Identity(strings.ToUpper(strings.Join(strings.Fields(code.Reveal()), "")))
	if err != nil {
		return Keys{}, errors.New("that is no recovery code, or it has a typing error: one begins with AGE-SECRET-KEY-1, and has 74 characters")
	}
	return v.replaceKey("recovered", func(c *contents) (Keys, error) {
		if spare.Recipient().String() != c.Recovery.Recipient {
			return Keys{}, errors.New("that is the recovery code of another vault, or one that has been replaced")
		}
		text, err := unseal(c.Recovery.SealedKey, spare)
		if err != nil {
			return Keys{}, fmt.Errorf("the vault's spare key is damaged: %w", err)
		}
		old, err := age.ParseX25519Identity(text)
		if err != nil {
			return Keys{}, errors.New("the vault's spare key is damaged")
		}
		return v.rekey(c, old, rekeying{fileWillDo: true})
	})
}

func (v *Vault) replaceKey(event string, replace func(*contents) (Keys, error)) (Keys, error) {
	var keys Keys
	err := v.change(func(c *contents) (err error) {
		if !c.made() {
			return errNoVault
		}
		keys, err = replace(c)
		return err
	})
	if err != nil {
		return Keys{}, err
	}
	v.noteChange(audit.Entry{Event: event})
	return keys, nil
}

type rekeying struct {
	newCode    bool
	fileWillDo bool // if the keyring does not take the key
}

// rekey seals c under a new key. The order is what makes a crash harmless: the
// new key is stored before the file that needs it, and the old one is only
// listed as stale, to be deleted once that file is on disk.
func (v *Vault) rekey(c *contents, old *age.X25519Identity, how rekeying) (Keys, error) {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return Keys{}, err
	}
	next, code, err := c.resealed(old, key, how.newCode)
	if err != nil {
		return Keys{}, err
	}
	whyFile := v.storeKey(*c, next.Key, key)
	if next.Key.InFile = whyFile != nil; next.Key.InFile {
		if !how.fileWillDo {
			return Keys{}, fmt.Errorf("the vault keeps its old key, since the new one could not be stored: %w", whyFile)
		}
		if err := v.storeKey(*c, next.Key, key); err != nil {
			return Keys{}, fmt.Errorf("store the vault's key: %w", err)
		}
	}
	if c.made() {
		next.Stale = append(next.Stale, c.Key)
	}
	*c = next
	keys := v.describe(c.Key)
	keys.RecoveryCode, keys.whyFile = code, whyFile
	return keys, nil
}

func (c *contents) resealed(old, key *age.X25519Identity, newCode bool) (next contents, code string, err error) {
	next = *c
	next.Key, next.Secrets = keyRef{Recipient: key.Recipient().String()}, slices.Clone(c.Secrets)
	for i := range next.Secrets {
		s := &next.Secrets[i]
		text, err := s.unseal(old)
		if err != nil {
			return contents{}, "", err
		}
		if s.Sealed, err = seal(text, next.Key.Recipient); err != nil {
			return contents{}, "", err
		}
	}
	if newCode {
		spare, err := age.GenerateX25519Identity()
		if err != nil {
			return contents{}, "", err
		}
		code, next.Recovery.Recipient = spare.String(), spare.Recipient().String()
	}
	next.Recovery.SealedKey, err = seal(key.String(), next.Recovery.Recipient)
	return next, code, err
}

// storeKey lists a key as stale before it stores it, so that a crash leaves none
// that nothing knows of. It then reads it back, since every value will depend on it.
func (v *Vault) storeKey(current contents, ref keyRef, key *age.X25519Identity) error {
	current.Stale = append(slices.Clone(current.Stale), ref)
	if err := v.write(current); err != nil {
		return err
	}
	if err := v.holder(ref).put(ref.id(), key.String()); err != nil {
		return err
	}
	if _, err := v.fetchKey(ref); err != nil {
		return errors.New("the key that was stored cannot be read back")
	}
	return nil
}
