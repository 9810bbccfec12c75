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

// A standing is a process's place among the others. The numbers are as this process sees them.
type standing struct{ parent, group, session, foreground, started int }

func standingOf(pid int) (s standing, found bool) {
	stat := readLine(procPath(pid, "stat"))
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) < 20 {
		return s, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(fields[i])
		return n
	}
	return standing{number(1), number(2), number(3), number(5), number(19)}, true
}

// innerShell finds the first child of the supervisor below the family's head, and what has that one's terminal.
func innerShell(family supervisor.Family) (shell, foreground int) {
	var first standing
	for _, pid := range family.Members() {
		if s, found := standingOf(pid); found && s.session != family.Head && s.parent == s.session && (shell == 0 || s.started < first.started) {
			shell, first = pid, s
		}
	}
	return shell, first.foreground
}

// anyListens reports whether a process in the foreground wants the keyboard. A run's
// host always does, as does a relay, so there it is the terminal behind it that counts.
func anyListens(family supervisor.Family, store string, relay int) bool {
	foreground := map[int][]int{} // by session
	for _, pid := range family.Members() {
		if s, found := standingOf(pid); found && s.group == s.foreground {
			foreground[s.session] = append(foreground[s.session], pid)
		}
	}
	for _, pids := range foreground {
		relays := slices.ContainsFunc(pids, func(pid int) bool { return pid == relay || hostsARun(pid, store) })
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
