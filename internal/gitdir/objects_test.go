package gitdir

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/smallfile"
)

func TestAnObjectIsFoundWhereverGitKeepsIt(t *testing.T) {
	const commit = `; cd lender; seq 40 | while read n; do echo $n >$n; done; git add .
		git -c user.name=T -c user.email=t@example.com commit -qm one
		git rev-list --objects --no-object-names HEAD >../present; echo none | git hash-object --stdin >../absent; `
	for name, script := range map[string]string{
		"loose":    "git init -q lender" + commit + "mv ../lender ../repo",
		"packed":   "git init -q lender" + commit + "git gc -q; mv ../lender ../repo",
		"SHA-256":  "git init -q --object-format=sha256 lender" + commit + "git gc -q; mv ../lender ../repo",
		"borrowed": "git init -q lender" + commit + "git gc -q; git clone -q --shared . ../repo",
	} {
		t.Run(name, func(t *testing.T) {
			dir := inScratch(t, script)
			repo := At(filepath.Join(dir, "repo"))
			for list, want := range map[string]bool{"present": true, "absent": false} {
				for id := range strings.SplitSeq(strings.TrimSpace(smallfile.Read(filepath.Join(dir, list))), "\n") {
					if repo.HasObject(id) != want {
						t.Errorf("HasObject(%q) is not %t", id, want)
					}
				}
			}
		})
	}
}
