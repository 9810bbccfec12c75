package active

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestAFileOfAnotherUsersIsNotBelieved(t *testing.T) {
	folder := t.TempDir()
	if _, err := Announce(folder, Run{PID: os.Getpid()}); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(filepath.Join(folder, FileName))
	if err != nil {
		t.Fatal(err)
	}
	if own, others := faultOf(info, os.Geteuid()), faultOf(info, os.Geteuid()+1); own != "" || others != "belongs to another user" {
		t.Errorf("its owner finds the fault %q, and another user %q", own, others)
	}
}

func TestRunsThatStartAtOnceAreAllListed(t *testing.T) {
	const count = 20
	folder := t.TempDir()
	var starting sync.WaitGroup
	for n := range count {
		starting.Go(func() {
			if _, err := Announce(folder, Run{ID: fmt.Sprint(n), PID: os.Getpid()}); err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	if runs, err := read(filepath.Join(folder, FileName)); len(runs) != count {
		t.Errorf("%d of %d runs are listed (%v)", len(runs), count, err)
	}
}

func TestOfSeveralRunsTheOneInThisCheckoutIsMeant(t *testing.T) {
	store, here := t.TempDir(), t.TempDir()
	t.Setenv("PLAYHEAD_DIR", store)
	for _, dir := range []string{t.TempDir(), here, t.TempDir()} {
		if _, err := Announce(store, Run{ID: dir, URL: "http://[::1]:1/t", PID: os.Getpid(), Dir: dir}); err != nil {
			t.Fatal(err)
		}
	}
	if run, err := inProject(here); run.ID != here {
		t.Errorf("got %+v (%v), want the run in %s", run, err, here)
	}
}
