package action

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// A bench is a store with three runs: job, other, and bare, which has no command.
type bench struct {
	*store.Store
	t   *testing.T
	dir string
}

func newBench(t *testing.T) bench {
	b := bench{t: t, dir: filepath.Join(t.TempDir(), "store")}
	var err error
	if b.Store, err = store.Open(b.dir); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.Close() })
	b.add(trace.Run{Name: "job", Kind: trace.Record, Command: []string{"agent", "two words", "\x1b[2J\nrm"}})
	b.add(trace.Run{Name: "other", Kind: trace.Record, Command: []string{"agent"}})
	b.add(trace.Run{Name: "bare", Kind: trace.Record})
	return b
}

func (b bench) add(run trace.Run) {
	run.Started = time.Now()
	writer, err := b.Begin(&run)
	if err != nil {
		b.t.Fatal(err)
	}
	run.Status = trace.Finished
	if err := errors.Join(writer.Update(run), writer.Close()); err != nil {
		b.t.Fatal(err)
	}
}

func (b bench) run(name string) trace.Run {
	run, err := b.Find(name)
	if err != nil {
		b.t.Fatal(err)
	}
	return run
}

// plan takes a request as "NAME JSON", and confirms it. The arguments come back
// with | between them, and with each run's name for its id.
func (b bench) plan(request string) (string, error) {
	name, body, _ := strings.Cut(request, " ")
	fields := Fields{Confirm: "yes"}
	if err := json.Unmarshal([]byte(body), &fields); err != nil {
		b.t.Fatal(err)
	}
	planned, err := Plan(b.Store, name, fields)
	args := strings.Join(planned.Args, "|")
	runs, _ := b.Runs(0)
	for _, run := range runs {
		args = strings.ReplaceAll(args, run.ID, strings.ToUpper(run.Name))
	}
	return args, err
}

func (b bench) wantPlans(wants map[string]string) {
	b.t.Helper()
	for request, want := range wants {
		if got, err := b.plan(request); got != want || err != nil {
			b.t.Errorf("%s: got %q and %v, want %q", request, got, err, want)
		}
	}
}

func (b bench) wantRefusals(kind error, wants map[string]string) {
	b.t.Helper()
	for request, want := range wants {
		if got, err := b.plan(request); got != "" || !errors.Is(err, kind) || !strings.Contains(err.Error(), want) {
			b.t.Errorf("%.100s: got %q and %v, want %q with %q", request, got, err, kind, want)
		}
	}
}

func TestEachActionIsACommandLine(t *testing.T) {
	newBench(t).wantPlans(map[string]string{
		`replay {"run": "job"}`:                                      "replay|JOB",
		`replay {"run": "job", "at": null, "say": ""}`:               "replay|JOB",
		`fork {"run": "job", "at": 3}`:                               "fork|JOB|--at=3",
		`fork {"run": "job", "at": "010", "say": " "}`:               "fork|JOB|--at=10",
		`fork {"run": "job", "at": 1, "model": " m ", "say": "--x"}`: "fork|JOB|--at=1|--model=m|--say=--x",
		`restore {"run": "job"}`:                                     "restore|JOB",
		`restore {"run": "job", "at": 2}`:                            "restore|JOB|--at=2",
		`compare {"run": "job", "other": "other", "confirm": ""}`:    "diff|JOB|OTHER",
		`delete {"run": "last"}`:                                     "rm|BARE",
	})
}

func TestBadFieldsAreNamed(t *testing.T) {
	b := newBench(t)
	b.wantRefusals(ErrField, map[string]string{
		`replay {}`:                                                                      `"run" is missing`,
		`compare {"run": "job"}`:                                                         `"other" is missing`,
		`delete {"run": "job", "say": "a"}`:                                              `no use for "say"`,
		`fork {"run": "job"}`:                                                            `"at" is missing`,
		`fork {"run": "job", "at": 0}`:                                                   "from 1",
		`fork {"run": "job", "at": [1]}`:                                                 "from 1",
		`restore {"run": "job", "at": "1 --to /"}`:                                       "from 1",
		`fork {"run": "job", "at": 1, "model": "--yes"}`:                                 "no model's name",
		`fork {"run": "job", "at": 1, "model": "m --yes"}`:                               "no model's name",
		`fork {"run": "job", "at": 1, "say": "\u0000"}`:                                  "NUL",
		`record {"agent": "claude", "sandbox": "no"}`:                                    `must be "on" or "off"`,
		`fork {"run": "job", "at": 1, "say": "` + strings.Repeat("a", maxField+1) + `"}`: "longer than 64 KiB",
	})
	b.wantRefusals(store.ErrNoRun, map[string]string{`replay {"run": "--in-place"}`: ""})
	b.wantRefusals(ErrUnknown, map[string]string{`trust {}`: "", `rm {"run": "job"}`: ""})
}

func TestATypedCommandMeetsNoShellAndFollowsTheDashes(t *testing.T) {
	b := newBench(t)
	b.wantPlans(map[string]string{
		`replay {"run": "bare", "command": "python 'my agent.py' a\\ b '$HOME;'"}`: "replay|BARE|--|python|my agent.py|a b|$HOME;",
		`replay {"run": "bare", "command": "--in-place --yes"}`:                    "replay|BARE|--|--in-place|--yes",
		`fork {"run": "bare", "at": 1, "say": "hi", "command": "a -- b"}`:          "fork|BARE|--at=1|--say=hi|--|a|--|b",
	})
	refusals := map[string]string{
		`replay {"run": "bare"}`:                   "has no command",
		`replay {"run": "bare", "command": " "}`:   "has no command",
		`replay {"run": "bare", "command": "a '"}`: "check its quotes",
		`replay {"run": "job", "command": "a"}`:    "has a command of its own",
	}
	for _, typed := range []string{"a; b", `a\nb`, "a | b", "a && b", "a &", "a > f", "a $(b)", "a `b`", "a $B", `a \"$B\"`, "A=1 a", "(a)"} {
		refusals[`replay {"run": "bare", "command": "`+typed+`"}`] = "no shell reads"
	}
	b.wantRefusals(ErrField, refusals)
}

// The flag parser of the command line is the judge here.
func TestNoFieldBecomesAFlag(t *testing.T) {
	b, random := newBench(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"--", "-", "--yes", "--in-place", "-y", "=", " ", "\n", "'", `"`, "a", "1", "é"}
	text := func() (text string) {
		for range random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	accepted := 0
	for range 3000 {
		fields := Fields{Run: "bare", At: Scalar(text() + "1"), Model: text(), Say: text(), Command: text(), Confirm: "yes"}
		planned, err := Plan(b.Store, Fork, fields)
		if err != nil {
			continue
		}
		accepted++
		flags := new(cobra.Command).Flags()
		flags.Int("at", 0, "")
		model, say := flags.String("model", "", ""), flags.String("say", "", "")
		if err := flags.Parse(planned.Args[1:]); err != nil || flags.ArgsLenAtDash() != 1 || flags.Arg(0) != planned.Run.ID ||
			*model != strings.TrimSpace(fields.Model) || strings.TrimSpace(*say) != strings.TrimSpace(fields.Say) {
			t.Fatalf("%+v became %q (%v)", fields, planned.Args, err)
		}
	}
	if accepted < 100 {
		t.Errorf("only %d were accepted, which shows little", accepted)
	}
}

func TestAnIDFromAClonedStoreIsNoFlag(t *testing.T) {
	b := newBench(t)
	db, err := sql.Open("sqlite", filepath.Join(b.dir, "playhead.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`UPDATE runs SET id = '--in-place' WHERE name = 'job'`); err != nil {
		t.Fatal(err)
	}
	for _, request := range []string{`replay {"run": "job"}`, `compare {"run": "other", "other": "job"}`} {
		if args, err := b.plan(request); err == nil {
			t.Errorf("%s became %s", request, args)
		}
	}
}

func TestWhateverDestroysOrStartsARecordedCommandAsksFirst(t *testing.T) {
	b := newBench(t)
	for name := range recipes() {
		if isOnTheBoard(name) { // see TestEachActionOnTheBoardAsksFirst
			continue
		}
		question := Question(name, b.run("job"), 0)
		if harmless := slices.Contains([]string{Compare, Record}, name); harmless != (question == "") {
			t.Errorf("%s asks %q", name, question)
		} else if harmless {
			continue
		}
		for _, answer := range []string{"", "no", "y", "YES", "true"} {
			b.wantRefusals(ErrUnconfirmed, map[string]string{name + ` {"run": "job", "confirm": "` + answer + `"}`: question})
		}
	}
}

func TestAnImportedRunShowsItsCommandAndNeedsYes(t *testing.T) {
	b := newBench(t)
	b.add(trace.Run{Name: "astray", Kind: trace.Replay, Parent: b.run("job").ID, Verdict: trace.Diverged, Command: []string{"harmless"}})
	b.CountAsImported(func() bool { return true })
	const command = "`agent 'two words' '\\x1b[2J\\nrm'`"
	b.wantRefusals(ErrUnconfirmed, map[string]string{
		`replay {"run": "job", "confirm": ""}`:         command,
		`fork {"run": "job", "at": 2, "confirm": ""}`:  command,
		`replay {"run": "other", "confirm": ""}`:       "? The run is imported",
		`fork {"run": "job", "at": 7, "confirm": ""}`:  "at call 7? The run is imported",
		`restore {"run": "job", "confirm": ""}`:        "The run is imported",
		`replay {"run": "astray", "confirm": "later"}`: "the command of its recording",
	})
	b.wantPlans(map[string]string{
		`replay {"run": "job"}`:        "replay|JOB|--yes",
		`fork {"run": "job", "at": 2}`: "fork|JOB|--at=2|--yes",
		// The person has not been shown what these would agree to.
		`replay {"run": "astray"}`:               "replay|ASTRAY",
		`replay {"run": "bare", "command": "a"}`: "replay|BARE|--|a",
	})
}
