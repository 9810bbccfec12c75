package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/view"
)

// noteTaker is a small agent: it sends its notes, and adds the answer to them.
const noteTaker = `import json, os, urllib.request
SYSTEM = "You take notes.\nBe brief.\nBe kind."
PROMPT = "Sum these up"
def ask(messages):
    body = json.dumps({"model": "claude-sonnet-4-5", "system": [{"type": "text", "text": SYSTEM}], "messages": messages})
    request = urllib.request.Request(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body.encode(), {"x-api-key": os.environ["ANTHROPIC_API_KEY"]})
    return messages + [{"role": "assistant", "content": json.load(urllib.request.urlopen(request))["content"][0]["text"]}]
talk = ask([{"role": "user", "content": "Read " + open("notes/today.txt").read() + open("style.txt").read()}])
open("notes/today.txt", "a").write(talk[-1]["content"])
talk = ask(talk + [{"role": "user", "content": PROMPT}])
os.mkdir("out")
open("out/summary.txt", "w").write(talk[-1]["content"])
print(talk[-1]["content"], os.environ.get("AWS_REGION"))
`

// newNotesProject returns a repository with a recording of noteTaker, named notes.
// style.txt was uncommitted then, and old/gone.txt deleted.
func newNotesProject(t *testing.T) restoreProject {
	t.Helper()
	testkit.Need(t, "python3", "install Python")
	p := newRestoreProject(t)
	p.Setenv("ANTHROPIC_API_KEY", "sk-made-up-for-the-notes")
	p.WriteFile("agent.py", noteTaker)
	p.sh(`mkdir notes old; echo "call ada@corp.example" > notes/today.txt; echo untouched > notes/other.txt; echo x > old/gone.txt
		git init -q; git add -A; git commit -qm first; echo plainly > style.txt; rm -r old
		AWS_REGION=eu-west-3 playhead record --name notes -- python3 agent.py`)
	return p
}

// clone returns a fresh clone at another path, with another home and no key or provider.
func (p restoreProject) clone(flags string) restoreProject {
	p.t.Helper()
	other := newRestoreProject(p.t)
	other.Unsetenv("ANTHROPIC_BASE_URL")
	other.sh(fmt.Sprintf("git clone -q %s file://%s .", flags, p.Dir))
	return other
}

// packFiles returns a folder's files by their paths.
func packFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = string(must(os.ReadFile(filepath.Join(dir, name)))(t))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func (p restoreProject) packText(dir string) string {
	return fmt.Sprint(packFiles(p.t, filepath.Join(p.Dir, dir)))
}

func TestAPackReplaysInAnotherClone(t *testing.T) {
	t.Parallel()
	author := newNotesProject(t)
	wantText(t, author.sh("playhead pack notes -o ../bug.zip").Stderr, "2 calls", "3 files (1 uncommitted at the start) on top of commit")
	zip := filepath.Join(author.Dir, "../bug.zip")

	p := author.clone("")
	p.sh("echo later > notes/other.txt; git commit -qam later; rm agent.py")
	wantText(t, p.MustRun("unpack", zip).Stderr, "imported", "python3 agent.py")
	theirs, ours := shownRun(t, author.Project, "notes"), shownRun(t, p.Project, "notes")
	wantEqual(t, "imported", ours.Imported, true)
	wantText(t, p.MustRun("runs").Stdout, "record, imported")
	wantText(t, p.MustRun("show", "notes").Stdout, "imported  yes")
	ours.Imported, ours.Agent.Path = false, theirs.Agent.Path
	wantEqual(t, "the run", jsonText(ours), jsonText(theirs))

	replayed := p.MustRun("replay", "notes", "--yes", "--strict")
	wantEqual(t, "the output, with the recording's region", replayed.Stdout, "re: Sum these up eu-west-3\n")
	replay := listedRuns(t, p.Project)[0]
	wantEqual(t, "the replay is imported and sandboxed", replay.Imported && replay.Sandboxed, true)

	p.MustRun("restore", "notes", "--at", "0", "--to", "../start")
	wantEqual(t, "the files at the start", fmt.Sprint(packFiles(t, filepath.Join(p.Dir, "../start"))), fmt.Sprint(map[string]string{
		"agent.py": noteTaker, "notes/other.txt": "untouched\n", "notes/today.txt": "call ada@corp.example\n", "style.txt": "plainly\n",
	}))
	p.sh("test ! -e ../start/old")
}

func TestAPackSaysWhichCommitItNeeds(t *testing.T) {
	t.Parallel()
	author := newNotesProject(t)
	author.sh("playhead pack notes -o ../changed; playhead pack notes -o ../all --files all; playhead pack notes -o ../none --files none")
	fetch := "git fetch origin " + strings.TrimSpace(author.sh("git rev-parse HEAD").Stdout)
	for scope, has := range map[string][2]bool{"changed": {true, false}, "all": {true, true}, "none": {false, false}} {
		text := author.packText("../" + scope)
		wantEqual(t, scope, [2]bool{strings.Contains(text, "out/summary.txt"), strings.Contains(text, "untouched")}, has)
	}

	p := newRestoreProject(t)
	p.WriteFile("mine.txt", "mine")
	wantText(t, p.MustRun("unpack", filepath.Join(author.Dir, "../changed")).Stderr, fetch)
	wantRefusal(t, p.Run("replay", "notes", "--yes"), fetch, "--files current")
	wantRefusal(t, p.Run("restore", "notes"), fetch)
	wantEqual(t, "the checkout", p.ReadFile("mine.txt"), "mine")

	wantText(t, p.MustRun("unpack", filepath.Join(author.Dir, "../all")).Stderr, "goes without its name")
	p.MustRun("replay", "last", "--yes", "--strict")
}

func TestTheSameRunGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	p := newNotesProject(t)
	p.sh("playhead pack notes -o ../a; playhead pack notes -o ../a.zip; git add -A; git commit -qm more; echo mine > ../a/README")
	first := packFiles(t, filepath.Join(p.Dir, "../a"))
	p.sh("TZ=Asia/Tokyo playhead pack notes -o ../a; playhead pack notes -o ../b.zip; cmp ../a.zip ../b.zip")
	p.sh("export PLAYHEAD_DIR=$PWD/../other; playhead unpack ../a.zip; playhead pack notes -o ../c; echo mine > ../c/README")
	for _, dir := range []string{"../a", "../c"} {
		if again := packFiles(t, filepath.Join(p.Dir, dir)); !maps.Equal(first, again) {
			t.Errorf("%s differs:\n%v\n%v", dir, first, again)
		}
	}
	wantRefusal(t, p.Run("pack", "notes", "-o", "notes"), "not a pack")
	wantRefusal(t, p.Run("pack", "notes", "-o", "agent.py"), "not a pack")
	wantRefusal(t, p.Run("pack", "notes", "-o", "-"), "a folder or a zip")
}

func TestAPackKeepsEveryByteThroughGitsLineEnds(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	bodies := []string{"a\r\nb\nc\r%0D%25", "{\n\t\"messages\": [\n{\"a\": 1}\n]}", "\x00\xff\r\n", "", `{"text":"a\nb\\n, {"}`}
	p.sh("git init -q; git commit -qm first --allow-empty")
	agent := startPuppet(t, p.Project, "record", "--", "sh", "-c", "printf '\\377\\r\\n'\n\t"+puppetScript)
	for i, body := range bodies {
		agent.post(messagesURL, body)
		p.WriteFile(fmt.Sprint("file", i), body)
	}
	agent.wantEnd(0)
	p.sh(`playhead pack last -o goldens/a; echo 'goldens/** text eol=crlf' > .gitattributes; git add -A; git commit -qm golden`)

	clone := p.clone("")
	wantText(t, clone.ReadFile("goldens/a/run.json"), "\r\n")
	clone.sh("playhead unpack goldens/a; playhead restore last --to ../end")
	for i, body := range bodies {
		wantEqual(t, "the request", storedBody(clone.Project, i+1, "--request"), body)
		wantEqual(t, "the file", clone.ReadFile(fmt.Sprint("../end/file", i)), body)
	}
	wantEqual(t, "the command", jsonText(firstRun(t, clone.Project).Command), jsonText(firstRun(t, p.Project).Command))
	wantEqual(t, "the output", clone.MustRun("show", "last", "--output").Stdout, p.MustRun("show", "last", "--output").Stdout)
}

func TestAPackDoesNotRepeatAHistory(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	agent := recordPuppet(t, p.Project)
	var turns []string
	var last string
	for i := range 60 {
		turns = append(turns, fmt.Sprintf(`{"role":"user","content":"turn %d"}`, i))
		last = `{"model":"m","messages":[` + strings.Join(turns[max(0, i-40):], ",") + `]}`
		agent.post(messagesURL, last)
	}
	agent.wantEnd(0)
	p.MustRun("pack", "last", "-o", "../long")
	lines := strings.Split(strings.TrimSpace(p.ReadFile("../long/calls.jsonl")), "\n")
	if wantEqual(t, "lines", len(lines), 60); len(lines[59]) > len(lines[1])+40 {
		t.Errorf("the lines grow:\n%s\n%s", lines[1], lines[59])
	}
	unpacked := decodeInto[view.Run](t, p.MustRun("unpack", "../long", "--json").Stdout)
	wantEqual(t, "the copy's calls", unpacked.CallCount, 60)
	wantEqual(t, "the last request", storedBody(p.Project, 60, "--request"), last)
}

func TestPackingRunsNothingOfTheRepositorys(t *testing.T) {
	t.Parallel()
	p := newNotesProject(t)
	p.sh(`echo '* filter=x' > .git/info/attributes
		for key in core.fsmonitor filter.x.clean filter.x.smudge; do git config $key "touch $PWD/../ran"; done
		playhead pack notes -o ../p; playhead unpack ../p; playhead restore last --to ../end; test ! -e ../ran`)
}
