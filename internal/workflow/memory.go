package workflow

import (
	"crypto/sha256"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/playhead/playhead/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

const tablesName = "workflows"

// A memory is what the store knows of one conversation, and of the follow-up files in its workspace.
type memory struct {
	store          *store.Store // nil if the project has none yet
	key, workspace string
}

// recall reads one row, and leaves its fields as they are if there is none.
func (m memory) recall(query, key string, fields ...any) error {
	if m.store == nil || !m.store.HasTables(tablesName) {
		return nil
	}
	tables, err := m.store.Tables(tablesName, migrations)
	if err != nil {
		return err
	}
	if err = tables.Read(func(tx *sql.Tx) error { return tx.QueryRow(query, key).Scan(fields...) }); errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

func (m memory) keep(statement string, args ...any) error {
	tables, err := m.store.Tables(tablesName, migrations)
	if err != nil {
		return err
	}
	return tables.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(statement, args...)
		return err
	})
}

// lastRun returns the conversation's latest run, or "".
func (m memory) lastRun() (run string, err error) {
	err = m.recall(`SELECT run FROM workflow_conversations WHERE key = ?`, m.key, &run)
	return run, err
}

func (m memory) setLastRun(run string) error {
	if m.key == "" { // a job alone has no conversation
		return nil
	}
	return m.keep(`INSERT OR REPLACE INTO workflow_conversations VALUES (?, ?)`, m.key, run)
}

// answered returns the run that has dealt with this very text of a follow-up
// file, or "", and whether that was in this conversation.
func (m memory) answered(file Input) (run string, here bool, err error) {
	var sum, conversation string
	err = m.recall(`SELECT digest, conversation, run FROM workflow_follow_ups WHERE path = ?`, filepath.Join(m.workspace, file.Source), &sum, &conversation, &run)
	if sum != digest(file.Text) {
		return "", false, err
	}
	return run, conversation == m.key, err
}

func (m memory) setAnswered(file Input, run string) error {
	return m.keep(`INSERT OR REPLACE INTO workflow_follow_ups VALUES (?, ?, ?, ?)`, filepath.Join(m.workspace, file.Source), digest(file.Text), m.key, run)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
