package main

import (
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/playhead/playhead/internal/golden"
	"github.com/playhead/playhead/internal/testkit"
)

// newGoldenClone returns a shallow clone of the notes project, whose author has
// committed a redacted golden together with the run's own work.
func newGoldenClone(t *testing.T) restoreProject {
	t.Helper()
	author := newNotesProject(t)
	author.sh("playhead redact add --pattern email; playhead pack notes -o goldens/notes; git add -A; git commit -qm golden")
	if strings.Contains(author.packText("goldens"), "ada@corp") {
		t.Error("the golden has the address")
	}
	return author.clone("--depth 1")
}

func (p restoreProject) wantTest(code int, args string, words ...string) testkit.Result {
	p.t.Helper()
	result := p.try("playhead test " + args)
	if result.Code != code {
		p.t.Fatalf("test %s: want exit %d, got %v", args, code, result)
	}
	wantText(p.t, result.Stdout+result.Stderr, words...)
	return result
}

func TestGoldensPassInAFreshCloneAndFailOnAChangedPrompt(t *testing.T) {
	t.Parallel()
	p := newGoldenClone(t)
	p.sh("cd notes; playhead test")
	wantEqual(t, "what the test left", p.sh("git status --short --ignored; ls -A $TMPDIR").Stdout, "")

	p.sh("cp -r goldens/notes goldens/twin; sed -i.old 's/Sum these up/Translate these/' agent.py")
	result := p.wantTest(1, "--junit reports/junit.xml", "FAIL      goldens/notes", "recorded: ", "Sum these up",
		"the same difference as in goldens/notes", "2 packs: 0 passed, 2 failed", "--update")
	wantEqual(t, "how often the difference is shown", strings.Count(result.Stdout, "Translate these"), 1)
	var junit struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	check(t, xml.Unmarshal([]byte(p.ReadFile("reports/junit.xml")), &junit))
	wantText(t, jsonText(junit.Cases[1]), "goldens/twin", "Translate these")

	shard := decodeInto[[]golden.Result](t, p.wantTest(1, "--shard 2/2 --lenient --json").Stdout)
	wantEqual(t, "the shard", len(shard) == 1 && shard[0].Pack == "goldens/twin" && shard[0].Verdict == "diverged", true)
	p.wantTest(0, "--shard 3/3", "0 packs")
	p.wantTest(0, "goldens/twin -- python3 agent.py.old", "1 passed")
}

func TestAcceptAdoptsDriftOffline(t *testing.T) {
	t.Parallel()
	p := newGoldenClone(t)
	p.sh("sed -i.old 's/Be brief/Ask bob@corp.example/; s/\"messages\": messages/&, \"user\": \"overlooked\"/' agent.py")
	p.wantTest(1, "", "drifted", "--accept")
	p.wantTest(0, "--lenient", "1 passed")
	p.wantTest(0, "--accept", "accepted  goldens/notes")
	p.wantTest(0, "", "identical")

	diff := p.sh("git add goldens; git diff --cached -M20 goldens").Stdout
	wantText(t, diff, "\n-\tBe brief.\\n\n", "\n+\tAsk redacted-2@example.invalid.\\n\n")
	wantEqual(t, "the files that changed", p.sh("git diff --cached -M20 --name-only | wc -l | tr -d ' '").Stdout, "2\n")
}

func TestUpdateRecordsAgainFromTheFirstDifference(t *testing.T) {
	t.Parallel()
	p := newGoldenClone(t)
	var calls atomic.Int32
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); r.Header.Get("X-Api-Key") != "sk-made-up-for-the-update" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		echoModel(w, r)
	}))
	defer provider.Close()
	p.Setenv("ANTHROPIC_BASE_URL", provider.URL)
	p.wantTest(0, "--update", "1 passed")
	p.sh("sed -i.old 's/Sum these up/Translate these/' agent.py")
	p.wantTest(1, "--update", "not updated", "401")
	wantEqual(t, "changes to the golden", p.sh("git status --short goldens").Stdout, "")

	p.Setenv("ANTHROPIC_API_KEY", "sk-made-up-for-the-update")
	calls.Store(0)
	p.wantTest(0, "--update", "updated   goldens/notes", "went live at call 2")
	p.wantTest(0, "", "identical")
	wantEqual(t, "live calls", calls.Load(), 1)
	text := p.packText("goldens")
	if wantText(t, text, "re: Translate these", `"name": "notes"`); strings.Contains(text, "ada@corp") || strings.Contains(text, "sk-made-up") {
		t.Error("the new golden has the address or the key")
	}
}

func TestIgnoreRulesLetAGoldenPass(t *testing.T) {
	t.Parallel()
	p := newGoldenClone(t)
	p.sh(`sed -i.old 's/"Sum these up"/"Sum these up at 12:00"/; s/"messages": messages/"messages": messages, "temperature": 1/' agent.py
		echo 'open("agent.log", "w").write("x")' >> agent.py`)
	p.wantTest(1, "")
	p.sh(`printf '%s\n' '[ignore]' "text = [' at \d\d:\d\d']" 'fields = ["temperature"]' 'files = ["*.log"]' >> playhead.toml`)
	p.wantTest(0, "", "identical")
	p.sh(`printf '[ignore]\ntext = ["("]' > playhead.toml`)
	p.wantTest(2, "", "playhead.toml:2: ignore.text")
}

func TestAGoldenBringsOnlyWhatWasNeverCommitted(t *testing.T) {
	t.Parallel()
	author := newNotesProject(t)
	author.sh(`rm -r out; sed -i.old 's/Sum these up/Shorten these/' agent.py; rm agent.py.old
		playhead pack notes -o goldens/notes; playhead record -- python3 agent.py; playhead pack last -o goldens/second
		git add goldens; git commit -qm goldens`)
	if strings.Contains(author.ReadFile("goldens/second/run.json"), "goldens/notes") {
		t.Error("a golden holds the one before it")
	}
	p := author.clone("")
	p.wantTest(0, "goldens/notes", `never committed here: "old/gone.txt", "style.txt"`)
	p.wantTest(1, "goldens/second", "Shorten these") // the program is the checkout's
	p.WriteFile("style.txt", "floridly\n")
	p.wantTest(1, "goldens/notes", "floridly")
}

func TestAGoldenGetsPlaceholdersOnlyForMissingKeys(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.sh(`ANTHROPIC_API_KEY=a AWS_ACCESS_KEY_ID=b AWS_SECRET_ACCESS_KEY=c playhead record -- true; playhead pack last -o goldens/a.zip
		playhead record -- true; playhead pack last -o ../keyless`)
	p.Setenv("ANTHROPIC_API_KEY", "sk-made-up-and-my-own")
	p.Setenv("AWS_ACCESS_KEY_ID", "made-up-and-my-own-too")
	p.wantTest(0, `-- sh -ec 'test $ANTHROPIC_API_KEY = sk-made-up-and-my-own; test $AWS_ACCESS_KEY_ID = made-up-and-my-own-too
		test $AWS_SECRET_ACCESS_KEY'`)
	result := p.wantTest(1, `../keyless -- sh -c 'echo "my key is $ANTHROPIC_API_KEY"; exit 3'`, "exited with 3", "| my key is")
	wantEqual(t, "the key is shown", strings.Contains(result.Stdout, "my-own"), false)
}

func TestWhatCannotBeTestedFails(t *testing.T) {
	t.Parallel()
	p := newRestoreProject(t)
	p.wantTest(2, "", "no pack was found", "playhead pack")
	p.WriteFile("goldens/README.md", "none yet")
	p.wantTest(2, "", "no pack was found in goldens")
	p.wantTest(2, "--shard 0/2", "I/N")
	p.sh(`playhead record -- true; playhead pack last -o goldens/good; cp -r goldens/good goldens/bad; rm goldens/bad/run.json
		cp -r goldens/good goldens/capture; sed -i.old 's/"true"/"<no-recorded-command>"/' goldens/capture/run.json`)
	p.wantTest(2, "", "has no run.json", "give one after --", "3 packs: 1 passed, 2 could not be replayed")
	p.wantTest(1, "goldens/good --timeout 1s -- sleep 600", "--timeout")
}

func TestACrashIsNeverTakenForAPass(t *testing.T) {
	t.Parallel()
	p := newNotesProject(t)
	p.sh(`rm -r out; echo 'exit(3)' >> agent.py; playhead record -- python3 agent.py || playhead pack last -o goldens/late
		playhead record -- false || playhead pack last -o goldens/early
		playhead record -- true; playhead pack last -o goldens/idle`)
	p.wantTest(2, "", "failed before it made any call", "it has no calls", "fails with exit code 3", "2 passed, 1 could not be replayed")

	result := p.wantTest(1, `goldens/late -- sh -c 'echo the cause; seq 20; exit 1'`, "| the cause")
	wantEqual(t, "--update is offered for a crash", strings.Contains(result.Stderr, "--update"), false)
}

func TestRealAgentsGoldenPassesElsewhere(t *testing.T) {
	run := forEachRealAgent
	if !testkit.Full() {
		run = func(t *testing.T, test func(*testing.T, realAgent)) {
			if testkit.Need(t, "claude", "run `make tools`"); testkit.Isolate(t) {
				test(t, realAgents()["claude"])
			}
		}
	}
	run(t, func(t *testing.T, agent realAgent) {
		job := newGreetingJob(t, agent)
		author := restoreProject{job.Project, t}
		const git = "git -c user.name=T -c user.email=t@example.com"
		author.sh("git init -q; git add -A; " + git + " commit -qm first; echo 'ask ada@corp.example' > CLAUDE.md; cp CLAUDE.md AGENTS.md; cp CLAUDE.md GEMINI.md")
		job.MustRun(slices.Concat([]string{"record", "--", agent.program}, agent.headless)...)
		job.stopProvider()
		author.sh(`for rule in email uuid secrets; do playhead redact add --pattern $rule; done
			playhead pack last -o goldens/greeting --session; git add -A; ` + git + " commit -qm golden")
		if text := author.packText("goldens"); strings.Contains(text, "ada@corp") || !strings.Contains(text, "@example.invalid") {
			t.Error("the golden does not have a placeholder for the address")
		}

		clone := greetingJob{Project: testkit.NewProject(t)}
		clone.writeHome(agent.config)
		for name, value := range agent.env {
			clone.Setenv(name, value)
		}
		p := restoreProject{clone.Project, t}
		p.sh("git clone -q --depth 1 file://" + job.Dir + " .; rm -rf " + filepath.Dir(job.Dir))
		p.wantTest(0, "", "identical")
	})
}
