package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/smallfile"
)

func settingsWith(t *testing.T, text string) (path string, read func() string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), ProjectFile)
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return path, func() string { return smallfile.Read(path) }
}

func TestEditsKeepAFileAsItWasSaved(t *testing.T) {
	t.Parallel()
	const text = "# Für uns\nstall_timeout = '1m'  # short\n\n[sandbox]\n# none yet\n"
	rule := Redaction{Pattern: `/a\d"/`, Path: "it's"}
	for name, save := range map[string]func(string) string{
		"plain":     func(s string) string { return s },
		"CRLF":      func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":       func(s string) string { return "\ufeff" + s },
		"UTF-16 BE": func(s string) string { return string(smallfile.EncodedLike([]byte("\xfe\xff"), []byte(s))) },
		"UTF-16 LE with CRLF": func(s string) string {
			return string(smallfile.EncodedLike([]byte("\xff\xfe"), []byte(strings.ReplaceAll(s, "\n", "\r\n"))))
		},
	} {
		path, read := settingsWith(t, save(text))
		for _, wantAdded := range []bool{true, false} {
			added, err := AddRedaction(path, rule)
			if want := save(text + "\n[[redact]]\npattern = '/a\\d\"/'\npath = \"it's\"\n"); err != nil || added != wantAdded || read() != want {
				t.Errorf("%s: added %t, %v, and got %q", name, added, err, read())
			}
		}
		if part, err := new(Config).addFile(path, "/"); err != nil || !slices.Equal(part.Redactions, []Redaction{rule}) {
			t.Errorf("%s: read %v, %v", name, part.Redactions, err)
		}
		if err := RemoveRedaction(path, rule); err != nil || read() != save(text) {
			t.Errorf("%s: %v, and got %q", name, err, read())
		}
		if info, _ := os.Stat(path); info.Mode().Perm()&0o004 != 0 {
			t.Errorf("%s: the mode became %v", name, info.Mode())
		}
	}
}

func TestRemovingARuleLeavesItsCommentsAndItsNeighbours(t *testing.T) {
	t.Parallel()
	const uuid, sandbox = "[[redact]]\npattern = \"uuid\"\n", "[sandbox]\nenv = ['A']"
	for text, want := range map[string]string{
		uuid + "\n[[redact]]\npattern = \"email\"\n\n" + sandbox:                                   uuid + "\n" + sandbox,
		"[[redact]]\npattern = \"email\"\n\n" + uuid:                                               uuid,
		"# why\n  [[ redact ]] # a\n  # b\n  \"pattern\" = \"\"\"\nemail\"\"\" # c [[x]]\n" + uuid: "# why\n  # a\n  # b\n  # c [[x]]\n" + uuid,
		"[[redact]]\nPattern = 'email'":                                                            "",
	} {
		path, read := settingsWith(t, text)
		if err := RemoveRedaction(path, Redaction{Pattern: "email"}); err != nil || read() != want {
			t.Errorf("%q became %q, %v", text, read(), err)
		}
	}
}

func TestAFileThatCannotBeEditedIsLeftAlone(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"redact = [{pattern = 'email'}]\n":                     "change it by hand",
		"\n[[redact]]\npattern = 'emails'\n":                   `:2: redact: "emails" is no pattern`,
		"[[redact]]\npattern = '/(?<=a)b/'\n":                  "no lookaround",
		"[[redact]]\npattern = 'email'\npath = 'a[?(@.b)]'\n":  "is no JSON path",
		"[[redact]]\npattern = 'email'\ngitleaks = 'a.toml'\n": "goes with the pattern secrets",
	} {
		path, read := settingsWith(t, text)
		_, err := AddRedaction(path, Redaction{Pattern: "uuid"})
		for _, err := range []error{err, RemoveRedaction(path, Redaction{Pattern: "email"})} {
			if err == nil || !strings.Contains(err.Error(), want) || read() != text {
				t.Errorf("%q gave %v, and became %q", text, err, read())
			}
		}
	}
}
