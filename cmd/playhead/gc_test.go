package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/playhead/playhead/internal/testkit"
)

func storeSize(t *testing.T, p *testkit.Project) (size int64) {
	t.Helper()
	for _, path := range must(filepath.Glob(filepath.Join(p.Dir, ".playhead", "playhead.db*")))(t) {
		size += must(os.Stat(path))(t).Size()
	}
	return size
}

// recordBulk records a run that takes about 600 kB, and returns its id.
func recordBulk(t *testing.T, p *testkit.Project, flags ...string) string {
	t.Helper()
	agent := recordPuppet(t, p, flags...)
	agent.ask(randomText(400_000))
	agent.wantEnd(0)
	return listedRuns(t, p)[0].ID
}

func runIDs(t *testing.T, p *testkit.Project) string {
	t.Helper()
	var ids []string
	for _, run := range listedRuns(t, p) {
		ids = append(ids, run.ID)
	}
	return strings.Join(ids, " ")
}

func TestGCSparesNamedLiveAndParentRuns(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	parent := recordBulk(t, p)
	replayPuppet(t, p, "--name", "child").wantEnd(1)
	child, plain, named := listedRuns(t, p)[0].ID, recordBulk(t, p), recordBulk(t, p, "--name", "kept")
	agent := recordPuppet(t, p)
	agent.ask("before")
	live, all, before := listedRuns(t, p)[0].ID, runIDs(t, p), storeSize(t, p)

	wantText(t, p.MustRun("gc").Stderr, "deleted 0 runs")
	wantText(t, p.MustRun("gc", "--older-than", "1d").Stderr, "deleted 0 runs")
	wantText(t, p.MustRun("gc", "--older-than", "0s", "--dry-run", "--json").Stdout, plain)
	wantText(t, p.Run("rm", plain, live).Stderr, "is still running")
	wantEqual(t, "the runs", runIDs(t, p), all)

	wantText(t, p.MustRun("gc", "--max-size", "0").Stderr, "deleted 1 run", "still over")
	wantEqual(t, "the runs", runIDs(t, p), strings.Join([]string{live, named, child, parent}, " "))
	if freed := before - storeSize(t, p); freed < 500_000 {
		t.Errorf("%d bytes were given back", freed)
	}
	agent.ask("before")
	agent.wantEnd(0)
	wantEqual(t, "the live run's text", shownRun(t, p, live).Calls[1].Text, "re: before")
}

func TestGCDeletesTheOldestUntilTheStoreFits(t *testing.T) {
	t.Parallel()
	p, _ := withUpstream(t, echoModel)
	var ids []string
	for range 5 {
		ids = append(ids, recordBulk(t, p))
	}
	wantText(t, p.MustRun("gc", "--max-size", fmt.Sprint(storeSize(t, p)+50_000)).Stderr, "deleted 0 runs")
	p.MustRun("gc", "--max-size", "1.8MB")
	wantEqual(t, "the runs", runIDs(t, p), ids[4]+" "+ids[3])
	if size := storeSize(t, p); size > 1_800_000 {
		t.Errorf("the store has %d bytes", size)
	}
}

func TestAStoreFromANewerPlayheadIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.MustRun("record", "--", "true")
	db := openDatabase(t, p)
	must(db.Exec("PRAGMA user_version = 99"))(t)
	db.Close()
	before := p.ReadFile(".playhead/playhead.db")
	for _, args := range [][]string{{"runs"}, {"gc"}, {"record", "--", "touch", "ran"}} {
		result := p.Run(args...)
		wantEqual(t, "exit code", result.Code, 2)
		wantText(t, result.Stderr, "format 99", "upgrade playhead")
	}
	wantEqual(t, "the database", p.ReadFile(".playhead/playhead.db"), before)
}

func TestGCMakesRoomOnADiskThatRecordingFilled(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "unshare", "this needs Linux, and util-linux")
	p := testkit.NewProject(t)
	if exec.Command("unshare", "-Urm", "true").Run() != nil {
		testkit.Unavailable(t, "user namespaces are closed, so there is no small disk to be had")
	}
	cmd := exec.Command("unshare", "-Urm", "sh", "-ec", `mkdir disk; mount -t tmpfs -o size=8m none disk; cd disk
		for i in 1 2 3; do playhead record -- head -c 4000000 /dev/urandom | wc -c; done
		playhead gc --max-size 200kB; du -sk .playhead
		cat /dev/zero >rest || playhead runs || true`)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	out, err := cmd.CombinedOutput()
	wantEqual(t, "the error", err, nil)
	wantEqual(t, "agents whose output was whole", strings.Count(string(out), "4000000\n"), 3)
	wantText(t, string(out), "recording stopped: the disk is full", "playhead: deleted", "free a few megabytes")
	if !regexp.MustCompile(`(?m)^1?\d\d\s+\.playhead`).Match(out) {
		t.Errorf("the store is not small:\n%s", out)
	}
}

func TestGCCountsAnImportsAgeFromItsArrival(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	p.WriteFile("old.har", soundHAR())
	p.MustRun("import", "har", "old.har")
	p.MustRun("pack", "last", "-o", "pack")
	p.WriteFile("pack/run.json", regexp.MustCompile(`"started": "\d+`).ReplaceAllString(p.ReadFile("pack/run.json"), `"started": "2999`))
	p.MustRun("unpack", "pack")
	if started := listedRuns(t, p)[1].Started; time.Since(started) < time.Hour {
		t.Fatalf("the capture is of %v, which is not old", started)
	}
	wantText(t, p.MustRun("gc", "--older-than", "1h").Stderr, "deleted 0 runs")
	wantText(t, p.MustRun("gc", "--older-than", "0s").Stderr, "deleted 2 runs")
}
