package board

import (
	"database/sql"
	"embed"
	"encoding/json"
	"fmt"
)

//go:embed migrations
var migrations embed.FS

const tablesName = "board"

// A table holds documents by their ids.
type table string

const (
	threads   table = "board_threads"
	tasks     table = "board_tasks"
	seats     table = "board_seats"
	terminals table = "board_terminals"
)

// A visit is one caller's transaction.
type visit struct {
	tx   *sql.Tx // nil while reading a store that has no board yet
	by   Caller
	seat Seat // an agent's
}

// read lets the caller look at the board as it is at one moment.
func read[T any](b Board, look func(*visit) (T, error)) (T, error) {
	return peek(b, guarded(reading, look))
}

// write lets the caller do a deed, wholly or not at all.
func write[T any](b Board, d deed, change func(*visit) (T, error)) (T, error) {
	return transact(b, true, guarded(d, change))
}

// peek is [read] without the rules. It makes no tables.
func peek[T any](b Board, look func(*visit) (T, error)) (T, error) {
	if !b.store.HasTables(tablesName) {
		return look(&visit{by: b.caller})
	}
	return transact(b, false, look)
}

func guarded[T any](d deed, work func(*visit) (T, error)) func(*visit) (T, error) {
	return func(v *visit) (none T, err error) {
		if err := d.check(v.by); err != nil {
			return none, err
		}
		terminal, err := v.terminal(v.seat.Terminal)
		if err != nil {
			return none, err
		}
		if terminal.Sealed {
			return none, ErrSealed
		}
		return work(v)
	}
}

func transact[T any](b Board, writes bool, work func(*visit) (T, error)) (result T, err error) {
	tables, err := b.store.Tables(tablesName, migrations)
	if err != nil {
		return result, err
	}
	within := tables.Read
	if writes {
		within = tables.Write
	}
	err = within(func(tx *sql.Tx) (err error) {
		v := &visit{tx: tx, by: b.caller}
		if v.by.Kind == Agent {
			if v.seat, _, err = get[Seat](v, seats, v.by.Run); err != nil {
				return err
			}
		}
		result, err = work(v)
		return err
	})
	return result, err
}

// all returns a table's documents, the oldest first.
func all[T any](v *visit, from table) ([]T, error) {
	return load[T](v, `SELECT doc FROM `+string(from)+` ORDER BY rowid`)
}

func get[T any](v *visit, from table, id string) (doc T, found bool, err error) {
	docs, err := load[T](v, `SELECT doc FROM `+string(from)+` WHERE id = ?`, id)
	if err != nil || len(docs) == 0 {
		return doc, false, err
	}
	return docs[0], true, nil
}

func load[T any](v *visit, query string, args ...any) ([]T, error) {
	docs := []T{}
	if v.tx == nil {
		return docs, nil
	}
	rows, err := v.tx.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var text []byte
		var doc T
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &doc); err != nil {
			return nil, fmt.Errorf("the store's board is damaged: %w", err)
		}
		docs = append(docs, doc)
	}
	return docs, rows.Err()
}

func (v *visit) put(into table, id string, doc any) error {
	text, err := json.Marshal(doc)
	if err == nil {
		_, err = v.tx.Exec(`INSERT INTO `+string(into)+` VALUES (?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc`, id, string(text))
	}
	return err
}

func (v *visit) remove(from table, id string) error {
	_, err := v.tx.Exec(`DELETE FROM `+string(from)+` WHERE id = ?`, id)
	return err
}
