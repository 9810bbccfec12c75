package gitdir

import (
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/smallfile"
)

const awkwardGitConfig = `# a comment
[Core] hooksPath = "my hooks" ; another
	bare
[includeIf "gitdir:~/a b/]#"]
	path = one\
two  three  # and this
[user]
	name = "  \"Ada\" \\ L"
`

func TestGitConfigIsReadAsGitReadsIt(t *testing.T) {
	listed := smallfile.Read(inScratch(t, "cat >config <<'EOF'\n"+awkwardGitConfig+"EOF\ngit config -f config -l >list") + "/list")
	config := parseConfig(awkwardGitConfig)
	var got strings.Builder
	for _, setting := range config {
		got.WriteString(strings.TrimSuffix(setting.Key+"="+setting.Value, "=true") + "\n")
	}
	if got.String() != listed {
		t.Errorf("got\n%sand git has\n%s", &got, listed)
	}
	if again := parseConfig(config.String()); !slices.Equal(again, config) {
		t.Errorf("written and read again, it is %q", again)
	}
}

func FuzzGitConfig(f *testing.F) {
	f.Add(awkwardGitConfig)
	f.Fuzz(func(t *testing.T, text string) {
		for _, setting := range parseConfig(text) {
			if setting.Key == "user.name" && len(parseConfig(Config{setting}.String())) != 1 {
				t.Errorf("%q is written as more than one setting", setting)
			}
		}
	})
}
