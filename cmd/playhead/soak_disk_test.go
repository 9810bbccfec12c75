//go:build linux && full

package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/testkit"
)

// withOwnMounts is like [testkit.Isolate], for a test that mounts.
func withOwnMounts(t *testing.T) bool {
	const inside = "SOAK_HAS_OWN_MOUNTS"
	if os.Getenv(inside) != "" {
		return true
	}
	cmd := exec.CommandContext(t.Context(), testkit.Need(t, "unshare", "install util-linux"), append([]string{"-Urm"}, os.Args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), inside+"=yes"), os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		t.Error(err)
	}
	return false
}

const soakDiskSize = 64 << 20

// leave shrinks a disk until it has just so much room, which is as if another program had filled it.
func (s *soak) leave(disk string, room int) (undo func()) {
	resize := func(size int) {
		if err := unix.Mount("", disk, "", unix.MS_REMOUNT, fmt.Sprint("size=", size)); err != nil {
			s.t.Fatal(err)
		}
	}
	var stat unix.Statfs_t
	if err := unix.Statfs(disk, &stat); err != nil {
		s.t.Fatal(err)
	}
	resize(max(1, int(stat.Blocks-stat.Bfree)*int(stat.Bsize)+room))
	return func() { resize(soakDiskSize) }
}

func TestSoakFullDisk(t *testing.T) {
	if !testkit.Isolate(t) || !withOwnMounts(t) {
		return
	}
	s := newSoak(t)
	project, store, home, temp := s.Dir, s.storeDir(), s.Home, s.Temp
	disks := []string{project, store, home, temp}
	for _, disk := range disks {
		_ = os.Mkdir(disk, 0o700)
		if err := unix.Mount("none", disk, "tmpfs", 0, fmt.Sprint("mode=700,size=", soakDiskSize)); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = unix.Unmount(disk, unix.MNT_DETACH) })
	}
	s.record(talk{name: "first", topic: "first", calls: 2})
	s.starve("record", s.recording(), store, home, temp)
	s.starve("unpack", s.unpacking(), store, temp)
	s.starve("gc", s.collecting(), store, temp)
	s.starve("restore", s.restoring(), store, project)
	s.starve("vault rotate", s.rotating(), home)
	s.wantNothingLostOrLeft(disks...)
}

var namesAFullDisk = regexp.MustCompile(`disk is full|no space left`)

// starve runs a chore with ever more room on each disk, from none to a few megabytes.
func (s *soak) starve(name string, begin chore, disks ...string) {
	steps := scaled(12)
	for i, disk := range disks {
		for step := range steps {
			if s.t.Failed() {
				s.t.FailNow()
			}
			cmd, check := begin(fmt.Sprint("disk", i, "step", step))
			most := 4 << 10 << (step * 11 / steps)
			room := s.random.IntN(most) &^ 4095
			undo := s.leave(disk, room)
			ended := s.run(cmd)
			s.wantNoProcess()
			undo()
			outcome := check(ended)
			s.MustRun("doctor", "--store")
			s.count(1, "commands on a disk with little room")
			if namesAFullDisk.MatchString(ended.Stderr) {
				s.count(1, "full disks under "+name+": "+outcome)
			} else if ended.Code != 0 {
				s.t.Errorf("%s does not name the cause: %v", name, ended)
			}
			if s.t.Failed() {
				s.t.Logf("%s had %d bytes on %s: %v", name, room, disk, ended)
			}
		}
	}
}
