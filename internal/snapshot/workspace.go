package snapshot

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/gitdir"
)

// workspacePolicy keeps what git would, bar secrets and what is too large.
type workspacePolicy struct {
	source       *Source
	repositories *repositories
	private      []inode // folders to omit
	outputs      []inode

	mu       sync.Mutex
	envFiles []identity // so that another name for one, or a new one, does not get it stored
}

// A scope is what decides whether the names in a folder are ignored.
type scope struct {
	repo     *repository
	rules    *ignoreRules
	excluded bool // the folder is, and is walked only for its tracked files
}

func newWorkspacePolicy(source *Source) *workspacePolicy {
	p := &workspacePolicy{source: source, repositories: newRepositories(source)}
	var stat unix.Stat_t
	for _, path := range source.privateFolders() {
		if unix.Stat(path, &stat) == nil {
			p.private = append(p.private, stampOf(&stat).inode)
		}
	}
	for _, file := range source.Outputs {
		// Unlike Fd, this leaves the file's blocking mode alone.
		if conn, err := file.SyscallConn(); err == nil {
			_ = conn.Control(func(fd uintptr) {
				if unix.Fstat(int(fd), &stat) == nil {
					p.outputs = append(p.outputs, stampOf(&stat).inode)
				}
			})
		}
	}
	return p
}

func (p *workspacePolicy) enter(at *place, names []string) {
	has := func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found
	}
	if at.depth == 0 || has(".git") && !at.excluded {
		at.repo = p.repositories.at(at.path)
		at.rules = at.repo.rules
	}
	if at.excluded {
		at.rules = (*ignoreRules)(nil).with(at.path, "*")
	} else if has(".gitignore") {
		text, _ := at.read(".gitignore", MaxFileSize, &at.stat) // git does not follow a link here either
		at.rules = at.rules.with(at.path, string(text))
	}
	first, _ := slices.BinarySearch(names, ".env")
	for _, name := range names[first:] {
		if !strings.HasPrefix(name, ".env") {
			break
		}
		if gitdir.IsEnvFile(name) && at.repo.object(join(at.path, name)) == nil {
			p.noteEnvFile(at, name)
		}
	}
}

// noteEnvFile looks where a link leads, but opens nothing.
func (p *workspacePolicy) noteEnvFile(at *place, name string) {
	if unix.Fstatat(int(at.handle), name, &at.stat, 0) != nil || !at.is(unix.S_IFREG) || at.stat.Size == 0 || p.isEnvFile(at) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.envFiles = append(p.envFiles, stampOf(&at.stat).identity)
}

func (p *workspacePolicy) isEnvFile(at *place) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Contains(p.envFiles, stampOf(&at.stat).identity)
}

func (p *workspacePolicy) entry(w *walk, at *place, name string, before *Entry) (*Entry, error) {
	if isReserved(name) {
		if at.depth == 0 || name == ".playhead" {
			return nil, nil
		}
		return ignored(Entry{Name: name}, before), nil
	}
	if err := at.lstat(name, &at.stat); err != nil {
		return nil, err
	}
	now, isFolder := stampOf(&at.stat), at.is(unix.S_IFDIR)
	unchanged := before != nil && before.stamp == now
	e := Entry{Name: name}
	if unchanged && at.rulesStand {
		e.excluded = before.excluded
	} else {
		e.excluded = at.rules.exclude(join(at.path, name), isFolder)
	}
	switch {
	case isFolder && slices.Contains(p.private, now.inode):
		return nil, nil
	case e.excluded && !at.repo.tracks(join(at.path, name)), slices.Contains(p.outputs, now.inode):
		return ignored(e, before), nil
	case isFolder:
		return &Entry{Name: name, Kind: Folder, excluded: e.excluded}, nil
	case unchanged && e.excluded == before.excluded && !gitdir.IsEnvFile(name):
		return before, nil
	case at.is(unix.S_IFLNK):
		return p.link(w, at, e, before)
	case at.is(unix.S_IFREG):
		return p.file(w, at, e, before)
	}
	return ignored(e, before), nil
}

// isReserved also knows the spellings that mean the same on a Mac.
func isReserved(name string) bool {
	return name[0] == '.' && (strings.EqualFold(name, ".git") || strings.EqualFold(name, ".playhead"))
}

func ignored(e Entry, before *Entry) *Entry {
	if before != nil && before.Kind == Ignored {
		return before
	}
	return &Entry{Name: e.Name, Kind: Ignored}
}

func (p *workspacePolicy) link(w *walk, at *place, e Entry, before *Entry) (*Entry, error) {
	if e.Kind = Link; w.measuring {
		return &e, nil
	}
	target, err := at.readLink(e.Name)
	if err != nil {
		return nil, err
	}
	return w.leaf(at, e, target, before)
}

func (p *workspacePolicy) file(w *walk, at *place, e Entry, before *Entry) (*Entry, error) {
	leaveOut := func(reason Reason, size int64) (*Entry, error) {
		e.Kind, e.Reason, e.Size, e.stamp = LeftOut, reason, size, stampOf(&at.stat).settledBy(w.began)
		return &e, nil
	}
	var object []byte
	if gitdir.IsEnvFile(e.Name) {
		if object = at.repo.object(join(at.path, e.Name)); object == nil {
			return leaveOut(EnvFile, 0)
		}
	}
	if e.Kind, e.Size = File, at.stat.Size; w.measuring && e.Size <= MaxFileSize {
		return &e, nil
	}
	data, err := at.read(e.Name, MaxFileSize, &at.stat)
	switch {
	case errors.Is(err, errTooLarge):
		return leaveOut(TooLarge, at.stat.Size)
	case err != nil:
		return nil, err
	case object != nil && !gitdir.Shares(object, e.Name, string(data)), object == nil && p.isEnvFile(at):
		return leaveOut(EnvFile, 0)
	case p.source.HoldsSecret != nil && p.source.HoldsSecret(data):
		return leaveOut(HoldsSecret, 0)
	}
	return w.leaf(at, e, data, before)
}
