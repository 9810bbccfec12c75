package diff

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// randomLines draws from so many different lines; few make a diff ambiguous.
func randomLines(r *rand.Rand, count, kinds int, newline string) []string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf("line %d%s", r.IntN(kinds), newline)
	}
	return list
}

func mutate(r *rand.Rand, base []string, changes, kinds int, newline string) []string {
	list := slices.Clone(base)
	for range changes {
		at := r.IntN(len(list) + 1)
		list = slices.Replace(list, at, min(len(list), at+r.IntN(3)), randomLines(r, r.IntN(3), kinds, newline)...)
	}
	return list
}

func patched(t *testing.T, before string, hunks []Hunk) string {
	t.Helper()
	old, done := lines(before), 0
	var after []string
	for _, hunk := range hunks {
		after, done = append(after, old[done:hunk.OldStart-1]...), hunk.OldStart-1
		if hunk.NewStart != len(after)+1 {
			t.Fatalf("a hunk starts at new line %d, after %d lines", hunk.NewStart, len(after))
		}
		for _, line := range hunk.Lines {
			text := line.Text
			if !line.NoNewline {
				text += "\n"
			}
			if line.Kind != '+' {
				if old[done] != text {
					t.Fatalf("line %d is %q, and the hunk says %q", done+1, old[done], text)
				}
				done++
			}
			if line.Kind != '-' {
				after = append(after, text)
			}
		}
	}
	return strings.Join(append(after, old[done:]...), "")
}

func TestHunksTurnOneTextIntoTheOther(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		kinds, scale := 2+r.IntN(1<<r.IntN(14)), 1<<r.IntN(9)
		base := randomLines(r, r.IntN(4*scale), kinds, "\n")
		before, after := strings.Join(base, ""), strings.Join(mutate(r, base, r.IntN(scale+1), kinds, "\n"), "")
		if r.IntN(4) == 0 {
			after = strings.TrimSuffix(after, "\n")
		}
		if got := patched(t, before, Text(before, after)); got != after {
			t.Fatalf("patching %q gave %q, want %q", before, got, after)
		}
	}
}

func TestManySmallChangesStaySmall(t *testing.T) {
	var before, after strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&before, "line %d\n}\n", i)
		if i%10 == 0 {
			after.WriteString("changed ")
		}
		fmt.Fprintf(&after, "line %d\n}\n", i)
	}
	hunks := Text(before.String(), after.String())
	if len(hunks) != 5000 || hunks[1].Header() != "@@ -18,7 +18,7 @@" {
		t.Errorf("5000 changed lines gave %d hunks", len(hunks))
	}
}

func TestMergeMarksConflicts(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"two insertions at one place", "a\nz\n", "a\nb\nz\n", "a\nc\nz\n", "a\n<<<<<<< now\nb\n=======\nc\n>>>>>>> run\nz\n"},
		{"both added", "", "same\nb\nend\n", "same\nc\nend\n", "same\n<<<<<<< now\nb\n=======\nc\n>>>>>>> run\nend\n"},
		{"no final newline", "a", "b", "c", "<<<<<<< now\nb\n=======\nc\n>>>>>>> run\n"},
		{"CRLF", "a\r\n", "b\r\n", "c", "<<<<<<< now\r\nb\r\n=======\r\nc\r\n>>>>>>> run\r\n"},
	} {
		if got, conflicts := Merge(c.base, Version{"now", c.ours}, Version{"run", c.theirs}); got != c.want || conflicts != 1 {
			t.Errorf("%s: %d conflicts in %q, want %q", c.name, conflicts, got, c.want)
		}
	}
}

// keepSide resolves every conflict for one side.
func keepSide(merged string, ours bool) string {
	var kept strings.Builder
	keep := true
	for line := range strings.Lines(merged) {
		switch line[0] {
		case '<':
			keep = ours
		case '=':
			keep = !ours
		case '>':
			keep = true
		default:
			if keep {
				kept.WriteString(line)
			}
		}
	}
	return kept.String()
}

// Lines that repeat leave a choice of diffs, and so of merges: here none does.
func TestMergeAgreesWithGit(t *testing.T) {
	git, dir := testkit.Need(t, "git", "install git"), t.TempDir()
	r := rand.New(rand.NewPCG(3, 4))
	const kinds = 1 << 40
	clean, conflicted := 0, 0
	for range 300 {
		newline := []string{"\n", "\r\n"}[r.IntN(2)]
		base := randomLines(r, 2+r.IntN(40), kinds, newline)
		shared := mutate(r, base, r.IntN(2), kinds, newline)
		texts := map[string]string{"base": strings.Join(base, "")}
		for _, name := range []string{"now", "run"} {
			if texts[name] = strings.Join(mutate(r, shared, r.IntN(4), kinds, newline), ""); r.IntN(5) == 0 {
				texts[name] = strings.TrimSuffix(texts[name], newline)
			}
		}
		for name, text := range texts {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		cmd := exec.Command(git, "merge-file", "-p", "now", "base", "run")
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		want, err := cmd.Output()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			t.Fatal(err)
		}
		got, conflicts := Merge(texts["base"], Version{"now", texts["now"]}, Version{"run", texts["run"]})
		// git may cut the same conflict into other pieces.
		if (conflicts > 0) != (err != nil) || keepSide(got, true) != keepSide(string(want), true) || keepSide(got, false) != keepSide(string(want), false) {
			t.Fatalf("merging %q\ngave %q\ngit  %q", texts, got, want)
		}
		if conflicts > 0 {
			conflicted++
		} else {
			clean++
		}
	}
	if clean < 50 || conflicted < 50 {
		t.Errorf("%d clean merges and %d with conflicts are too few to tell", clean, conflicted)
	}
}

func TestMergeWithOneChangeGivesThatChange(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		list := randomLines(r, r.IntN(30), 3, "\n")
		base, changed := Version{Text: strings.Join(list, "")}, Version{Text: strings.Join(mutate(r, list, 3, 3, "\n"), "")}
		for _, sides := range [][2]Version{{base, changed}, {changed, base}, {changed, changed}} {
			if got, conflicts := Merge(base.Text, sides[0], sides[1]); got != changed.Text || conflicts > 0 {
				t.Fatalf("merging %q into %q gave %q", sides, base.Text, got)
			}
		}
	}
}
