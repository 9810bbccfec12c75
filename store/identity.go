package store

import (
	"crypto/rand"
	"encoding/hex"
)

// idMarker stands for a new store's id in a migration.
const idMarker = "$STORE_ID"

func newStoreID() string {
	var random [16]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

// ID returns the random id, in hexadecimal, that the store got when it was made.
// It is empty for a store that has been stripped of it.
func (s *Store) ID() string {
	var id string
	if err := s.db.QueryRow(`SELECT id FROM identity`).Scan(&id); err != nil || !isID(id) {
		return ""
	}
	return id
}

// Created reports whether [Open] made the store, rather than found it.
func (s *Store) Created() bool { return s.created }

// CountAsImported marks the runs that are read as imported, for as long as
// foreign reports true. Call it before the store is shared between goroutines.
func (s *Store) CountAsImported(foreign func() bool) { s.foreign = foreign }
