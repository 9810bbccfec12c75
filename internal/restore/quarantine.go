package restore

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/snapshot"
	"github.com/playhead/playhead/internal/termtext"
)

// A quarantine is a temporary bare repository that borrows the person's objects,
// and nothing else of theirs. It is the only place where git is run.
type quarantine struct {
	dir  string
	pack string // of the objects that have passed, without its extension; empty for none
}

func newQuarantine(ctx context.Context, repo gitdir.Repo) (*quarantine, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("--branch needs git to check the commits: install it, or use --merge")
	}
	dir, err := os.MkdirTemp("", "playhead-branch-")
	if err != nil {
		return nil, err
	}
	q := &quarantine{dir: dir}
	args := []string{"init", "--bare", "--quiet", "--template="}
	if repo.IDSize() == sha256.Size {
		args = append(args, "--object-format=sha256")
	}
	if _, err = q.git(ctx, args...); err == nil {
		// A link needs no quoting, whatever the repository's path is.
		err = errors.Join(os.Symlink(filepath.Join(repo.Common, "objects"), q.path("lent")),
			os.WriteFile(q.path("objects/info/alternates"), []byte("../lent\n"), 0o600))
	}
	if shallow := smallfile.Read(filepath.Join(repo.Common, "shallow")); err == nil && shallow != "" {
		err = os.WriteFile(q.path("shallow"), []byte(shallow), 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, q.remove())
	}
	return q, nil
}

func (q *quarantine) path(name string) string { return filepath.Join(q.dir, name) }
func (q *quarantine) remove() error           { return os.RemoveAll(q.dir) }

func (q *quarantine) git(ctx context.Context, args ...string) (string, error) {
	return q.feed(ctx, nil, args...)
}

// feed runs git with nobody's settings.
func (q *quarantine) feed(ctx context.Context, input io.Reader, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin = q.dir, input
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + q.dir, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}
	output, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("git %s: %s", args[0], termtext.Flatten(string(exit.Stderr), 400))
	}
	return string(output), err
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
	name, err := q.feed(ctx, strings.NewReader(revisions), "pack-objects", "--quiet", "--revs", "--local", "--non-empty", "--delta-base-offset", "suspect")
	if err != nil {
		return err
	}
	if err := q.dropObjects(); err != nil {
		return err
	}
	if name = strings.TrimSpace(name); name != "" {
		suspect, err := os.Open(q.path("suspect-" + name + ".pack"))
		if err != nil {
			return err
		}
		defer suspect.Close()
		if name, err = q.feed(ctx, suspect, "index-pack", "--strict", "--stdin"); err != nil {
			return err
		}
		q.pack = "objects/pack/pack-" + strings.TrimSpace(strings.TrimPrefix(name, "pack"))
	}
	if kind, err := q.git(ctx, "cat-file", "-t", commit); err != nil || kind != "commit\n" {
		return fmt.Errorf("%.12s is no commit", commit)
	}
	_, err = q.git(ctx, slices.Concat([]string{"rev-list", "--objects", "--quiet", commit}, known)...)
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
			_, err := q.feed(ctx, strings.NewReader(string(content)), "index-pack", "--stdin")
			return err
		}
		return errors.Join(os.MkdirAll(q.path("objects/"+folder), 0o700), os.WriteFile(q.path("objects/"+name), content, 0o600))
	})
}

func (q *quarantine) dropObjects() error {
	entries, err := os.ReadDir(q.path("objects"))
	for _, entry := range entries {
		if entry.Name() != "info" {
			err = errors.Join(err, os.RemoveAll(q.path("objects/"+entry.Name())))
		}
	}
	return errors.Join(err, os.Mkdir(q.path("objects/pack"), 0o700))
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
		file, err := os.Open(q.path(name))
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

type treeBlob struct {
	id         []byte
	executable bool
}

// parseTree reads the output of ls-tree -r -z.
func parseTree(listing string) map[string]treeBlob {
	blobs := map[string]treeBlob{}
	for line := range strings.SplitSeq(listing, "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 3 {
			id, _ := hex.DecodeString(fields[2])
			blobs[name] = treeBlob{id, fields[0] == "100755"}
		}
	}
	return blobs
}
