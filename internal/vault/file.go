package vault

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/smallfile"
)

// format is the version of the vault's file. A later one is neither read nor written over.
const format = 1

// contents is the vault's file.
type contents struct {
	Format   int            `json:"format"`
	Key      keyRef         `json:"key,omitzero"`
	Recovery recovery       `json:"recovery,omitzero"`
	Stale    []keyRef       `json:"stale_keys,omitempty"` // to be deleted; only a crash leaves any
	Secrets  []sealedSecret `json:"secrets"`
}

type sealedSecret struct {
	Secret
	Sealed []byte `json:"sealed"` // an age file
}

func (c *contents) made() bool { return c.Key.Recipient != "" }

func (c *contents) find(name string) (*sealedSecret, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	for i := range c.Secrets {
		if c.Secrets[i].Name == name {
			return &c.Secrets[i], nil
		}
	}
	return nil, fmt.Errorf("%s: %w", name, ErrNoSecret)
}

func (v *Vault) path() string     { return filepath.Join(v.dir, "vault.json") }
func (v *Vault) lockPath() string { return filepath.Join(v.dir, "lock") }

// read returns the vault as it is now, which the caller must not change. It
// compares bytes, since a file's times are too coarse to show every revocation.
func (v *Vault) read() (contents, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	text, err := v.readText()
	if err != nil || text == nil {
		return contents{}, err
	}
	if v.text == nil || !bytes.Equal(text, v.text) {
		parsed, err := v.parse(text)
		if err != nil {
			return contents{}, err
		}
		v.text, v.parsed = text, parsed
	}
	return v.parsed, nil
}

// readText returns nil if there is no vault.
func (v *Vault) readText() ([]byte, error) {
	if v.dir == "" {
		return nil, nil
	}
	text, err := os.ReadFile(v.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the vault: %w", err)
	}
	return text, nil
}

func (v *Vault) parse(text []byte) (contents, error) {
	var c contents
	err := json.Unmarshal(smallfile.AsUTF8(text), &c)
	if c.Format > format {
		return contents{}, fmt.Errorf("the vault has format %d, and this playhead knows %d: upgrade playhead", c.Format, format)
	}
	if err == nil {
		err = c.check()
	}
	if err != nil {
		return contents{}, fmt.Errorf("%s is damaged (%w): put back a copy of it, or move its folder aside to start a new vault", v.path(), err)
	}
	return c, nil
}

func (c *contents) check() error {
	if c.Format < 1 {
		return errors.New("it names no format")
	}
	if len(c.Secrets) > 0 && !c.made() {
		return errors.New("it names no key")
	}
	seen := map[string]bool{}
	for _, s := range c.Secrets {
		if CheckName(s.Name) != nil || seen[s.Name] {
			return errors.New("a name is malformed, or is there twice")
		}
		seen[s.Name] = true
	}
	return nil
}

// change has edit alter the vault, with every other writer kept out, and stores the result.
func (v *Vault) change(edit func(*contents) error) error {
	if v.dir == "" {
		return errors.New("there is no place for a vault, since HOME is not set")
	}
	if err := os.MkdirAll(v.dir, 0o700); err != nil {
		return fmt.Errorf("make the vault: %w", err)
	}
	lock, err := filelock.Acquire(v.lockPath())
	if err != nil {
		return fmt.Errorf("lock the vault: %w", err)
	}
	defer lock.Close()

	c := contents{Format: format}
	text, err := v.readText()
	if text != nil {
		c, err = v.parse(text)
	}
	if err != nil {
		return err
	}
	if err := edit(&c); err != nil {
		return err
	}
	if err := v.write(c); err != nil {
		return err
	}
	v.sweep(c)
	return nil
}

func (v *Vault) changeSecret(name string, edit func(*Secret) error) error {
	return v.change(func(c *contents) error {
		s, err := c.find(name)
		if err != nil {
			return err
		}
		return edit(&s.Secret)
	})
}

func (v *Vault) write(c contents) error {
	c.Secrets = slices.SortedFunc(slices.Values(c.Secrets), func(a, b sealedSecret) int { return strings.Compare(a.Name, b.Name) })
	text, err := json.MarshalIndent(c, "", "  ")
	if err == nil {
		err = writeDurably(v.path(), append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("write the vault: %w", err)
	}
	return nil
}

// writeDurably returns once a power cut can no longer undo it, since the next step may delete a key.
func writeDurably(path string, text []byte) error {
	err := smallfile.Replace(path, 0o600, func(w io.Writer) error {
		_, err := w.Write(text)
		if file, ok := w.(*os.File); ok && err == nil {
			err = file.Sync()
		}
		return err
	})
	if err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// sweep deletes the keys that seal nothing, and the files that a crash left half
// written. What it cannot delete stays listed for the next change.
func (v *Vault) sweep(c contents) {
	files, _ := os.ReadDir(v.dir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".playhead-") {
			os.Remove(filepath.Join(v.dir, file.Name()))
		}
	}
	before := len(c.Stale)
	c.Stale = slices.DeleteFunc(c.Stale, func(ref keyRef) bool { return ref == c.Key || v.holder(ref).delete(ref.id()) == nil })
	if len(c.Stale) < before {
		_ = v.write(c) // else they are deleted once more
	}
}
