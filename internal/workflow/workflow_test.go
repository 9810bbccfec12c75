package workflow

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/config"
)

func TestBuiltInWorkflowsHaveNoMistake(t *testing.T) {
	entries := NewCatalog(nil).List()
	for _, entry := range entries {
		if entry.Mistake != nil {
			t.Error(*entry.Mistake)
		}
	}
	if len(entries) != 3 {
		t.Errorf("got %+v, want three", entries)
	}
}

func findOwn(text string) error {
	_, err := NewCatalog(map[string]string{workflowFile("review"): text, promptFile("blank"): " \n"}).Find("review")
	return err
}

func TestAMistakeHasItsFileAndLine(t *testing.T) {
	const first = "[[after]]\nname = 'a'\ncheck = 'command'\nrun = 'true'\n\n[[after]]\n" // six lines
	for text, want := range map[string]string{
		"\nrole = ":                            "2: ",
		"role = 'a'\n\nrole = 'b'":             "3: key role is already defined",
		"\nrole =\u00a0'a'":                    "2: this line has a no-break space",
		"\nroll = 'a'":                         `2: unknown key "roll"`,
		"\ncontext = 3":                        "2: a TOML integer does not belong here",
		"\nrole = 'nobody'":                    `2: role: there is no prompt "nobody"`,
		"\ntask = 'blank'":                     "2: task: playhead.d/prompts/blank.md is empty",
		"\ntimeout = 'soon'":                   `2: timeout: "soon" is no length of time`,
		"\ncontext = ['../x']":                 `2: context: "../x" is not inside`,
		"\ncontext = ['.git/config']":          `2: context: ".git/config" looks like a secret`,
		"\ncontext = ['[a']":                   `2: context: "[a" is no pattern`,
		"\n[after]\nrun = 'true'":              "2: ",
		"after = [\n{run = 'a'},\n{to = 'b'}]": "3: after: a step needs one of",
		"[[before]]\ncheck = 'command'\nrun = 'a'\nretries = 1": "4: retries: the agent has not run yet",

		first + "name = 'b'":                                              "6: after: a step needs one of",
		first + "rum = 'b'":                                               `7: unknown key "after.rum"`,
		first + "action = 'mkdir'":                                        `7: action: there is no action "mkdir"`,
		first + "check = 'make test'":                                     `7: check: there is no check "make test"`,
		first + "action = 'copy_file'\nfrom = 'a'":                        "6: after: copy_file needs to",
		first + "approval = 'a'\nrun = 'b'":                               "8: run: this step has no use for it",
		first + "approval = 'a'\non_failure = 'warn'":                     "8: on_failure: this step has no use for it",
		first + "action = 'remove_file'\npath = '/etc/hosts'":             `8: path: "/etc/hosts" is not inside`,
		first + "action = 'remove_file'\npath = ''":                       `8: path: "" is not inside`,
		first + "action = 'remove_file'\npath = 'a/../.git/HEAD'":         "8: path: \"a/../.git/HEAD\" is in .git",
		first + "run = 'a'\nargs = ['${HOME}']":                           "8: args: ${HOME} is neither",
		first + "run = 'if true'":                                         "7: run: the script cannot be read",
		first + "check = 'command'\nrun = ' '":                            "8: run: it is empty",
		first + "check = 'env_exists'\nvariable = '$A'":                   `8: variable: "$A" is no name`,
		first + "run = 'a'\nif_failed = 'b'":                              `8: if_failed: no earlier check is named "b"`,
		first + "run = 'a'\nif_failed = 'a'":                              `8: if_failed: the workflow ends when "a" fails`,
		first + "check = 'command'\nrun = 'b'\nname = 'a'":                `9: name: another check is named "a"`,
		first + "check = 'command'\nrun = 'b'\nretries = 99":              "9: retries: it is a number from 0 to 10",
		first + "check = 'command'\nrun = 'b'\nretries = 1\nprompt = 'x'": `10: prompt: there is no prompt "x"`,
	} {
		if err := findOwn(text); err == nil || !strings.HasPrefix(err.Error(), workflowFile("review")+":"+want) {
			t.Errorf("%q\n gives %v\n want %s", text, err, want)
		}
	}
}

func TestADamagedWorkflowIsReadOrHasALine(t *testing.T) {
	whole, random := NewCatalog(nil).builtIn[workflowFile("implement")], rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		a, b := random.IntN(len(whole)), random.IntN(len(whole))
		text := whole[:a] + whole[b:]
		if err := findOwn(text); err != nil {
			if line, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), workflowFile("review")+":"), ":"); strings.Trim(line, "0123456789") != "" || line == "0" {
				t.Fatalf("%q gives %v", text, err)
			}
		}
	}
}

func TestFilesFromWindowsAreRead(t *testing.T) {
	root := t.TempDir()
	path := filepath.Join(root, workflowFile("review"))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("\xff\xfer\x00o\x00l\x00e\x00=\x00'\x00f\x00i\x00x\x00'\x00\r\x00\n\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	recipes, err := config.ReadRecipes(root)
	if w, mistake := NewCatalog(recipes).Find("review"); err != nil || mistake != nil || w.Role != "fix" {
		t.Errorf("got %+v, %v, %v", w, err, mistake)
	}
}

func TestNoInputClosesItsFence(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		var text strings.Builder
		for range random.IntN(30) {
			text.WriteString([]string{"`", "```", "\n", "a", "\x00"}[random.IntN(5)])
		}
		fence, rest, _ := strings.Cut(fenced(text.String()), "\n")
		if strings.Index(rest, fence) != len(rest)-len(fence) || strings.Contains(rest, "\x00") {
			t.Fatalf("%q is fenced as %q", text.String(), fenced(text.String()))
		}
	}
}

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{"a${X}b${Y}": "a${X!}b${Y!}", "$${X}": "${X}", "$X ${": "$X ${", "$${${X}": "${${X!}"} {
		if got := expand(text, func(name string) string { return "${" + name + "!}" }); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestALiveLogMasksWhatComesInPieces(t *testing.T) {
	t.Setenv("SHOP_TOKEN", "made-up-and-of-no-known-shape")
	m, err := newMasker(config.Config{})
	if err != nil {
		t.Fatal(err)
	}
	const key = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	var shown strings.Builder
	l := &log{masker: m, live: func(text string) { shown.WriteString(text) }}
	for _, b := range []byte("one made-up-and-of-no-known-shape\n-----BEGIN PRIVATE KEY-----\n" + key + "\n" + key + "\n-----END PRIVATE KEY-----\ntwo\x07\n") {
		_, _ = l.Write([]byte{b})
	}
	if got := shown.String(); strings.Contains(got, key) || strings.Contains(got, "made-up") || strings.Contains(got, "\x07") || !strings.Contains(got, "\ntwo") {
		t.Errorf("the log shows %q", got)
	}
}
