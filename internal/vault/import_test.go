package vault

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestImportReadsValuesAsProgramsDo(t *testing.T) {
	l := newLab(t)
	path := filepath.Join(l.dir, ".env")
	text := "\ufeffA = pa#ss\t# why\nexport B='it\\n${X}'\nC=\"one\\ntwo\nthree \\\"q\\\"\"\nD=${A}x\nE= # none\nA=pa#ss\nPATH=/bin"
	l.ok(os.WriteFile(path, []byte(strings.ReplaceAll(text, "\n", "\r\n")), 0o600))
	result, err := l.vault().Import(Import{Path: path})
	l.ok(err)
	l.wantValue("A", "pa#ss")
	l.wantValue("B", `it\n${X}`)
	l.wantValue("C", "one\ntwo\nthree \"q\"")
	left, _ := os.ReadFile(path)
	if len(result.Left) != 3 || strings.Contains(string(left), "pa#ss") || !strings.Contains(string(left), "vault\r\nD=${A}x\r\n") {
		t.Errorf("%v are left in %q", result.Left, left)
	}
}

func TestABadImportChangesNothing(t *testing.T) {
	for text, want := range map[string]string{
		"A=hunter2\nhunter2\n":          "line 2: it is neither",
		"A=\"x\ny\"\nB=\"hunter2\n":     "line 3: its quote is never closed",
		"A='hun'ter2'\n":                "follows the closing quote",
		"A=hunter2\nA=hunter3\n":        "line 2: A has another value",
		"A=hunter2\rB=hunter3\r":        "lone carriage return",
		"A=hunter2\nB=hunter\x00more\n": "zero byte",
		"# nothing\n":                   "no NAME=value",
	} {
		l := newLab(t)
		path := filepath.Join(l.dir, ".env")
		l.ok(os.WriteFile(path, []byte(text), 0o600))
		_, err := l.vault().Import(Import{Path: path})
		l.fails(err, want)
		secrets, _ := l.vault().List()
		if now, _ := os.ReadFile(path); string(now) != text || len(secrets) > 0 || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: the file has %q and the vault %v after: %v", text, now, secrets, err)
		}
	}
}

func TestImportRemovesOnlyWhatItTook(t *testing.T) {
	piece := rapid.SampledFrom([]string{"A=", "B=", "\nA=", "\nB=", "x", "\n", "\r\n", `"`, "'", `\`, " #", " "})
	rapid.Check(t, func(t *rapid.T) {
		text := "A=first\n" + strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "pieces"), "")
		if kept := without(text, nil); kept != text {
			t.Fatalf("%q became %q", text, kept)
		}
		before, _, err := Import{Names: []string{"B"}}.choose(text)
		if err != nil {
			return
		}
		rest := without(text, []string{"A"})
		after, _, err := Import{Names: []string{"B"}}.choose(rest)
		if err != nil || after[0].Value.Reveal() != before[0].Value.Reveal() || strings.Contains(rest, "first") {
			t.Fatalf("%q became %q: %v", text, rest, err)
		}
	})
}
