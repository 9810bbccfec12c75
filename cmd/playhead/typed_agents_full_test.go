//go:build linux && full

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/scripted"
)

// The recording answers the question about the folder, after which the home has
// that answer. The pack is then tested in a home that has nothing.
func TestTypedAgentsAskWhatTheyAskedThen(t *testing.T) {
	for name, dialog := range map[string]struct{ file, text, question, keys string }{
		"claude": {".claude.json", strings.Replace(realAgents()["claude"].firstRun[".claude.json"], "$DIR", "/elsewhere", 1), `trust this folder`, "\x1b[B"},
		"codex":  {".codex/config.toml", "[analytics]\nenabled = false\n", `(?i)trust`, ""},
	} {
		withTypedAgent(t, name, func(t *testing.T, job greetingJob) {
			job.writeHome(map[string]string{dialog.file: dialog.text})
			inShell(t, job.Project, "git init -q && git add . && git -c user.name=x -c user.email=x@example.invalid commit -qm first")
			c := job.recordTyped(t)
			c.see(dialog.question)
			c.idle(time.Second)
			c.press(dialog.keys)
			c.idle(time.Second)
			c.press("\r", typedAgents()[name].composer)
			c.prompt("say hello")
			c.see(`DONE \w{8}`)
			c.quit()
			wantText(t, job.MustRun("replay", "--strict", "job").Stderr, "identical")

			pack := filepath.Join(job.Temp, "pack")
			job.MustRun("pack", "job", "-o", pack)
			if err := os.Mkdir(job.Home+"2", 0o700); err != nil {
				t.Fatal(err)
			}
			job.Setenv("HOME", job.Home+"2")
			job.MustRun("test", "--lenient", pack)
		})
	}
}

func TestTypedAgentsAreCutShortAtTheSameEvent(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		withTypedAgent(t, name, func(t *testing.T, job greetingJob) {
			job.model.Pace = 300 * time.Millisecond
			job.model.Script = scripted.Script{
				Steps: []scripted.Step{{Text: "First line.\n\n" + strings.Repeat("And so on and on.\n\n", 60), Command: "true"}},
				Cue:   "never mind", Detour: &scripted.Script{},
			}
			c := job.recordTyped(t)
			c.see(typedAgents()[name].composer)
			c.prompt("tell all")
			c.see(`First line`)
			c.press("\x1b", `(?i)interrupted`)
			c.prompt("never mind")
			c.see(`DONE \w{8}`)
			c.quit()
			if calls := job.show(t, "job").mainCalls(); len(calls) != 2 || calls[0].Complete {
				t.Fatalf("want a call that was cut short and a whole one, got %+v", calls)
			}
			wantText(t, job.MustRun("replay", "--strict", "job").Stderr, "identical")
		})
	}
}

// The person allows a tool, and types the next prompt while the answer is still coming.
func TestTypedClaudeIsForkedAtATerminalAfterADialog(t *testing.T) {
	withTypedAgent(t, "claude", func(t *testing.T, job greetingJob) {
		job.model.Pace = 150 * time.Millisecond
		job.model.Script.Last = "First line.\n\n" + strings.Repeat("And so on.\n\n", 6) + "DONE"
		job.model.Script.Cue, job.model.Script.Detour = "and then", &scripted.Script{Last: "FINI"}
		c := openConsole(t, job.Project, 120, 40, "record", "--name", "job", "--", "claude", "--permission-mode", "default")
		c.see(`^❯`)
		c.prompt("say hello")
		c.see(`1\. Yes`)
		c.idle(time.Second)
		c.press("\r", `First line`)
		c.spell("and then")
		c.idle(300 * time.Millisecond)
		c.press("\r", `FINI \w{8}`)
		c.quit()
		wantText(t, job.MustRun("replay", "--strict", "job").Stderr, "identical")

		c = openConsole(t, job.Project, 140, 50, "fork", "job", "--name", "fork", "--at", jsonText(job.show(t, "job").mainCalls()[2].N))
		c.see(`FINI \w{8}`)
		c.prompt("by hand")
		c.see(`(?s)by hand.*FINI \w{8}`, `─{130}`)
		wantEqual(t, "the fork's exit code", c.quit(), 0)
		wantText(t, job.MustRun("replay", "--strict", "fork").Stderr, "identical")
	})
}
