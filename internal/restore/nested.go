package restore

import (
	"path"
	"slices"

	"github.com/playhead/playhead/internal/snapshot"
)

// otherRepositories returns the clones and submodules here of which the run had
// nothing, and notes them as skipped. To delete their files around a .git that
// stays would leave them neither as they were then nor as they are.
func (p *planner) otherRepositories() (folders []string, err error) {
	err = p.album.Walk(p.now, func(name string, e snapshot.Entry) error {
		folder := path.Dir(name)
		isNamed := slices.ContainsFunc(p.scope, func(named string) bool { return snapshot.Holds(folder, named) })
		if e.Name != ".git" || folder == "." || isNamed || !p.scope.has(folder) {
			return nil
		}
		then, err := p.album.Find(p.wanted.Files, folder)
		if err != nil || then.Kind != snapshot.Absent && then.Kind != snapshot.Folder {
			return err
		}
		held := 0
		if err = p.album.Walk(&then, func(string, snapshot.Entry) error { held++; return nil }); held == 0 {
			folders = append(folders, folder)
			p.Skipped = append(p.Skipped, Note{folder, "a repository of its own, which the run did not have; name it to delete its files"})
		}
		return err
	})
	return folders, err
}
