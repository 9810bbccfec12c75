//go:build linux && full

package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A chore readies a command that is about to be killed, or to meet a full disk.
// However that ends, check must find nothing lost. It says how far the command came.
type chore func(round string) (cmd *exec.Cmd, check func(testkit.Result) string)

func (s *soak) recording() chore {
	return func(round string) (*exec.Cmd, func(testkit.Result) string) {
		k := &talk{name: round, topic: round, calls: 8, sandboxed: s.random.IntN(2) == 0}
		return s.talkCommand(*k), func(ended testkit.Result) string {
			s.settle(k)
			runs := listedRuns(s.t, s.Project)
			if len(runs) == 0 || runs[0].Name != round {
				wantEqual(s.t, "the answers of a run that is not there", k.answered, 0)
				return "before the run began"
			}
			if runs[0].Status == trace.Running {
				s.t.Errorf("run %s still counts as live", round)
			}
			outcome := "in the run"
			if strings.Contains(ended.Stderr, "recording stopped") {
				wantEqual(s.t, "the answers that the agent had all the same", k.answered, k.calls)
				wantEqual(s.t, "the status", runs[0].Status, trace.Interrupted)
				k.answered, outcome = runs[0].CallCount, "the agent went on, and was told"
			} else {
				k.ended = ended.Code == 0
			}
			s.wantWhole(*k)
			s.keep(*k)
			return outcome
		}
	}
}

// writeTree fills a folder with files, half of whose names are the same for every word.
func (s *soak) writeTree(dir, word string) {
	for i := range 120 {
		name := fmt.Sprintf("tree/%d/%d%s", i%12, i, []string{"", word}[i/60])
		s.WriteFile(filepath.Join(dir, name), strings.Repeat(fmt.Sprintln(word, i), 400))
	}
}

// packed returns the pack of a talk whose chunks the store does not have.
func (s *soak) packed(topic string) (talk, string) {
	s.writeTree(s.Dir, topic)
	k := talk{name: topic, topic: topic, calls: 70}
	s.wantSuccess(s.talkCommand(k))
	s.settle(&k)
	pack := filepath.Join(s.t.TempDir(), "pack.zip")
	s.MustRun("pack", topic, "--files", "all", "-o", pack)
	s.MustRun("rm", topic)
	if err := os.RemoveAll(filepath.Join(s.Dir, "tree")); err != nil {
		s.t.Fatal(err)
	}
	return k, pack
}

func (s *soak) unpacking() chore {
	k, pack := s.packed("unpacked")
	id := decodeInto[struct{ ID string }](s.t, s.MustRun("unpack", pack, "--json").Stdout).ID
	return func(string) (*exec.Cmd, func(testkit.Result) string) {
		s.MustRun("rm", k.name)
		return s.Command("unpack", pack), func(ended testkit.Result) string {
			outcome := "the run was whole"
			if errors.Is(k.readBack(s.storeDir()), store.ErrNoRun) && ended.Code != 0 {
				outcome = "there was no run"
				s.MustRun("unpack", pack)
			}
			s.wantWhole(k)
			wantEqual(s.t, "the unpacked run's id", listedRuns(s.t, s.Project)[0].ID, id)
			return outcome
		}
	}
}

func (s *soak) collecting() chore {
	k, pack := s.packed("collected")
	// A run that stays has half of the calls of the one that goes.
	// It has the pack's name too, so what is unpacked goes without one.
	spared := s.record(talk{name: k.name, topic: k.topic, calls: k.calls / 2})
	return func(string) (*exec.Cmd, func(testkit.Result) string) {
		s.MustRun("gc", "--older-than", "0s")
		k.name = decodeInto[struct{ ID string }](s.t, s.MustRun("unpack", pack, "--json").Stdout).ID
		s.MustRun("search", "compressing")
		return s.Command("gc", "--older-than", "0s"), func(ended testkit.Result) string {
			s.wantWhole(spared)
			s.MustRun("search", "compressing")
			if errors.Is(k.readBack(s.storeDir()), store.ErrNoRun) {
				return "the run was gone"
			}
			if s.wantWhole(k); ended.Code == 0 {
				s.t.Errorf("gc left run %s: %v", k.name, ended)
			}
			return "the run was whole"
		}
	}
}

var savedPattern = regexp.MustCompile(`saved .* as (\w+)`)

func (s *soak) restoring() chore {
	trees := map[string]diskTree{}
	for _, word := range []string{"oak", "elm"} {
		_ = os.RemoveAll(filepath.Join(s.Dir, "tree"))
		s.writeTree(s.Dir, word)
		s.MustRun("record", "--name", word, "--", "true")
		trees[word] = readDiskTree(s.t, s.Dir)
	}
	return func(round string) (*exec.Cmd, func(testkit.Result) string) {
		s.MustRun("restore", "oak")
		wantDiskTree(s.t, "after a restore", s.Dir, trees["oak"])
		for _, name := range []string{"tree/0/0", "tree/5/mine"} {
			s.WriteFile(name, "work that no run has, of "+round)
		}
		before := readDiskTree(s.t, s.Dir)
		return s.Command("restore", "elm"), func(ended testkit.Result) string {
			after := readDiskTree(s.t, s.Dir)
			if ended.Code == 0 {
				wantDiskTree(s.t, "after a restore", s.Dir, trees["elm"])
			} else if maps.Equal(after, before) {
				return "no file had changed"
			}
			for name, old := range before {
				if after[name] != old && after[name] != trees["elm"][name] {
					s.t.Errorf("%s is neither as it was nor as it should be: %.80q", name, after[name])
				}
			}
			saved := savedPattern.FindStringSubmatch(ended.Stderr)
			if saved == nil {
				s.t.Fatalf("files changed, and nothing says where they were saved: %v", ended)
			}
			s.MustRun("restore", saved[1])
			wantDiskTree(s.t, "after the undo", s.Dir, before)
			s.count(len(before), "files and folders that an undo brought back")
			return "files had changed, and the undo was exact"
		}
	}
}

func (s *soak) rotating() chore {
	secrets := map[string]string{}
	var code string
	for i := range 20 {
		name := fmt.Sprint("SECRET", i)
		secrets[name] = randomText(40)
		code = cmp.Or(recoveryCodePattern.FindString(pipeToVault(s.t, s.Project, secrets[name], "set", name)), code)
	}
	names := slices.Sorted(maps.Keys(secrets))
	for _, name := range names {
		s.MustRun("vault", "grant", name)
	}
	return func(string) (*exec.Cmd, func(testkit.Result) string) {
		oldKey, _ := openWithAge(s.t, s.Project, code)
		return s.Command("vault", "rotate"), func(ended testkit.Result) string {
			key, values := openWithAge(s.t, s.Project, code)
			wantEqual(s.t, "that the recovery code opens every secret", maps.Equal(values, secrets), true)
			name := names[s.random.IntN(len(names))]
			s.MustRun("vault", "run", name, "--", "sh", "-c", `test "$`+name+`" = "$0"`, secrets[name])
			s.count(len(secrets), "secrets read back")

			s.MustRun("vault", "rotate")
			wantEqual(s.t, "the key files after the next rotation", len(must(filepath.Glob(vaultFolder(s.Project)+"/*.key"))(s.t)), 1)
			if key != oldKey {
				return "the key was the new one"
			}
			wantEqual(s.t, "that it claimed success with the old key", ended.Code == 0, false)
			return "the key was the old one"
		}
	}
}
