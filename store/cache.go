package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/playhead/playhead/internal/smallfile"
)

const cachePrefix = "cache-"

// Cache returns what was last set under a key, or nothing.
func (s *Store) Cache(key string) []byte { return []byte(smallfile.Read(s.cachePath(key))) }

// SetCache keeps something that only saves time, if it can.
func (s *Store) SetCache(key string, data []byte) {
	if s.checkRoom(len(data)) != nil {
		return
	}
	file, err := os.CreateTemp(s.dir, cachePrefix)
	if err != nil {
		return
	}
	_, err = file.Write(data)
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), s.cachePath(key)) != nil {
		_ = os.Remove(file.Name())
	}
}

func (s *Store) cachePath(key string) string {
	sum := sha256.Sum256([]byte(key))
	return s.path(fmt.Sprintf("%s%x", cachePrefix, sum[:8]))
}

// clearCaches goes with the deleting of runs, which they may tell of.
func (s *Store) clearCaches() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), cachePrefix) {
			_ = os.Remove(s.path(entry.Name()))
		}
	}
}
