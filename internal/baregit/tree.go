package baregit

import (
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A Leaf is what a commit has at a path.
type Leaf struct {
	ID   []byte
	Mode Mode
	Size int64
}

// A Mode says what kind of leaf one is.
type Mode string

// The modes, besides that of a plain file.
const (
	Executable Mode = "100755"
	Link       Mode = "120000"
	Submodule  Mode = "160000"
)

// Tree returns a commit's leaves by their paths.
func (r *Repo) Tree(ctx context.Context, commit string) (map[string]Leaf, error) {
	listing, err := r.Git(ctx, "ls-tree", "-r", "-z", "--long", commit)
	leaves := map[string]Leaf{}
	for line := range strings.SplitSeq(listing, "\x00") {
		head, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 4 {
			id, _ := hex.DecodeString(fields[2])
			size, _ := strconv.ParseInt(fields[3], 10, 64) // a submodule has none
			leaves[path] = Leaf{id, Mode(fields[0]), size}
		}
	}
	return leaves, err
}

// Read calls visit with the content of each leaf, in order.
func (r *Repo) Read(ctx context.Context, leaves []Leaf, visit func(i int, content []byte) error) error {
	const batchSize = 32 << 20
	for next := 0; next < len(leaves); {
		var ids strings.Builder
		end := next
		for size := int64(0); end < len(leaves) && size < batchSize; end++ {
			size += leaves[end].Size
			fmt.Fprintf(&ids, "%x\n", leaves[end].ID)
		}
		output, err := r.Feed(ctx, strings.NewReader(ids.String()), "cat-file", "--batch")
		if err != nil {
			return err
		}
		for ; next < end; next++ {
			leaf := leaves[next]
			rest, found := strings.CutPrefix(output, fmt.Sprintf("%x blob %d\n", leaf.ID, leaf.Size))
			if !found || int64(len(rest)) <= leaf.Size {
				return fmt.Errorf("git lacks the object %x", leaf.ID)
			}
			if err := visit(next, []byte(rest[:leaf.Size])); err != nil {
				return err
			}
			output = rest[leaf.Size+1:]
		}
	}
	return nil
}

// Index returns the index that a fresh checkout of a commit has.
func (r *Repo) Index(ctx context.Context, commit string) ([]byte, error) {
	if _, err := r.Git(ctx, "read-tree", commit); err != nil {
		return nil, err
	}
	return os.ReadFile(r.Path("index"))
}
