package store

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

var errNoRoom = errors.New("the disk is full")

// room returns the free and the total bytes of the store's file system.
func (s *Store) room() (free, total int64, known bool) {
	var stat unix.Statfs_t
	if unix.Statfs(s.dir, &stat) != nil || stat.Blocks == 0 {
		return 0, 0, false
	}
	unit := uint64(stat.Bsize)
	if os.Geteuid() == 0 {
		stat.Bavail = stat.Bfree
	}
	return int64(stat.Bavail * unit), int64(stat.Blocks * unit), true
}

// checkRoom refuses a write of about size bytes that would leave too little.
// Deleting runs takes room too, so a store that filled the disk could not be
// made smaller; and the agent has files of its own to write.
func (s *Store) checkRoom(size int) error {
	const reserve = 16 << 20
	free, total, known := s.room()
	var log int64
	if info, err := os.Stat(s.path(databaseFile + "-wal")); err == nil {
		log = info.Size() // as much may be needed to move it into the database
	}
	if known && free < min(reserve, total/4)+log+2*int64(size) {
		return errNoRoom
	}
	return nil
}

// explain names a full disk or a cut file as the cause of a failure, which SQLite often does not.
func (s *Store) explain(err error) error {
	const leastUseful = 128 << 10
	if s.cut && err != nil {
		return fmt.Errorf("%w, and can only be read", errDamaged)
	}
	if free, _, known := s.room(); err != nil && known && free < leastUseful {
		return errors.New("the disk is full: free a few megabytes there, and `playhead gc` can then make more room")
	}
	return err
}
