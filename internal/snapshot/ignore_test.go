package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func (l *lab) keptFiles() (paths []string) {
	for path, content := range l.contents(l.take().Files) {
		if content != "(ignored)" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func TestRandomRulesIgnoreWhatGitIgnores(t *testing.T) {
	l := labFor(t)
	l.sh(`git init -q; mkdir -p ../home/.config/git; for d in . a a/b a/b/a b 'x y'; do mkdir -p "$d"
		for f in a.c b.o ab '[a]' '#a' '!a' 'a ' '{a,b}' é -; do echo >"$d/$f"; done; done; git add a/b/b.o b/ab`)
	word := rapid.SampledFrom([]string{
		"a", "b", "ab", "*", "**", "?", "/", "/", "/**/", ".c", ".o", "[ab]", "[!a]", "[a-c]", "[]a]", "[[:alpha:]]", "[", `\[a]`, `\#`, `\!`, "#", " ", `\ `,
		"{a,b}", "é", "x y", "[a-]", `\`,
	})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!"}).Draw(t, "") + strings.Join(rapid.SliceOfN(word, 1, 4).Draw(t, ""), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		l.t = t
		for _, name := range []string{".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude"} {
			end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
			text := strings.Join(rapid.SliceOfN(line, 0, 4).Draw(t, name), end) + end
			check(t, os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o644))
		}
		want := strings.Split(strings.TrimSuffix(l.sh("git ls-files -z -co --exclude-standard"), "\x00"), "\x00")
		slices.Sort(want)
		if got := l.keptFiles(); !slices.Equal(got, want) {
			t.Fatalf("kept %q\nand git %q", got, want)
		}
	})
	l.t = t
}

func TestWhereRulesComeFrom(t *testing.T) {
	const files = "; mkdir -p node_modules sub; for f in a b node_modules/m sub/a sub/b; do echo >$f; done; "
	for name, c := range map[string]struct{ script, want string }{
		"no git":             {"printf '\\357\\273\\277a\\r\\n' >.gitignore" + files, ".gitignore b sub/b"},
		"the default file":   {"git init -q; mkdir -p ~/.config/git; echo b >~/.config/git/ignore" + files, "a node_modules/m sub/a"},
		"core.excludesFile":  {"git init -q; git config --global core.excludesFile '~/x'; echo a >~/x" + files, "b node_modules/m sub/b"},
		"a nested checkout":  {"git init -q; echo a >.git/info/exclude" + files + "git init -q sub; echo b >sub/.git/info/exclude", "b node_modules/m sub/a"},
		"a linked rule file": {"git init -q; echo a >~/x; ln -s ~/x .gitignore" + files, ".gitignore a b node_modules/m sub/a sub/b"},
	} {
		t.Run(name, func(t *testing.T) {
			l := labFor(t)
			l.sh(c.script)
			if got := strings.Join(l.keptFiles(), " "); got != c.want {
				t.Errorf("kept %s, want %s", got, c.want)
			}
		})
	}
}
