package restore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/baregit"
	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/snapshot"
)

// A quarantine is where a run's commits are checked before they come home.
type quarantine struct {
	*baregit.Repo
	pack string // of the objects that have passed, without its extension; empty for none
}

func newQuarantine(ctx context.Context, repo gitdir.Repo) (*quarantine, error) {
	borrower, err := baregit.Borrow(ctx, repo)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("--branch needs git to check the commits: install it, or use --merge")
	} else if err != nil {
		return nil, err
	}
	return &quarantine{Repo: borrower}, nil
}

// admit checks a commit and all that it reaches, short of the known ones.
//
// The run's files could give an object any name. So they serve only to make one
// pack, and are gone by the time that this is named afresh, checked as a fetch
// with fsck would be, and found to be complete.
func (q *quarantine) admit(ctx context.Context, album *snapshot.Album, s snapshot.Snapshot, commit string, known []string) error {
	if err := q.writeObjects(ctx, album, s); err != nil {
		return err
	}
	revisions := strings.Join(append([]string{commit}, known...), "\n") + "\n"
	name, err := q.Feed(ctx, strings.NewReader(revisions), "pack-objects", "--quiet", "--revs", "--local", "--non-empty", "--delta-base-offset", "suspect")
	if err != nil {
		return err
	}
	if err := q.dropObjects(); err != nil {
		return err
	}
	if name = strings.TrimSpace(name); name != "" {
		suspect, err := os.Open(q.Path("suspect-" + name + ".pack"))
		if err != nil {
			return err
		}
		defer suspect.Close()
		if name, err = q.Feed(ctx, suspect, "index-pack", "--strict", "--stdin"); err != nil {
			return err
		}
		q.pack = "objects/pack/pack-" + strings.TrimSpace(strings.TrimPrefix(name, "pack"))
	}
	if kind, err := q.Git(ctx, "cat-file", "-t", commit); err != nil || kind != "commit\n" {
		return fmt.Errorf("%.12s is no commit", commit)
	}
	_, err = q.Git(ctx, slices.Concat([]string{"rev-list", "--objects", "--quiet", commit}, known)...)
	return err
}

// writeObjects takes loose objects and packs, and no index or other file that speaks of them.
func (q *quarantine) writeObjects(ctx context.Context, album *snapshot.Album, s snapshot.Snapshot) error {
	objects, err := album.Find(s.Git, "common/objects")
	if err != nil {
		return err
	}
	return album.Walk(&objects, func(name string, e snapshot.Entry) error {
		folder, file, _ := strings.Cut(name, "/")
		loose := len(folder) == 2 && gitdir.IsID(folder+file)
		if e.Kind != snapshot.File || !loose && (folder != "pack" || !strings.HasSuffix(file, ".pack")) {
			return nil
		}
		content, err := album.Content(e)
		if err != nil {
			return err
		}
		if !loose {
			_, err := q.Feed(ctx, strings.NewReader(string(content)), "index-pack", "--stdin")
			return err
		}
		return errors.Join(os.MkdirAll(q.Path("objects/"+folder), 0o700), os.WriteFile(q.Path("objects/"+name), content, 0o600))
	})
}

func (q *quarantine) dropObjects() error {
	entries, err := os.ReadDir(q.Path("objects"))
	for _, entry := range entries {
		if entry.Name() != "info" {
			err = errors.Join(err, os.RemoveAll(q.Path("objects/"+entry.Name())))
		}
	}
	return errors.Join(err, os.Mkdir(q.Path("objects/pack"), 0o700))
}

// release copies the pack into a git folder. git sees it once it has its index.
func (q *quarantine) release(root *os.Root) error {
	if q.pack == "" {
		return nil
	}
	if err := root.MkdirAll("objects/pack", 0o777); err != nil {
		return err
	}
	for _, name := range []string{q.pack + ".pack", q.pack + ".idx"} {
		file, err := os.Open(q.Path(name))
		if err != nil {
			return err
		}
		err = putFile(root, name, "objects/pack/tmp_"+rand.Text(), file, 0o444, func() error { return nil })
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// putFile writes a file whole or not at all, by way of one that must not exist yet.
func putFile(root *os.Root, name, temporary string, content io.Reader, mode fs.FileMode, check func() error) error {
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Sync(), file.Close(), check()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary)
	}
	return err
}
