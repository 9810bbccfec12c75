package store

import (
	"errors"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var errDamaged = errors.New("the store is damaged")

// IsDamage reports whether an error comes of damage to a store, which [Store.Verify] can then map.
func IsDamage(err error) bool {
	if code := sqliteCode(err); code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
		return true
	}
	// The tables are strict, so only damage puts a value of the wrong type in one. That error has no type.
	return errors.Is(err, errDamaged) || err != nil && strings.Contains(err.Error(), "sql: Scan error")
}

// sqliteCode returns the primary result code of an error of SQLite's, and else 0.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}
