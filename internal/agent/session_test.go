package agent

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/environ"
)

func TestACommandKeepsItsOptionsAndLosesItsPromptAndSession(t *testing.T) {
	for _, c := range []struct{ recorded, headless, interactive string }{
		{"claude old --model opus", "claude --model opus -p -- new", "claude --model opus -- new"},
		{"npx claude -p -c --add-dir a b --verbose old", "npx claude --add-dir a b --verbose -p -- new", "npx claude --add-dir a b --verbose -- new"},
		{"claude --resume id --fork-session --unknown -- --old", "claude --unknown -p -- new", "claude --unknown -- new"},
		{"claude -w tree old", "claude -w tree -p -- new", "claude -w tree -- new"},
		{"claude -w -p old", "claude -p -- new", "claude -- new"},
		{"codex -a never resume --last old -i a.png", "codex exec -- new", "codex -a never -- new"},
		{"codex -c a=b exec --json resume id old", "codex exec -c a=b --json -- new", "codex -c a=b --json -- new"},
		{"gemini -r latest --yolo -i old -m=pro", "gemini --yolo -m=pro --prompt=new", "gemini --yolo -m=pro"},
		{"opencode run -s id --fork -m a/b old words", "opencode run -m a/b -- new", "opencode -m a/b"},
		{"opencode --mini --prompt old", "opencode run -- new", "opencode --mini"},
	} {
		command, _ := ReadCommand(strings.Fields(c.recorded))
		for headless, want := range map[bool]string{true: c.headless, false: c.interactive} {
			args, typed := command.With(Opening{Text: "new", Send: true, Headless: headless})
			if got := strings.Join(args, " "); got != want || strings.HasSuffix(got, "new") == (typed.Text == "new") {
				t.Errorf("%s became %q, with %q to type; want %q", c.recorded, got, typed.Text, want)
			}
		}
	}
	command, _ := ReadCommand([]string{"codex", "exec", "--", "resume"})
	if _, resumes := command.Resumes(); resumes {
		t.Error("a prompt was taken for a command")
	}
}

func sessionLaunch(t *testing.T, args ...string) *Launch {
	env := environ.Env{"HOME": t.TempDir()}
	return &Launch{Args: args, Dir: t.TempDir(), Scratch: t.TempDir(), Own: env, Env: env, OnDisk: func(path string) string { return path }}
}

func wantMore(t *testing.T, f Follower, last bool, want string) {
	t.Helper()
	if got, err := f.More(last); err != nil || string(got) != want {
		t.Fatalf("got %q (%v), want %q", got, err, want)
	}
}

func TestAFileIsFollowedByWholeLines(t *testing.T) {
	dir := t.TempDir()
	f, write := followFile(dir, "*.jsonl", nil), func(text string) {
		if err := os.WriteFile(filepath.Join(dir, "s.jsonl"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const a, b, c = `{"a":1}` + "\n", `{"b":2}` + "\n", `{"c":3}` + "\n"
	wantMore(t, f, false, "")
	write(a + b[:4])
	wantMore(t, f, false, a)
	write(a + b + "\xff\n\n[1]\n{broken\n" + b)
	wantMore(t, f, false, b+b)
	write(a + c) // it took lines back
	wantMore(t, f, false, c)
	wantMore(t, f, true, "")
}

func TestNoLinkLeadsOutOfTheSessionFolder(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	login := filepath.Join(outside, "s.jsonl")
	for _, err := range []error{
		os.WriteFile(login, []byte(`{"token":"x"}`+"\n"), 0o600), os.Symlink(login, filepath.Join(dir, "s.jsonl")), os.Symlink(outside, filepath.Join(dir, "in")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	wantMore(t, followFile(dir, "s.jsonl", nil), true, "")
	wantMore(t, followFile(dir, "*/s.jsonl", nil), true, "")
	if err := new(Launch).writeSessionFile(dir, "in/new.jsonl", nil); err == nil {
		t.Error("a session was written through a link")
	}
	if id := claude().Locate(sessionLaunch(t), "../../../elsewhere", parseTime("")); id != "" {
		t.Errorf("%q passed for an id", id)
	}
}

func TestATranscriptNamesNoPath(t *testing.T) {
	l := sessionLaunch(t, "codex")
	if err := codex().Resume(l, []byte(`{"payload":{"id":"../../x"}}`+"\n")); err != nil {
		t.Fatal(err)
	}
	if made := newestFiles(codexRollouts(l), "*/*/*/rollout-*-"+l.Args[2]+".jsonl", parseTime("")); len(made) != 1 || strings.Contains(l.Args[2], "/") {
		t.Errorf("got the files %q and the command %q", made, l.Args)
	}
	for _, a := range []Agent{codex(), opencode()} {
		for _, text := range []string{"\n", "{}\n", "\xff", `{"session":{"id":"--help"}}` + "\n"} {
			if err := a.Resume(sessionLaunch(t, a.Name), []byte(text)); err == nil {
				t.Errorf("%s resumed %q", a.Name, text)
			}
		}
	}
}

func TestOpencodeMessagesAreKeptOnceCompleteAndCanBeUndone(t *testing.T) {
	l := sessionLaunch(t, "opencode")
	l.Own["OPENCODE_DB"] = filepath.Join(t.TempDir(), "opencode.db")
	db, err := sql.Open("sqlite", l.Own["OPENCODE_DB"])
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const session, end = "ses_00000000000000000000000000", "0000000000000000000000000"
	f := followOpencode(l, session)
	var text []byte
	for _, step := range []struct {
		change string
		want   []EntryKind
	}{
		{`CREATE TABLE session (id, slug, project_id, directory, title, version, time_created, time_updated);
			CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, session_id, data);
			INSERT INTO session (id) VALUES (?1); INSERT INTO message VALUES ('msg_1' || ?2, ?1, 1, '{"role":"user"}')`, []EntryKind{Note}},
		{`INSERT INTO part VALUES ('prt_1' || ?2, 'msg_1' || ?2, ?1, '{"type":"text","text":"hi"}');
			INSERT INTO message VALUES ('msg_2' || ?2, ?1, 2, '{"role":"assistant"}')`, []EntryKind{Prompt}},
		{`UPDATE message SET data = '{"role":"assistant","time":{"completed":3}}' WHERE session_id = ?1 AND id = 'msg_2' || ?2`, []EntryKind{Answer}},
		{`DELETE FROM message WHERE session_id = ?1 AND id = 'msg_2' || ?2`, []EntryKind{Note}},
	} {
		if _, err := db.Exec(step.change, session, end); err != nil {
			t.Fatal(err)
		}
		f.(*opencodeFollower).stamp = "" // the file's clock is coarser than this test
		more, err := f.More(false)
		var got []EntryKind
		for line := range strings.Lines(string(more)) {
			got = append(got, opencodeEntry(line).Kind)
		}
		if text = append(text, more...); err != nil || !slices.Equal(got, step.want) {
			t.Fatalf("after %s got %s (%v)", step.change, more, err)
		}
	}
	if err := opencode().Resume(l, text); err != nil {
		t.Fatal(err)
	}
	export := readSettings(l.First[2])
	if gjson.Get(export, "messages.#.parts.0.text").Raw != `["hi"]` || gjson.Get(export, "messages.#").Int() != 1 || strings.Contains(export, end) {
		t.Errorf("want the one prompt under new ids, got %s", export)
	}
}
