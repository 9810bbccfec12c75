package snapshot

// A Change is one path that differs between two trees.
type Change struct {
	Path          string
	Before, After Entry
}

// IsFolder reports whether only a folder came, went or changed its mode.
func (c Change) IsFolder() bool { return c.Before.Kind <= Folder && c.After.Kind <= Folder }

// IsLeftOut reports whether either side is a file whose content is not known.
func (c Change) IsLeftOut() bool { return c.Before.Kind == LeftOut || c.After.Kind == LeftOut }

// Matters reports whether git would see the change. The rest of a mode comes
// from the umask, which is no part of a run.
func (c Change) Matters() bool {
	const executable = 0o100
	return !c.IsFolder() && !c.IsLeftOut() &&
		(c.Before.Kind != c.After.Kind || c.Before.Sum != c.After.Sum || (c.Before.Mode^c.After.Mode)&executable != 0)
}

// Compare returns the changes from one tree to another, parents first. Either
// may be nil. What is ignored on one side is skipped on both.
func (a *Album) Compare(from, to *Entry) ([]Change, error) {
	c := comparison{album: a}
	err := c.folders(from, to, "", 0)
	return c.changes, err
}

type comparison struct {
	album   *Album
	changes []Change
	seen    int
}

func (c *comparison) folders(from, to *Entry, path string, depth int) error {
	if from != nil && to != nil && from.Kind == to.Kind && from.Sum == to.Sum {
		return nil
	}
	old, err := c.album.list(from)
	if err != nil {
		return err
	}
	now, err := c.album.list(to)
	if c.seen += len(old) + len(now); depth > maxDepth+3 || c.seen > 4*maxEntries {
		return errTooDeep
	}
	for err == nil && len(old)+len(now) > 0 {
		before, after := &Entry{}, &Entry{}
		var name string
		if len(now) == 0 || len(old) > 0 && old[0].Name <= now[0].Name {
			before, name, old = old[0], old[0].Name, old[1:]
		}
		if len(now) > 0 && (name == "" || now[0].Name == name) {
			after, name, now = now[0], now[0].Name, now[1:]
		}
		if !before.equal(after) && before.Kind != Ignored && after.Kind != Ignored {
			err = c.add(Change{join(path, name), *before, *after}, depth)
		}
	}
	return err
}

func (c *comparison) add(change Change, depth int) error {
	before, after := &change.Before, &change.After
	if before.Kind != Folder || after.Kind != Folder || before.Mode != after.Mode {
		c.changes = append(c.changes, change)
	}
	if change.IsLeftOut() || before.Kind != Folder && after.Kind != Folder {
		return nil
	}
	return c.folders(before, after, change.Path, depth+1)
}
