//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

var keepAs = flag.String("keep-as", "", "write what this version stores to a new `folder` of testdata/promised")

const keptSecret = "a value that only these tests have ever had"

// A keptState is what the version that wrote a folder said of it.
type keptState struct {
	RecoveryCode string
	Answers      []keptAnswer
}

type keptAnswer struct {
	Args   []string
	Stdout string
}

func TestWhatEarlierVersionsStoredOpensWhole(t *testing.T) {
	t.Parallel()
	if *keepAs != "" {
		keepState(t, filepath.Join("testdata/promised", *keepAs))
	}
	kept := must(filepath.Glob("testdata/promised/*/state.json"))(t)
	wantEqual(t, "whether any state is kept", len(kept) > 0, true)
	for _, file := range kept {
		from := must(filepath.Abs(filepath.Dir(file)))(t)
		t.Run(filepath.Base(from), func(t *testing.T) {
			testkit.Need(t, "curl", "install curl")
			p, state := testkit.NewProject(t), decodeInto[keptState](t, string(must(os.ReadFile(file))(t)))
			copyPrivately(t, filepath.Join(from, "store"), filepath.Join(p.Dir, ".playhead"))
			copyPrivately(t, filepath.Join(from, "config"), filepath.Dir(vaultFolder(p)))

			for _, answer := range state.Answers {
				got := p.MustRun(answer.Args...).Stdout
				if !slices.Contains(answer.Args, "--json") {
					wantEqual(t, fmt.Sprint(answer.Args), got, answer.Stdout)
				} else if lost := whatIsLost(decodeInto[any](t, answer.Stdout), decodeInto[any](t, got)); lost != "" {
					t.Errorf("%v: %s", answer.Args, lost)
				}
			}
			p.MustRun("replay", "--strict", "kept")
			p.MustRun("restore", "kept", "--to", filepath.Join(p.Temp, "restored"))
			wantEqual(t, "the restored file", p.ReadFile(filepath.Join(p.Temp, "restored/greeting.txt")), "hello\nworld\n")

			p.MustRun("vault", "rotate") // which opens every value with the old key
			pipeToVault(t, p, state.RecoveryCode, "recover")
			_, values := openWithAge(t, p, state.RecoveryCode)
			wantEqual(t, "the vault's value", values["TOKEN"], keptSecret)

			elsewhere := testkit.NewProject(t)
			elsewhere.MustRun("test", filepath.Join(from, "pack"))
			elsewhere.MustRun("unpack", filepath.Join(from, "pack"))
			wantEqual(t, "the pack's request", elsewhere.MustRun("show", "last", "--call", "1", "--request").Stdout, p.MustRun("show", "kept", "--call", "1", "--request").Stdout)
		})
	}
}

// whatIsLost compares JSON, where a later version may have added fields.
func whatIsLost(then, now any) string {
	object, isObject := then.(map[string]any)
	later, isStill := now.(map[string]any)
	for key := range object {
		if _, has := later[key]; !has {
			return "." + key + " is gone"
		} else if lost := whatIsLost(object[key], later[key]); lost != "" {
			return "." + key + lost
		}
	}
	list, _ := then.([]any)
	laterList, _ := now.([]any)
	if len(list) > 0 && len(list) == len(laterList) {
		for i := range list {
			if lost := whatIsLost(list[i], laterList[i]); lost != "" {
				return fmt.Sprintf("[%d]%s", i, lost)
			}
		}
	} else if (!isObject || !isStill) && !reflect.DeepEqual(then, now) {
		return fmt.Sprintf(" was %v, and is %v", then, now)
	}
	return ""
}

// keepState fills a store, a vault and a pack through the binary. It never writes over one that is kept.
func keepState(t *testing.T, to string) {
	t.Helper()
	if err := os.Mkdir(to, 0o755); err != nil {
		t.Fatal(err)
	}
	p := newTalker(t)
	p.Setenv("USER", "user")
	p.answers.Store("1", []byte(`[{"type": "text", "text": "I will add the world."}]`))
	p.WriteFile("greeting.txt", "hello\n")
	writeUserSettings(p.Project, "stall_timeout = \"10m\"\n\n[[price]]\nmodel = \"house-*\"\ninput = 3\noutput = 15\n")
	p.record("kept", `curl -sf -H 'Turn: 1' -H Content-Type:application/json "$ANTHROPIC_BASE_URL/v1/messages" `+
		`-d '{"model": "house-1", "messages": [{"role": "user", "content": "Greet the world."}]}' && echo world >>greeting.txt`)
	p.MustRun("pack", "kept", "-o", must(filepath.Abs(filepath.Join(to, "pack")))(t))
	state := keptState{RecoveryCode: recoveryCodePattern.FindString(pipeToVault(t, p.Project, keptSecret, "set", "TOKEN", "--host", "api.example.test"))}

	git := exec.Command("sh", "-ec", "git init -q; git config user.name user; git config user.email user@example.test; git add .; git commit -qm Greet")
	git.Dir, git.Env = p.Dir, p.Env
	must(git.Output())(t)
	for _, args := range [][]string{
		{"vault", "grant", "TOKEN"},
		{"thread", "add", "Manners", "--objective", "Be polite."},
		{"task", "add", "Farewell", "--thread", "Manners"},
		{"task", "run", "Farewell", "--", "sh", "-c", "echo bye >farewell.txt"},
		{"task", "comment", "Farewell", "That will do."},
		{"note", "add", "Style", "--text", "Short."},
		{"note", "append", "Style", "And plain."},
	} {
		p.MustRun(args...)
	}
	for _, question := range []string{
		"runs --json", "show kept --json", "show kept --call 1 --request", "show kept --call 1 --response", "log kept", "search world --json",
		"thread list --json", "task show Farewell --json", "note history Style --json", "vault list --json",
	} {
		args := strings.Fields(question)
		state.Answers = append(state.Answers, keptAnswer{args, p.MustRun(args...).Stdout})
	}
	copyPrivately(t, filepath.Join(p.Dir, ".playhead/playhead.db"), filepath.Join(to, "store/playhead.db"))
	copyPrivately(t, filepath.Dir(vaultFolder(p.Project)), filepath.Join(to, "config"))
	p.WriteFile(must(filepath.Abs(filepath.Join(to, "state.json")))(t), string(must(json.MarshalIndent(state, "", "  "))(t))+"\n")
}

// copyPrivately gives files the mode that playhead does, which git does not keep.
func copyPrivately(t *testing.T, from, to string) {
	t.Helper()
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, must(os.ReadFile(path))(t), 0o600))
	})
	if err != nil {
		t.Fatal(err)
	}
}
