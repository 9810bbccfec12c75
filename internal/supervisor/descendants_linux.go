package supervisor

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownBinary still names this program after an upgrade has replaced its file.
func ownBinary() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes this process, rather than init, the parent of any
// descendant whose own parent ends. Neither setsid nor a double fork escapes it.
func adoptOrphans() error {
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// refuseTracing keeps a sandboxed agent from our memory, and from our
// descriptors, which lead outside.
func refuseTracing() error {
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// leftovers lists the supervisor's descendants. Without a child it has none,
// so the usual run never reads /proc.
func leftovers(_ int, childrenLeft bool) (pids []int, some bool) {
	if !childrenLeft {
		return nil, false
	}
	return readProcessTree().below(os.Getpid()), true
}

// orphansOf returns a function that lists, and reaps, what the host adopted
// from a supervisor that has died but is not yet reaped itself.
//
// The kernel does not say which children were adopted. Ours are those that are
// younger than the supervisor, outside the host's session, and not the
// supervisor of another run.
func orphansOf(supervisor, _ int) func() (pids []int, some bool) {
	host, _ := readProcess(os.Getpid())
	dead, known := readProcess(supervisor)
	return func() (pids []int, some bool) {
		tree := readProcessTree()
		for _, child := range tree[host.pid] {
			if !known || child.pid == supervisor || child.started < dead.started ||
				child.session == host.session || isSupervisor(child) {
				continue
			}
			some = true
			if reaped, _ := syscall.Wait4(child.pid, nil, syscall.WNOHANG, nil); reaped != child.pid {
				pids = append(append(pids, child.pid), tree.below(child.pid)...)
			}
		}
		return pids, some
	}
}

// awaitExit returns once a child has ended and passed its own children on, and
// leaves it unreaped.
func awaitExit(pid int) {
	var info unix.Siginfo
	for errors.Is(unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
		continue
	}
}

// isSupervisor goes by the name that the kernel takes from [ownBinary], which,
// unlike the arguments, a process keeps until it is reaped.
func isSupervisor(p process) bool { return p.name == "exe" && p.session == p.pid }

type process struct {
	name                 string
	pid, parent, session int
	started              uint64 // clock ticks since boot
}

func readProcess(pid int) (p process, ok bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name is in brackets, and may hold brackets and spaces itself.
	opening, closing := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[closing+1:]))
	if err != nil || opening < 0 || closing < opening || len(fields) < 20 {
		return process{}, false
	}
	p = process{pid: pid, name: string(stat[opening+1 : closing])}
	p.parent, _ = strconv.Atoi(fields[1])
	p.session, _ = strconv.Atoi(fields[3])
	p.started, _ = strconv.ParseUint(fields[19], 10, 64)
	return p, true
}

// A processTree holds each process's children.
type processTree map[int][]process

func readProcessTree() processTree {
	tree := processTree{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := readProcess(pid); ok {
				tree[p.parent] = append(tree[p.parent], p)
			}
		}
	}
	return tree
}

func (t processTree) below(pid int) (pids []int) {
	for _, child := range t[pid] {
		pids = append(append(pids, child.pid), t.below(child.pid)...)
	}
	return pids
}
