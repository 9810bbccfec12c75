package terminal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/playhead/playhead/internal/supervisor"
)

// A process can end at any moment, so here a failed read is a no.

func peerOf(socket int) (pid int, err error) {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	if int(peer.Uid) != os.Geteuid() {
		return 0, errors.New("the terminal is another user's")
	}
	return int(peer.Pid), nil
}

func procPath(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }

func readLine(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}

func nameOf(pid int) string { return readLine(procPath(pid, "comm")) }

// hostsARun reports whether a process has a run's lock open for writing, as only
// the run's own host does.
func hostsARun(pid int, store string) bool {
	if nameOf(pid) != nameOf(os.Getpid()) {
		return false
	}
	descriptors, _ := filepath.Glob(procPath(pid, "fd/*"))
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		if path, _ := os.Readlink(descriptor); filepath.Dir(path) != filepath.Join(store, "live") {
			return false
		}
		link, err := os.Lstat(descriptor)
		return err == nil && link.Mode()&0o200 != 0
	})
}

// anyListens reports whether a process in the foreground wants the keyboard. A
// run's host always does, so there it is the agent's own terminal that counts.
func anyListens(family supervisor.Family, store string) bool {
	foreground := map[string][]int{} // by session
	for _, pid := range family.Members() {
		stat := readLine(procPath(pid, "stat"))
		// After the name: state, parent, group, session, terminal, its foreground group.
		if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > 5 && fields[2] == fields[5] {
			foreground[fields[3]] = append(foreground[fields[3]], pid)
		}
	}
	for _, pids := range foreground {
		relays := slices.ContainsFunc(pids, func(pid int) bool { return hostsARun(pid, store) })
		if !relays && (slices.ContainsFunc(pids, takesKeys) || slices.ContainsFunc(pids, readsALine)) {
			return true
		}
	}
	return false
}

// takesKeys reports whether a process's input is a terminal that is set to give
// it each key, as editors, agents and prompts have theirs.
func takesKeys(pid int) bool {
	path := procPath(pid, "fd/0")
	if !isTerminal(path) {
		return false
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	mode, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	return err == nil && mode.Lflag&unix.ICANON == 0
}

// readsALine reports whether a thread is stopped in a read of a terminal.
func readsALine(pid int) bool {
	threads, _ := filepath.Glob(procPath(pid, "task/*/syscall"))
	return slices.ContainsFunc(threads, func(path string) bool {
		call := strings.Fields(readLine(path))
		if len(call) < 2 || call[0] != strconv.Itoa(unix.SYS_READ) {
			return false
		}
		fd, err := strconv.ParseUint(call[1], 0, 31)
		return err == nil && isTerminal(procPath(pid, fmt.Sprint("fd/", fd)))
	})
}

func isTerminal(descriptor string) bool {
	path, _ := os.Readlink(descriptor)
	return path == "/dev/tty" || filepath.Dir(path) == "/dev/pts"
}
