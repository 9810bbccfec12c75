package gitdir

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/playhead/playhead/internal/smallfile"
)

// inScratch runs a script in a new folder that is also its home.
func inScratch(t testing.TB, script string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return dir
}

const trackEnvFiles = `; long=a/$(printf %0200d 0); mkdir -p $long b
	for f in .env.test $long/.env $long/other b/.env .env; do echo text >$f; done; git add .env.test a b; `

func TestIndexIsReadInEachOfGitsFormats(t *testing.T) {
	for name, script := range map[string]string{
		"version 2": "git init -q" + trackEnvFiles,
		"version 3": "git init -q" + trackEnvFiles + "git update-index --skip-worktree .env.test",
		"version 4": "git init -q" + trackEnvFiles + "git update-index --index-version 4",
		"split":     "git init -q" + trackEnvFiles + "git update-index --split-index",
		"SHA-256":   "git init -q --object-format=sha256" + trackEnvFiles,
	} {
		t.Run(name, func(t *testing.T) {
			objects := At(inScratch(t, script)).ReadIndex()
			if names := slices.Sorted(maps.Keys(objects)); len(names) != 4 || names[0] != ".env.test" || names[3] != "b/.env" {
				t.Errorf("the tracked files are %q", names)
			}
			for name, object := range objects {
				if !IsBlob(object, "text\n") || !IsBlob(object, "text\r\n") || IsBlob(object, "other\n") {
					t.Errorf("%s has the id %x", name, object)
				}
			}
		})
	}
}

// An agent can write the index, and the host reads it.
func FuzzIndex(f *testing.F) {
	for _, version := range []string{"2", "4"} {
		f.Add([]byte(smallfile.Read(inScratch(f, "git init -q"+trackEnvFiles+"git update-index --index-version "+version) + "/.git/index")))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if rest := Timeless(data, 20); len(rest) > len(data) {
			t.Errorf("%d bytes have become %d", len(data), len(rest))
		}
	})
}
