package trust

import (
	"errors"
	"os"

	"github.com/playhead/playhead/store"
)

// OpenStore opens the store in dir. One that this call makes goes on the user's
// list, and the runs of one that is not on it are marked as imported.
func OpenStore(dir string) (*store.Store, error) {
	st, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	if st.Created() {
		// A read-only home must not stop a recording. The store then counts as
		// imported, and `playhead trust` shows this error.
		_ = AddStore(st)
	}
	st.CountAsImported(func() bool { return !HasStore(st) })
	return st, nil
}

// HasStore reports whether a store is on the user's list.
func HasStore(st *store.Store) bool {
	path, err := recordPath(storesFolder, st.ID())
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// AddStore puts a store on the user's list, which is an empty file for each id.
func AddStore(st *store.Store) error {
	id := st.ID()
	if id == "" {
		return errors.New("the store has no id, so it is damaged: move it aside to start a new one")
	}
	return writeRecord(storesFolder, id, nil)
}
