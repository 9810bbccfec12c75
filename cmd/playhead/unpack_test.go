package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A draftPack is a sound pack's files, for a test to spoil.
type draftPack map[string]string

// swap replaces the first match of a pattern in one file.
func swap(name, pattern, with string) func(draftPack) {
	return func(d draftPack) {
		at := regexp.MustCompile(pattern).FindStringIndex(d[name])
		d[name] = d[name][:at[0]] + with + d[name][at[1]:]
	}
}

func (d draftPack) addBlob(content string) string {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	d["blobs/"+sum] = content
	return sum
}

func (d draftPack) firstBlob() string { return slices.Sorted(maps.Keys(d))[0] }

func (d draftPack) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "blobs"), 0o700))
	for name, content := range d {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

// zip writes the files below a prefix, and after them entries that only have a header.
func (d draftPack) zip(t *testing.T, prefix string, more ...*zip.FileHeader) string {
	t.Helper()
	file := must(os.Create(filepath.Join(t.TempDir(), "pack.zip")))(t)
	archive := zip.NewWriter(file)
	for name, content := range d {
		fmt.Fprint(must(archive.Create(prefix+name))(t), content)
	}
	for _, header := range more {
		must(archive.CreateRaw(header))(t)
	}
	check(t, archive.Close())
	check(t, file.Close())
	return file.Name()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func spoiledTexts() map[string]func(draftPack) {
	const run, calls = "run.json", "calls.jsonl"
	withOutput := func(line string) func(draftPack) {
		return func(d draftPack) { swap(run, `"output": \[`, `"output": ["`+d.addBlob(line+"\n")+`",`)(d) }
	}
	return map[string]func(draftPack){
		`has no run.json`:                             func(d draftPack) { delete(d, run) },
		`has no calls.jsonl`:                          func(d draftPack) { delete(d, calls) },
		`run.json:2: playhead_pack: .*upgrade`:        swap(run, `"playhead_pack": 1`, `"playhead_pack": 2`),
		`run.json:1: .*array in place of an object`:   func(d draftPack) { d[run] = "[]" },
		`run.json:\d+: it is cut off`:                 func(d draftPack) { d[run] = d[run][:200] },
		`run.json:1: .*UTF-16`:                        swap(run, `^`, "\xff\xfe"),
		`run.json:3: id: "../../x"`:                   swap(run, `"id": "\w+"`, `"id": "../../x"`),
		`run.json:3: "id" cannot be a JSON number`:    swap(run, `"id": "\w+"`, `"id": 7`),
		`run.json:4: name: .*control character`:       swap(run, `"notes"`, `"a\u001b[2J"`),
		`run.json:5: kind: "saved"`:                   swap(run, `"record"`, `"saved"`),
		`run.json:9: command.1: .*control character`:  swap(run, `"agent.py"`, `"a\nb"`),
		`command.1: "a.u202eb" holds a control`:       swap(run, `"agent.py"`, `["a\u202eb"]`),
		`command.1: it is neither`:                    swap(run, `"agent.py"`, `{}`),
		`wiring.variables: "LD_PRELOAD"`:              swap(run, `AWS_REGION`, `LD_PRELOAD`),
		`AWS_REGION: "a.example/"`:                    swap(run, `eu-west-3`, `a.example/`),
		`workspace: "/a/../b"`:                        swap(run, `"workspace": "[^"]*"`, `"workspace": "/a/../b"`),
		`workspace: "/else" is not inside`:            swap(run, `"workspace": "[^"]*"`, `"workspace": "/else"`),
		`workspace: "/" is not safe to mount on`:      swap(run, `"workspace": "[^"]*"`, `"workspace": "/"`),
		`files.root: "/usr/bin" is not safe`:          swap(run, `"root": "[^"]*"`, `"root": "/usr/bin"`),
		`sessions.0.id: "../x"`:                       swap(run, `"output":`, `"sessions": [{"id": "../x"}], "output":`),
		`wiring.keys.0: "\*"`:                         swap(run, `ANTHROPIC_API_KEY`, `*`),
		`run.json:\d\d: "today" is not a time`:        swap(run, `"started": "[^"]*"`, `"started": "today"`),
		`wiring.settled: "login=a b"`:                 swap(run, `"keys":`, `"settled": {"login": "a b"}, "keys":`),
		`start_commit: "--all"`:                       swap(run, `"start_commit": "\w+"`, `"start_commit": "--all"`),
		`status: "running"`:                           swap(run, `"finished"`, `"running"`),
		`exit_code: 256`:                              swap(run, `"exit_code": 0`, `"exit_code": 256`),
		`redactions: .*more than 500000 steps`:        swap(run, `"output":`, `"redactions": [{"pattern": "/`+strings.Repeat("a{1000}", 1100)+`/"}], "output":`),
		`redactions: `:                                swap(run, `"output":`, `"redactions": [{"pattern": "/(/"}], "output":`),
		`files.branch: "../x"`:                        swap(run, `"branch": "main"`, `"branch": "../x"`),
		`run.json:\d+: files.start.\d.path: "../up"`:  swap(run, `"style.txt"`, `"../up"`),
		`path: "/abs"`:                                swap(run, `"style.txt"`, `"/abs"`),
		`path: ".GIT" is not a path inside`:           swap(run, `"style.txt"`, `".GIT"`),
		`path: "style.txt/x" is not inside folders`:   swap(run, `"out/summary.txt"`, `"style.txt/x"`),
		`mode: "4755"`:                                swap(run, `"mode": "\d+"`, `"mode": "4755"`),
		`calls.jsonl:1: n: -1`:                        swap(calls, `"n":1`, `"n":-1`),
		`calls.jsonl:2: n: 1 is not between 2`:        swap(calls, `"n":2`, `"n":1`),
		`calls.jsonl:1: "status" cannot be a JSON`:    swap(calls, `"status":200`, `"status":"ok"`),
		`calls.jsonl:1: status: 42`:                   swap(calls, `"status":200`, `"status":42`),
		`calls.jsonl:1: input_tokens: -5`:             swap(calls, `"input_tokens":\d+`, `"input_tokens":-5`),
		`calls.jsonl:1: origin: "file://x"`:           swap(calls, `"origin":"[^"]*"`, `"origin":"file://x"`),
		`calls.jsonl:2: follows: 2`:                   swap(calls, `"follows":1`, `"follows":2`),
		`calls.jsonl:2: it is not JSON`:               swap(calls, `\n`, "\n<<<<<<< HEAD\n"),
		`calls.jsonl:2: it ends after 1 calls`:        swap(calls, `\n.*\n`, "\n"),
		`calls.jsonl:1: request: "../run.json" does`:  swap(calls, `"header":"\w+"`, `"header":"../run.json"`),
		`calls.jsonl:1: request: .* do not fit`:       swap(calls, `"at":\d+`, `"at":9999`),
		`calls.jsonl:2: request: .*that are not`:      swap(calls, `"count":1`, `"count":99`),
		`calls.jsonl:1: request: .*a header's line`:   func(d draftPack) { swap(calls, `"header":"\w+"`, `"header":"`+d.addBlob("A b: c\n")+`"`)(d) },
		`blobs/\w+:1: at_us: -1`:                      withOutput(`{"at_us":-1,"stream":"o"}`),
		`blobs/\w+:1: text: .*terminal's size`:        withOutput(`{"at_us":0,"stream":"r","text":"60000x60000"}`),
		`blobs/\w+ is missing`:                        func(d draftPack) { delete(d, d.firstBlob()) },
		`blobs/\w+ does not match its SHA-256`:        func(d draftPack) { d[d.firstBlob()] += "x" },
		`blobs/notes.txt: it is a stray`:              func(d draftPack) { d["blobs/notes.txt"] = "" },
		`blobs/\w+: it is a stray, since nothing`:     func(d draftPack) { d.addBlob("smuggled") },
		`run.json:1: it holds more than \d+ values`:   swap(run, `"start": \[`, `"start": [`+strings.Repeat("{},", 1<<20)),
		`calls.jsonl:\d+: it has too many lines`:      swap(calls, `^`, strings.Repeat("\n", 1<<20)),
		`calls.jsonl:2: .*more than \d+ pieces|there`: swap(calls, `\{"call":1,`, strings.Repeat(`{"call":1,"count":1},`, 260_000)+`{"call":1,`),
	}
}

// spoiledContainers write packs that are at fault in what files they have.
func spoiledContainers(t *testing.T, sound draftPack) map[string]string {
	t.Helper()
	folder := func(spoil func(dir string) error) string {
		dir := sound.write(t)
		check(t, spoil(dir+"/"))
		return dir
	}
	linked := func(name string) string {
		return folder(func(dir string) error {
			away := filepath.Join(t.TempDir(), "moved")
			check(t, os.Rename(dir+name, away))
			return os.Symlink(away, dir+name)
		})
	}
	grown := func(name string, size int64) string {
		return folder(func(dir string) error { return os.Truncate(dir+name, size) })
	}
	name := func(i int) string { return fmt.Sprintf("blobs/%064x", i) }
	link := &zip.FileHeader{Name: name(0)}
	link.SetMode(fs.ModeSymlink | 0o777)
	var many []*zip.FileHeader
	for i := range 17 {
		many = append(many, &zip.FileHeader{Name: name(i), UncompressedSize64: 256 << 20})
	}
	cut := sound.zip(t, "")
	check(t, os.Truncate(cut, 300))
	return map[string]string{
		`run.json: it is a link`:                  linked("run.json"),
		`blobs: it is a link`:                     linked("blobs"),
		`blobs/\w+: it is a link`:                 linked(sound.firstBlob()),
		`blobs/0+1: it is a link, a folder`:       folder(func(dir string) error { return os.Mkdir(dir+name(1), 0o700) }),
		`blobs/0+2: .*special file`:               folder(func(dir string) error { return syscall.Mkfifo(dir+name(2), 0o600) }),
		`run.json: it is larger than 16 MiB`:      grown("run.json", 16<<20+1),
		`blobs/\w+: it is larger than 256 MiB`:    grown(sound.firstBlob(), 256<<20+1),
		`: with it the pack is larger than 4 GiB`: grown("calls.jsonl", 4<<30),
		`calls.jsonl:3: it is larger than 16 MiB`: grown("calls.jsonl", 3<<30),
		`blobs/0+: it is a link`:                  sound.zip(t, "", link),
		`\.\./x: that name leads out`:             sound.zip(t, "", &zip.FileHeader{Name: "../x"}),
		`/x: that name leads out`:                 sound.zip(t, "", &zip.FileHeader{Name: "/x"}),
		`run.json: the zip has it twice`:          sound.zip(t, "", &zip.FileHeader{Name: "run.json"}),
		`blobs/0+: it is larger than 256 MiB`:     sound.zip(t, "", &zip.FileHeader{Name: name(0), UncompressedSize64: 1 << 63}),
		`blobs/0+f: .*larger than 4 GiB`:          sound.zip(t, "", many...),
		`is cut off`:                              cut,
		`no such file`:                            "absent",
	}
}

func TestABadPackIsRefusedAndTheStoreIsUnchanged(t *testing.T) {
	t.Parallel()
	p := newNotesProject(t)
	p.MustRun("pack", "notes", "-o", "../sound")
	sound := draftPack(packFiles(t, filepath.Join(p.Dir, "../sound")))
	bad := spoiledContainers(t, sound)
	for message, spoil := range spoiledTexts() {
		draft := maps.Clone(sound)
		spoil(draft)
		bad[message] = draft.write(t)
	}
	before := p.packText(".playhead")
	for message, path := range bad {
		cmd := p.Command("unpack", path)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 2 || !regexp.MustCompile(message).Match(output) {
			t.Errorf("want a refusal with %q, got %v: %s", message, cmd.ProcessState, output)
		}
		if p.packText(".playhead") != before {
			t.Fatalf("the store changed with %q", message)
		}
	}
	if runtime.GOOS == "linux" {
		for _, message := range []string{`blobs/\w+: it is larger than 256 MiB`, `calls.jsonl:3: it is larger than 16 MiB`, `blobs/0+f: .*larger than 4 GiB`} {
			p.wantRefused("ulimit -d 200000; playhead unpack "+bad[message], "which is the limit")
		}
		p.wantRefused("ulimit -d 200000; playhead unpack "+bad[`redactions: .*more than 500000 steps`], "steps")
	}
}

func TestAPackAsPeopleHandItOn(t *testing.T) {
	t.Parallel()
	p := newNotesProject(t)
	p.MustRun("pack", "notes", "-o", "../sound")
	d := draftPack(packFiles(t, filepath.Join(p.Dir, "../sound")))
	swap("run.json", `\{`, "\ufeff"+`{"imported": false, "external": false, "from_a_later_version": [1],`)(d)
	swap("calls.jsonl", `\n`, "\r\n\r\n")(d)
	d["README.md"] = "how it broke"
	p.MustRun("unpack", d.zip(t, "bug/", &zip.FileHeader{Name: "__MACOSX/bug/._run.json"}), "--name", "copy")
	run := shownRun(t, p.Project, "copy")
	wantEqual(t, "imported, whatever it claims", run.Imported, true)
	wantEqual(t, "calls", len(run.Calls), 2)
	wantRefusal(t, p.Run("unpack", "../sound", "--name", "copy"), "already named")
}
