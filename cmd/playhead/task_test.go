//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/testkit"
)

func TestTaskIsCommittedSentBackAndAccepted(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.WriteFile("local/db.json", "copied\n")
	p.configure(`copy = "local/*.json"` + "\n" + `setup = "cat local/db.json >> gate.setup"`)
	p.MustRun("thread", "add", "Shop", "--objective", "Sell things")
	p.WriteFile("gate.md", "In prose\r\nand short\r\n")
	first := p.finish("Write it", `echo "$PLAYHEAD_TASK_PROMPT" > prompt; rm -f a.txt; cat gate.setup`, "--thread", "shop", "--file", "gate.md")
	wantParts(t, p.onBranch(first, "prompt"), "Write it", "In prose\nand short", "Sell things")
	wantParts(t, p.MustRun("task", "diff", "Write it").Stdout, "deleted a.txt", "@@ -1,1 +0,0 @@", "added prompt", "!local/")
	wantParts(t, p.sh(`git log -1 --format='%an%n%B' "$1"`, first.Branch), "Tester", "Write it", "Playhead-Run: "+first.Latest().Run())
	wantParts(t, p.MustRun("show", first.Latest().Run(), "--json").Stdout, `"sandboxed": true`)
	wantEqual(t, "the main checkout", p.sh("cat a.txt; git log --format=%s"), "one\nFirst")
	wantParts(t, p.MustRun("gc", "--older-than", "1s", "--max-size", "1").Stderr, "sparing 1 run of tasks")

	wantParts(t, p.MustRun("task", "send-back", "Write it", "In verse").Stderr, "no worker runs")
	p.MustRun("task", "run", "Write it")
	second := p.task("Write it")
	wantParts(t, p.onBranch(second, "prompt"), "In prose", "sent the work back", "In verse")
	wantEqual(t, "what one set-up left", second.Latest().Report, "copied")
	wantEqual(t, "the second commit's parent", p.sh(`git rev-parse "$1^"`, second.Branch), first.Latest().Commit)

	p.wantFailure(2, "read that first", "task", "accept", "Write it", "--attempt", "1")
	p.MustRun("task", "accept", "Write it")
	wantParts(t, p.MustRun("thread", "list").Stdout, "1 of 1")
	wantEqual(t, "main after accepting", p.sh("git log --format=%s"), "First")
}

func TestTasksKeepToTheLimitAndStartFromThoseBeforeThem(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.configure("limit = 1")
	p.add("left", "echo l > left; "+atGate)
	p.add("right", "echo r > right")
	p.add("both", "cat left right > both", "--after", "left", "--after", "right")
	all := p.start("task", "run", "left", "right", "both")
	left := p.awaitGate("left")
	if right := p.await("right", "be queued", func(task board.Task) bool { return task.Queued || task.Latest().N > 0 }); !right.Queued {
		t.Errorf("beyond the limit, a task is %s", right.State)
	}
	wantParts(t, p.MustRun("task", "diff", "left", "--stat").Stdout, "added left")
	p.release(left)
	p.wantExit(all, 1) // since the last cannot start without a person
	p.MustRun("task", "accept", "left")
	wantParts(t, p.MustRun("task", "list").Stdout, "queued, until "+board.ShortID(p.task("right").ID)+" is done")
	wantParts(t, p.MustRun("task", "accept", "right").Stderr, "waits for `playhead task run "+board.ShortID(p.task("both").ID))
	p.MustRun("task", "run", "both")
	wantEqual(t, "the last task's work", p.onBranch(p.task("both"), "both"), "l\nr")
	wantParts(t, p.MustRun("task", "diff", "both", "--stat").Stdout, "added both", "!left")
}

func TestTaskOutlivesItsWorkerAndIsTakenUpAfterACrash(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.add("long", `echo "$PLAYHEAD_TASK_ATTEMPT" >> attempts; `+atGate)
	p.add("next", "true", "--after", "long")
	p.MustRun("task", "queue", "long", "next")
	first := startDashboard(t, p.Project, "--no-open")
	task := p.awaitGate("long")
	if err := first.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	p.wantExit(first.cmd, -1)
	p.release(task)
	wantEqual(t, "the attempts with no worker", len(p.awaitState("long", board.AwaitingAcceptance).Attempts), 1)

	p.MustRun("task", "send-back", "long", "Once more")
	second := startDashboard(t, p.Project, "--no-open")
	defer second.stop()
	if err := syscall.Kill(p.terminalOf(p.awaitGate("long")).PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	p.release(p.awaitGate("long"))
	task = p.awaitState("long", board.AwaitingAcceptance)
	wantEqual(t, "the work of every attempt", p.onBranch(task, "attempts"), "1\n2\n3")
	wantParts(t, task.Attempts[1].Problem, "interrupted")
	p.MustRun("task", "accept", "long")
	p.awaitState("next", board.AwaitingAcceptance)
}

func TestTaskThatIsCancelledOrFailsKeepsItsFiles(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.add("slow", "echo half > work; "+atGate)
	waiting := p.start("task", "run", "slow")
	task := p.awaitGate("slow")
	if err := waiting.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.wantExit(waiting, 130)
	wantEqual(t, "the state after Ctrl-C", p.task("slow").State, board.Working)
	p.wantFailure(2, "cancel it first", "task", "rm", "slow", "--force")
	p.wantFailure(2, "is under way", "task", "run", "slow", "--", "true")
	p.MustRun("task", "cancel", "slow")

	p.wantFailure(1, "exit 3:\nno luck", "task", "run", "slow", "--", "sh", "-c", "echo no luck; exit 3")
	wantEqual(t, "the branch of failed attempts", p.sh(`git rev-parse "$1"`, task.Branch), task.Base)
	p.MustRun("task", "run", "slow", "--", "cp", "work", "copy")
	wantEqual(t, "what the cancelled attempt left", p.onBranch(task, "copy"), "half")

	p.MustRun("task", "send-back", "slow", "Begin again")
	p.MustRun("task", "cancel", "slow")
	p.MustRun("task", "clean", "slow", "--force")
	p.MustRun("task", "run", "slow", "--", "sh", "-c", `echo "$PLAYHEAD_TASK_PROMPT" > prompt`)
	wantParts(t, p.onBranch(task, "prompt"), "Begin again", "!as the last attempt left them")
}

func TestTaskRunTellsOfEachEndQuestionAndNoticeAtOnce(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.Setenv("PATH", filepath.Dir(testkit.Binary(t))+":"+os.Getenv("PATH"))
	p.MustRun("thread", "add", "Release")
	p.MustRun("note", "add", "Checklist", "--thread", "Release", "--text", "Tag it.")
	p.sh(`echo a-value-for-this-test | playhead vault set TOKEN --host api.example.test; playhead vault grant TOKEN --thread Release
		echo another-for-this-test | playhead vault set OTHER --host api.example.test`)
	p.add("Quick", `echo "${TOKEN:-none}"`)
	p.add("Asks", callBoard+`tool notify '{"text": "Nearly there"}' >/dev/null; test -n "$TOKEN"; playhead vault ask OTHER >/dev/null`, "--thread", "Release")
	c := openConsole(t, p.Project, 200, 30, "task", "run", "Quick", "Asks")
	c.see(`\(Quick\) is awaiting acceptance`, `says: Nearly there`, `waits for .playhead approve \w+.*OTHER`)
	wantEqual(t, "the secret of another thread", p.task("Quick").Latest().Report, "none")
	wantParts(t, p.MustRun("task", "list").Stdout, "working, held for your approval", "Release")
	wantParts(t, p.MustRun("task", "notices").Stdout, "Nearly there")
	asks := p.task("Asks").Latest()
	wantParts(t, p.MustRun("thread", "show", "Release").Stdout, "Checklist", "TOKEN", asks.Terminal, "!OTHER", "!Quick")
	wantParts(t, p.MustRun("task", "reviewer", asks.Run(), "--json").Stdout, `"reviewer": true`)
	wantParts(t, p.MustRun("task", "reviewer", asks.Run(), "--off").Stderr, "is a contributor")

	p.MustRun("task", "rm", "Quick")
	p.MustRun("approve", gjson.Get(p.MustRun("approvals", "--json").Stdout, "0.id").Str)
	c.see(`\(Asks\) is awaiting acceptance`)
}

func TestTaskIsReviewedInACopy(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.MustRun("thread", "add", "Checked", "--", "sh", "-ec", `echo spoilt > a.txt; [ "$(cat work)" = wrong ] || exec echo unsure
		curl -s "$PLAYHEAD_URL/_playhead/board/verify_task" -d '{"task":"Fix","passed":false,"text":"It says wrong."}'`)
	task := p.finish("Fix", `case $PLAYHEAD_TASK_PROMPT in *"It says wrong."*) echo right;; *) echo wrong;; esac > work`, "--thread", "Checked")
	wantParts(t, p.MustRun("task", "show", "Fix").Stdout, "awaiting acceptance, faults found", "It says wrong.")
	wantEqual(t, "a file that the reviewer changed", p.ReadFile(task.Worktree+"/a.txt"), "one\n")

	p.MustRun("task", "send-back", "Fix", "See the review")
	p.MustRun("task", "run", "Fix")
	wantEqual(t, "the second attempt", p.onBranch(task, "work"), "right")
	wantParts(t, p.MustRun("task", "show", "Fix").Stdout, "awaiting acceptance, no verdict", "unsure")
	wantParts(t, p.sh("git worktree list"), "!review")
}

func TestTaskRunsAWorkflow(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.configure("agent = 'own'\n[workflow]\ntest = 'grep -q Mend prompts && test $(wc -l < tries) = 2'\n" +
		"[[agent]]\nname = 'own'\ncommand = ['sh', '-c', 'echo \"$0\" >> prompts; echo >> tries']")
	p.MustRun("task", "add", "Mend", "--workflow", "implement")
	p.MustRun("task", "run", "Mend")
	task := p.task("Mend")
	wantEqual(t, "the runs of one attempt", len(task.Latest().Runs), 2)
	wantParts(t, p.onBranch(task, "prompts"), "A check failed")
}

func TestTaskCleanUpAsksBeforeItLosesWork(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	task := p.finish("Fix", "echo two >> a.txt")
	p.MustRun("task", "accept", "Fix")
	p.wantFailure(2, "1 commit neither merged nor pushed", "task", "clean")
	p.sh(`git merge -q "$1"; echo mine > "$2/draft"`, task.Branch, task.Worktree)
	p.wantFailure(2, "1 file not committed (draft)", "task", "rm", "Fix", "--keep-branch")
	p.sh(`rm "$1/draft"`, task.Worktree)
	p.MustRun("task", "clean")
	wantParts(t, p.sh("git worktree list; git branch"), "!playhead/")
	wantParts(t, p.MustRun("task", "diff", "Fix").Stdout, "+two")

	other := p.finish("Other", "echo three >> a.txt")
	p.MustRun("task", "clean", "Other", "--keep-branch")
	p.MustRun("task", "send-back", "Other", "Again")
	p.MustRun("task", "run", "Other")
	wantEqual(t, "work that went on from a kept branch", p.onBranch(other, "a.txt"), "one\ntwo\nthree\nthree")
	p.MustRun("task", "rm", "Other", "--force")
	wantParts(t, p.sh("git worktree list; git branch")+p.MustRun("task", "list").Stdout, "!playhead/", "!Other")
}

func TestTaskCommandsAreRefusedInsideTheSandbox(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.MustRun("thread", "add", "T")
	commands := []string{"attend .playhead 0 1"}
	for _, group := range newRoot().Commands() {
		for _, command := range group.Commands() {
			if name := group.Name(); name == "task" || name == "thread" {
				args := map[string]string{"list": "", "notices": "", "comment": "Own x", "send-back": "Own x", "edit": "Own --title x", "lock": "T ."}
				own, special := args[command.Name()]
				setIf(!special, &own, "Own")
				commands = append(commands, name+" "+command.Name()+" "+own)
			}
		}
	}
	var script strings.Builder
	for _, command := range commands {
		script.WriteString("playhead " + command + " 2>>said || echo $? >> codes\n")
	}
	p.Setenv("PATH", filepath.Dir(testkit.Binary(t))+":"+os.Getenv("PATH"))
	task := p.finish("Own", script.String())
	wantEqual(t, "the exit codes", p.onBranch(task, "codes")+"\n", strings.Repeat("2\n", len(commands)))
	wantEqual(t, "the refusals", strings.Count(p.onBranch(task, "said"), "for a person to do"), len(commands))
}

func TestTaskRefusesWhatCouldNotRun(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	p.add("Fix", "true")
	p.wantFailure(2, `there is no task "nope"`, "task", "run", "nope")
	p.wantFailure(2, `there is no agent "nope"`, "task", "run", "Fix", "--agent", "nope")
	p.wantFailure(2, `there is no workflow "nope"`, "task", "run", "Fix", "--workflow", "nope")
	p.wantFailure(2, "not found", "task", "run", "Fix", "--", "no-such-program")
	p.wantFailure(2, "one or the other", "task", "run", "Fix", "--agent", "claude", "--", "true")
	p.wantFailure(2, "has no work yet", "task", "diff", "Fix")
	p.wantFailure(2, "wait for itself", "task", "edit", "Fix", "--after", "Fix")
	p.WriteFile("playhead.toml", "[tasks]\ncopy = '../up'\n")
	p.wantFailure(2, "playhead.toml:2: tasks.copy", "task", "run", "Fix")
	p.WriteFile("playhead.toml", "[tasks]\nsetup = 'echo no network; exit 4'\n")
	p.wantFailure(2, "[tasks] setup", "task", "run", "Fix")
	p.MustRun("trust", "--yes")
	p.wantFailure(1, "the set-up command failed: exit 4:\nno network", "task", "run", "Fix")

	p.MustRun("task", "queue", "Fix")
	p.WriteFile("playhead.toml", "[tasks]\nsetup = 'true'\n")
	defer startDashboard(t, p.Project, "--no-open").stop()
	wantParts(t, p.awaitState("Fix", board.Failed).Latest().Problem, "playhead trust")
}
