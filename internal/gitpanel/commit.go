package gitpanel

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/diff"
)

// Stage stages one changed file, or for "" all of them.
func (p *Panel) Stage(ctx context.Context, path string) error {
	files, err := p.unstaged(ctx)
	if err != nil {
		return err
	}
	// `git add` would look into submodules, with their own settings.
	return p.forEach(ctx, files, path, "update-index", "--add", "--remove", "--replace", "--")
}

// Unstage is the reverse of [Panel.Stage], and leaves the files as they are.
func (p *Panel) Unstage(ctx context.Context, path string) error {
	files, err := p.compare(ctx, "--cached")
	if err != nil {
		return err
	}
	return p.forEach(ctx, files, path, "--literal-pathspecs", "reset", "--quiet", "--")
}

// forEach gives a command the files that are wanted. No other path can reach it.
func (p *Panel) forEach(ctx context.Context, files []diff.File, wanted string, command ...string) error {
	const batch = 200
	var paths []string
	for _, file := range files {
		if wanted == "" || wanted == file.Path {
			paths = append(paths, file.Path)
		}
	}
	if len(paths) == 0 {
		return fmt.Errorf("%w: there is no such change any more", ErrRefused)
	}
	for some := range slices.Chunk(paths, batch) {
		if _, err := p.git(ctx, slices.Concat(command, some)...); err != nil {
			return err
		}
	}
	return nil
}

// Commit commits what is staged, if that is still the [Status.Tree] that the person saw.
func (p *Panel) Commit(ctx context.Context, seen, message string) error {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
	parent := p.repo.Head()
	switch busy := p.busy(); {
	case busy != "":
		return fmt.Errorf("%w: a %s is under way here; finish it in a terminal", ErrRefused, busy)
	case message == "" || strings.ContainsRune(message, 0):
		return fmt.Errorf("%w: a commit needs a message", ErrRefused)
	}
	tree, err := p.line(ctx, "write-tree")
	if err != nil {
		return err
	}
	args := []string{"commit-tree", "-m", message, tree}
	if parent != "" {
		args = append(args, "-p", parent)
		if before, _ := p.line(ctx, "rev-parse", parent+"^{tree}"); before == tree {
			return fmt.Errorf("%w: nothing is staged", ErrRefused)
		}
	}
	if tree != seen {
		return fmt.Errorf("%w: what is staged has changed since you saw it; look again", ErrRefused)
	}
	commit, err := p.line(ctx, args...)
	if err != nil {
		return err
	}
	subject, _, _ := strings.Cut(message, "\n")
	_, err = p.git(ctx, "update-ref", "-m", "commit: "+subject, "HEAD", commit, parent)
	return err
}
