//go:build linux

package main

import (
	"fmt"
	"testing"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/testkit"
)

// withShellAgent makes a project whose agent is a script, which gets the prompt as $0.
func withShellAgent(t *testing.T, project *testkit.Project, script, more string) taskRepo {
	writeUserSettings(project, fmt.Sprintf("[[agent]]\nname = 'shell'\ncommand = ['sh', '-ec', %q]\n[workflow]\nagent = 'shell'\n%s", script, more))
	return asTaskRepo(t, project)
}

func TestAChatAddsRunsAndCancelsATask(t *testing.T) {
	t.Parallel()
	in, channel := newInbound(t, "slack", "discord"), newTeamServer(t)
	p := withShellAgent(t, in.Project, atGate, "")
	connect(t, in.Project, channel.URL+"/slack", "slack", "--update", "--on=task,run")
	in.listen()

	wantText(t, in.reply(commandPosting("slack", true, "add Wait")), "Added task")
	wantText(t, in.reply(commandPosting("discord", true, "run wait")), "Queued task")
	p.awaitGate("Wait")
	wantText(t, in.reply(commandPosting("slack", true, "status")), "1 working", "Live runs: 1")
	wantText(t, in.reply(commandPosting("slack", true, "cancel wait")), "Cancelled task")
	channel.awaitText("/slack", "of sh has ended")
	channel.awaitText("/slack", "was cancelled by ULISTED (slack)")
	wantText(t, channel.text("/slack"), "was added by ULISTED (slack)", "has started")
	wantEqual(t, "its state", p.task("Wait").State, board.Failed)
}

func TestAnIssueBecomesATaskAndAPullRequestWhoseMergeClosesIt(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "gh", "run `make tools`")
	in, channel, remote := newInbound(t, "github", "discord"), newTeamServer(t), t.TempDir()
	p := withShellAgent(t, in.Project, `printf %s "$0" >prompt.txt`, "")
	p.sh(`git init -q --bare "$1"; git remote add origin "$1"`, remote)
	p.Setenv("GH_TOKEN", "made-up-for-the-integration-tests")
	p.Setenv("DO_NOT_TRACK", "1")
	p.MustRun("integration", "add", "github", "--update", "--pull-requests")
	connect(t, in.Project, channel.URL+"/slack", "slack", "--on=task")
	in.listen()

	in.post(githubPosting("issue_comment", `"action":"created","comment":{"body":"/playhead run\r\nBe brief."},
		"issue":{"html_url":"https://github.com/acme/shop/issues/5","title":"Greet","body":"Say hello."}`))
	channel.awaitText("/slack", "“Greet” waits for you to accept it")
	task := p.task("Greet")
	wantText(t, p.onBranch(task, "prompt.txt"), "Be brief.", "Say hello.")
	wantText(t, in.reply(commandPosting("discord", true, "accept Greet")), "only in playhead itself")
	wantEqual(t, "what is pushed before a person accepts", p.sh(`git -C "$1" branch`, remote), "")

	in.github.mu.Lock()
	in.github.commit = task.Latest().Commit
	in.github.mu.Unlock()
	p.MustRun("task", "accept", "Greet")
	channel.awaitText("/slack", "has a pull request\\n│ "+pullLink)
	wantEqual(t, "what was pushed", p.sh(`git -C "$1" rev-parse "$2"`, remote, task.Branch), task.Latest().Commit)

	in.post(githubPosting("pull_request", fmt.Sprintf(`"action":"closed","pull_request":{"html_url":%q,"merged":true}`, pullLink)))
	channel.awaitText("/slack", "its pull request was merged")
	wantEqual(t, "whether it is merged", p.task("Greet").Merged, true)
}

func TestTelemetryHasAWorkflowsStepsFromAfterItsLastRun(t *testing.T) {
	t.Parallel()
	server, project := newTeamServer(t), testkit.NewProject(t)
	project.Setenv("CI", "true") // so that the run's own courier has been and gone
	p := withShellAgent(t, project, "true", "test = 'sleep 0.2'\n"+server.bothDestinations(""))
	p.MustRun("workflow", "run", "implement", "Nothing")
	server.awaitText("/traces", "check tests")
}
