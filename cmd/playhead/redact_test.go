package main

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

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
	converse := func(agent *puppet, prompt string) (second string) {
		first := `{"model":"m","messages":[{"role":"user","content":"` + prompt + `"}`
		content := gjson.Get(agent.post(messagesURL, first+"]}").body, "content").Raw
		second = first + `,{"role":"assistant","content":` + content + `},{"role":"user","content":"go on"}]}`
		agent.post(messagesURL, second)
		return second
	}
	agent := recordPuppet(t, p)
	sent := converse(agent, "mail "+plantedAddress)
	agent.wantEnd(0)
	<-arrived
	wantEqual(t, "what went upstream", <-arrived, sent)

	wantNothingPlanted(t, unpackRedacted(t, p, plantedRules+"[[redact]]\npattern = '/ACME-\\d/'\n"))
	// An imported run needs the sandbox, where a puppet cannot be reached.
	must(openDatabase(t, p).Exec("UPDATE runs SET details = json_remove(details, '$.external')"))(t)
	replay := func() *puppet {
		return startPuppet(t, p, "replay", "shared", "--strict", "--no-sandbox", "--", "sh", "-c", puppetScript)
	}
	agent = replay()
	wantText(t, converse(agent, "mail "+plantedAddress), `"thinking":"<é REDACTED_1_VALUE","signature":"`+signature+`"`, "for redacted-1@example.invalid")
	agent.wantEnd(0, "identical")
	p.MustRun("diff", "shared", "last")

	// Any other change is still one, and what is said of it has no value.
	agent = replay()
	agent.post(messagesURL, `{"model":"m","messages":[{"role":"user","content":"call `+plantedAddress+`"}]}`)
	if told := agent.wantEnd(1, `"call redacted-0@example.invalid"`); plantedIn(told, 0) != "" {
		t.Errorf("told %s", told)
	}
}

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
