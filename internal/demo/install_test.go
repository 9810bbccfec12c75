//go:build full && linux

package demo_test

import (
	"debug/elf"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// This tests the last commit, not the working tree: a file that git ignores, or
// that was never added, is what would break it.
func TestEachWayToInstallRunsTheDemoForAnOrdinaryUser(t *testing.T) {
	if _, err := os.Stat(filepath.Join(testkit.Root(t), ".git")); err != nil {
		testkit.Unavailable(t, "this test needs a git checkout")
	}
	for way, install := range map[string]string{
		"go install": `unset CGO_ENABLED; GOBIN=$1 go install ./cmd/playhead`, // with cgo, where there is a C compiler
		"archive": `go run ./internal/dist -targets linux/` + runtime.GOARCH + `
			cd dist; sha256sum -c SHA256SUMS; tar -xzf playhead_*.tar.gz --strip-components 1 -C "$1"; cd "$1"
			ls LICENSE docs/install.md man/man1/playhead-record.1 completions/playhead.bash completions/_playhead completions/playhead.fish
			grep -q modernc.org/sqlite THIRD_PARTY_LICENSES; grep -q xterm.js THIRD_PARTY_LICENSES`,
	} {
		t.Run(way, func(t *testing.T) {
			p := testkit.NewProject(t)
			shell(t, `git clone -q "$2" "$3"; cd "$3"; `+install+`; rm -rf "$3"`, p.Home, testkit.Root(t), filepath.Join(p.Temp, "clone"))
			binary := filepath.Join(p.Home, "playhead")
			if way == "archive" {
				wantStatic(t, binary)
			}

			p.Setenv("PATH", "/usr/bin:/bin")
			cmd := p.Command("demo", "--no-open")
			cmd.Path, cmd.SysProcAttr = binary, &syscall.SysProcAttr{}
			if os.Getuid() == 0 {
				shell(t, `chown -R 65534:65534 "$1"`, filepath.Dir(p.Home))
				cmd.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
			}
			d := startDemo(t, cmd)
			d.wantIdenticalReplays(t, 1)
			if page := d.call(t, http.MethodGet, "/", ""); !strings.Contains(page, "<script") {
				t.Errorf("the dashboard's page is %q", page)
			}
			if narration := d.interrupt(t); strings.Contains(narration, "do without") {
				t.Errorf("the demo had no sandbox:\n%s", narration)
			}
			wantEmpty(t, p.Dir, p.Temp)
		})
	}
}

func shell(t *testing.T, script string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func wantStatic(t *testing.T, binary string) {
	t.Helper()
	file, err := elf.Open(binary)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if libraries, err := file.ImportedLibraries(); err != nil || len(libraries) > 0 {
		t.Errorf("it needs %v (%v)", libraries, err)
	}
}
