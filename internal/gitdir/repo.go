// Package gitdir reads git's files without running git, which would run
// whatever a repository's settings name.
//
// [Find] returns the [Repo] around a folder. An agent may have written any of
// its files, so what cannot be read counts as absent.
package gitdir

import (
	"crypto/sha1"
	"crypto/sha256"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/playhead/playhead/internal/smallfile"
)

// A Repo is one checkout of a repository.
type Repo struct {
	Worktree string
	Own      string // the git folder with this checkout's HEAD and index
	Common   string // the one that all worktrees share; Own, unless this is a linked one
}

// At returns the git folders that a checkout's .git is or names, whether or not they exist.
func At(checkout string) Repo {
	own := filepath.Join(checkout, ".git")
	if target, linked := strings.CutPrefix(smallfile.FirstLine(own), "gitdir: "); linked {
		own = from(checkout, target)
	}
	return Repo{checkout, own, CommonOf(own)}
}

// CommonOf returns the git folder that a worktree's own one belongs to.
func CommonOf(own string) string {
	return from(own, smallfile.FirstLine(filepath.Join(own, "commondir")))
}

// Find returns the checkout around dir.
func Find(dir string) (Repo, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if repo := At(dir); repo.Exists() {
			return repo, true
		}
		if dir == filepath.Dir(dir) {
			return Repo{}, false
		}
	}
}

// Exists reports whether there is a repository.
func (r Repo) Exists() bool { return r.Own != "" && r.readHead() != "" }

func (r Repo) readHead() string { return smallfile.FirstLine(filepath.Join(r.Own, "HEAD")) }

// Config returns the repository's settings, without the files that they include.
func (r Repo) Config() Config { return ReadConfig(filepath.Join(r.Common, "config")) }

// IDSize returns the length of the repository's object ids, in bytes.
func (r Repo) IDSize() int {
	if r.Config().Last("extensions.objectformat") == "sha256" {
		return sha256.Size
	}
	return sha1.Size
}

// Head returns the commit that is checked out, if there is one.
func (r Repo) Head() string {
	head := r.readHead()
	if head == "ref: refs/heads/.invalid" {
		// The refs are in a reftable. Reading them runs no hook or filter.
		out, _ := exec.Command("git", "--git-dir", r.Own, "rev-parse", "--verify", "--quiet", "HEAD").Output()
		head = string(out)
	}
	return Resolve(head, func(name string) string { return smallfile.Read(filepath.Join(r.Common, name)) })
}

// Resolve returns the commit that the text of a HEAD file stands for, or "".
// read returns a file of the common git folder.
func Resolve(head string, read func(name string) string) string {
	value := strings.TrimSpace(head)
	if ref, symbolic := strings.CutPrefix(value, "ref: "); symbolic && filepath.IsLocal(ref) {
		if value = strings.TrimSpace(read(ref)); value == "" {
			value = packedRef(read("packed-refs"), ref)
		}
	}
	if !IsID(value) {
		return ""
	}
	return value
}

func packedRef(packed, ref string) string {
	for line := range strings.Lines(packed) {
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref {
			return commit
		}
	}
	return ""
}

// IsID reports whether text is an object's id in full.
func IsID(text string) bool {
	return (len(text) == 2*sha1.Size || len(text) == 2*sha256.Size) && strings.Trim(text, "0123456789abcdef") == ""
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
