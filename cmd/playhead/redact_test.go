package main

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/testkit"
)

// unpackRedacted packs a project's last run, and unpacks it there as "shared".
func unpackRedacted(t *testing.T, p *testkit.Project, rules string) (pack string) {
	t.Helper()
	pack = filepath.Join(t.TempDir(), "pack")
	p.WriteFile(filepath.Join(p.Home, ".config", "playhead", "config.toml"), rules)
	p.MustRun("pack", "last", "-o", pack)
	p.WriteFile(filepath.Join(p.Home, ".config", "playhead", "config.toml"), "") // the pack has them
	p.MustRun("unpack", pack, "--name", "shared")
	return pack
}

func TestASignatureGoesUpstreamIsPackedAndMatchesUnchanged(t *testing.T) {
	t.Parallel()
	signature := "ACME-1" + randomText(2000) + "<é"
	arrived := make(chan string, 2)
	p, _ := withUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		arrived <- string(must(io.ReadAll(r.Body))(t))
		fmt.Fprintf(w, `{"type":"message","content":[{"type":"thinking","thinking":"<é ACME-1","signature":"%s"},{"type":"text","text":"for %s"}]}`, signature, plantedAddress)
	})
	testkit.Need(t, "python3", "install Python")
	agent := func(prompt string) []string {
		return []string{"--", "python3", "-c", twoTurns, prompt + plantedAddress}
	}
	sent := p.MustRun(append([]string{"record"}, agent("mail ")...)...).Stdout
	<-arrived
	wantEqual(t, "what went upstream", <-arrived, sent)

	wantNothingPlanted(t, unpackRedacted(t, p, plantedRules+"[[redact]]\npattern = '/ACME-\\d/'\n"))
	replay := []string{"replay", "shared", "--strict"}
	again := p.MustRun(append(replay, agent("mail ")...)...)
	wantText(t, again.Stdout, `"thinking": "<é REDACTED_1_VALUE", "signature": "`+signature+`"`, "for redacted-1@example.invalid")
	wantText(t, again.Stderr, "identical")
	p.MustRun("diff", "shared", "last")

	// Any other change is still one, and what is said of it has no value.
	changed := p.Run(append(replay, agent("call ")...)...)
	wantText(t, changed.Stderr, `"call redacted-0@example.invalid"`, "diverged")
	wantEqual(t, "what the report gives away", plantedIn(changed.Stderr, 0), "")
}

// twoTurns sends its first answer back, and prints that request.
const twoTurns = `
import json, os, sys, urllib.request
turns = [{"role": "user", "content": sys.argv[1]}]
for _ in range(2):
    body = json.dumps({"model": "m", "messages": turns}, ensure_ascii=False).encode()
    answer = json.load(urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body))
    turns += [{"role": "assistant", "content": answer["content"]}, {"role": "user", "content": "go on"}]
sys.stdout.buffer.write(body)
`

// plantedJob has an agent come by a value in each way: from a file that it never
// changes, from an answer, and from a file that it made of either.
func plantedJob() scripted.Script {
	return scripted.Script{Steps: []scripted.Step{
		{Command: "cat README.md"},
		{Thinking: "It is " + plantedAddress, Text: "I will note " + plantedBoth, Command: "echo '" + plantedBoth + "' > said.txt; cp README.md copied.txt; touch $(cut -d' ' -f1 README.md)"},
		{Command: "cat copied.txt said.txt | uniq | wc -l; cp README.md late.txt; cat said.txt"},
	}}
}

func TestARealAgentsRedactedRunReplaysExactly(t *testing.T) {
	test := func(t *testing.T, agent realAgent) {
		job := newGreetingJob(t, agent)
		job.model.Script = plantedJob()
		job.WriteFile("README.md", plantedBoth+"\n")
		job.MustRun("record", "--", "sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@a.invalid commit -qm a")
		command := slices.Concat([]string{agent.program}, agent.headless)
		command[len(command)-1] += " It is for " + plantedAddress
		job.MustRun(append([]string{"record", "--"}, command...)...)
		job.stopProvider()
		wantNothingPlanted(t, unpackRedacted(t, job.Project, plantedRules+"[[redact]]\npattern = 'uuid'\n"))

		// With the pack's own command, and with one that has the value.
		for _, own := range [][]string{nil, append([]string{"--"}, command...)} {
			replay := job.Run(append([]string{"replay", "shared", "--strict", "--yes", "--files", "recorded"}, own...)...)
			if replay.Code != 0 || !strings.Contains(replay.Stderr, "identical") {
				t.Errorf("with the command %v: %v", own, replay)
			}
		}
	}
	if testkit.Full() {
		forEachRealAgent(t, test)
	} else if testkit.Need(t, "claude", "run `make tools`"); testkit.Isolate(t) {
		test(t, realAgents()["claude"])
	}
}
