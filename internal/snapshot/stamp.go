package snapshot

import (
	"time"

	"golang.org/x/sys/unix"
)

// A stamp changes whenever its file does, unless both happen in one tick of the
// file system's clock. No program can set its time of change.
type stamp struct {
	identity
	changed int64
}

// An identity survives a rename, and is not inherited with a free inode.
type identity struct {
	inode
	size, modified int64
}

type inode struct{ device, number uint64 }

func stampOf(stat *unix.Stat_t) stamp {
	return stamp{identity{inode{uint64(stat.Dev), stat.Ino}, stat.Size, stat.Mtim.Nano()}, stat.Ctim.Nano()} //nolint:unconvert // Dev's type differs by system
}

// settledBy returns the stamp if its tick was over at a time, and else the zero stamp.
func (s stamp) settledBy(now time.Time) stamp {
	tick := 20 * time.Millisecond // twice the kernel's longest
	if s.changed%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second // FAT, HFS+ and old ext count no finer
	}
	if s.changed > now.Add(-tick).UnixNano() {
		return stamp{}
	}
	return s
}
