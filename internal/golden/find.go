package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/pack"
)

// ErrNoPacks means that a folder holds nothing to test.
var ErrNoPacks = errors.New("no pack was found")

// Find returns the packs that some paths are or hold, sorted. Each path must give one at least.
func Find(paths []string) (packs []string, err error) {
	for _, top := range paths {
		before := len(packs)
		if info, err := os.Stat(top); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w, since %s does not exist", ErrNoPacks, top)
		} else if err != nil || !info.IsDir() {
			packs = append(packs, filepath.Clean(top)) // its test says what is wrong with it
			continue
		}
		err := fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
			path := filepath.Join(top, name)
			switch isPack := pack.IsFolder(path) || pack.IsZip(path); {
			case err != nil:
				return fmt.Errorf("%s: %w", top, err)
			case name != "." && strings.HasPrefix(entry.Name(), "."):
			case isPack:
				packs = append(packs, path)
			default:
				return nil
			}
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return nil, err
		} else if len(packs) == before {
			return nil, fmt.Errorf("%w in %s", ErrNoPacks, top)
		}
	}
	slices.Sort(packs)
	return slices.Compact(packs), nil
}

// A Shard is one of several equal shares of the packs.
type Shard struct{ index, count int }

// ParseShard reads I/N, where I counts from 1.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(before)
	count, err := strconv.Atoi(after)
	if err != nil || index < 1 || index > count {
		return Shard{}, fmt.Errorf("--shard is I/N, from 1/N to N/N, not %q", text)
	}
	return Shard{index - 1, count}, nil
}

// Of deals out sorted packs in turn, and returns this shard's.
func (s Shard) Of(packs []string) (share []string) {
	for i, path := range packs {
		if i%s.count == s.index {
			share = append(share, path)
		}
	}
	return share
}
