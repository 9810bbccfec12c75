// Package audit keeps the user's one log of what was allowed and refused.
//
// [Log.Add] appends an [Entry] from any process, and [Log.Read] returns the
// newest. The log is two files of JSON lines, so it is bounded: when the newer is
// full, it replaces the older. It is a record, and no proof: whatever runs as
// the user outside a sandbox can edit it.
package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/filelock"
)

const (
	fileLimit  = 4 << 20
	fieldLimit = 500 // bytes; an agent chooses some of the text
)

// An Entry is one thing that happened. No field may hold a secret's value.
type Entry struct {
	Time    time.Time `json:"time"`              // Add fills it in
	Source  string    `json:"source"`            // who writes, such as "vault" or "safety"
	Event   string    `json:"event"`             // one word, such as "used", "refused" or "bypassed"
	Name    string    `json:"name,omitempty"`    // of the secret, or of the check
	Project string    `json:"project,omitempty"` // its root
	Run     string    `json:"run,omitempty"`
	Host    string    `json:"host,omitempty"`
	Detail  string    `json:"detail,omitempty"`
}

// A Log is safe for concurrent use, also by several processes.
type Log struct{ dir string }

// In returns the log in the folder of the user's settings. It touches no file.
func In(userDir string) Log { return Log{userDir} }

func (l Log) newer() string { return filepath.Join(l.dir, "audit.jsonl") }
func (l Log) older() string { return filepath.Join(l.dir, "audit.1.jsonl") }
func (l Log) lock() string  { return filepath.Join(l.dir, "audit.lock") }

// Add appends an entry, with its long fields cut short.
func (l Log) Add(e Entry) error {
	if err := l.add(e); err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

func (l Log) add(e Entry) error {
	if l.dir == "" {
		return errors.New("HOME is not set")
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	lock, err := filelock.Acquire(l.lock())
	if err != nil {
		return err
	}
	defer lock.Close()

	e.Time = time.Now().UTC()
	for _, field := range []*string{&e.Name, &e.Host, &e.Detail} {
		if len(*field) > fieldLimit {
			*field = strings.ToValidUTF8((*field)[:fieldLimit], "") + "…"
		}
	}
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if info, err := os.Stat(l.newer()); err == nil && info.Size()+int64(len(line)) >= fileLimit {
		if err := os.Rename(l.newer(), l.older()); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(l.newer(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		line = slices.Insert(line, 0, '\n')
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// endsMidLine finds what a crash or a full disk leaves, which must not spoil the next entry.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

// Read returns the newest entries that keep accepts, newest first. A limit of 0
// is none. It passes over lines that are damaged.
func (l Log) Read(limit int, keep func(Entry) bool) ([]Entry, error) {
	text, err := l.text()
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	entries := []Entry{}
	for len(text) > 0 && (limit == 0 || len(entries) < limit) {
		start := bytes.LastIndexByte(text, '\n')
		var e Entry
		if json.Unmarshal(text[start+1:], &e) == nil && e.Source != "" && keep(e) {
			entries = append(entries, e)
		}
		text = text[:max(start, 0)]
	}
	return entries, nil
}

// text returns both files, as they were at one moment.
func (l Log) text() ([]byte, error) {
	if _, err := os.Stat(l.dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	lock, err := filelock.Share(l.lock())
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	var parts [][]byte
	for _, path := range []string{l.older(), l.newer()} {
		part, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		parts = append(parts, part)
	}
	return bytes.Join(parts, []byte("\n")), nil
}
