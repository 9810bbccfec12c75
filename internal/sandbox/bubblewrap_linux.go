package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// bubblewrap has bwrap make the namespaces and mounts. It serves where playhead
// may not: bwrap can be setuid, or have an AppArmor profile of its own.
func bubblewrap() Backend {
	return Backend{
		Name: "bubblewrap", OwnNetwork: true, Mounts: true,
		Launch: launchInBubblewrap, Enter: checkBubblewrap, Restrict: restrictInBubblewrap,
		Lacks: bubblewrapLacks, Cure: bubblewrapCure,
	}
}

func bubblewrapCure() string {
	return "playhead can also use bubblewrap (bwrap), where that is installed and may make namespaces. " +
		"As a last resort, " + ChoiceVariable + "=landlock gives a weaker sandbox, and prints what it lacks"
}

func bubblewrapLacks(*Plan) []string {
	lacks := []string{
		"a masked or covered file that is replaced from outside, as by `git config`, stays bare until the run ends",
		"a server inside cannot listen below port 1024",
	}
	if os.Geteuid() == 0 {
		lacks = append(lacks, "root stays uid 0: it can change the modes of /dev/null and the like, and start no nested sandbox")
	}
	return lacks
}

func launchInBubblewrap(plan *Plan, command *Command) (err error) {
	program, err := findBubblewrap(plan)
	if err != nil {
		return err
	}
	if info, err := os.Stat(program); err == nil && info.Mode()&os.ModeSetuid == 0 && !isAdmin() && userNamespacesAreOff() {
		return &RefusalError{"bwrap needs user namespaces too, as it is not setuid", bubblewrapCure()}
	}
	line := &bubblewrapLine{args: []string{
		"bwrap", "--unshare-user-try", "--unshare-ipc", "--unshare-pid", "--as-pid-1", "--new-session",
		"--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm",
		"--ro-bind", "/dev/null", "/dev/console", // where bwrap puts the person's own terminal
	}}
	if !plan.HostNetwork {
		line.add("--unshare-net")
	}
	defer func() {
		if err != nil {
			for _, file := range line.files {
				_ = file.Close()
			}
		}
	}()
	if os.Geteuid() == 0 {
		if err := line.disarmRoot(); err != nil {
			return err
		}
	}
	rules := plan.ruleSet()
	for _, rule := range plan.Rules {
		if err := line.addRule(rule, rules.governing(filepath.Dir(rule.Path)).Access.showsHost()); err != nil {
			return fmt.Errorf("mount %s: %w", rule.Path, err)
		}
	}
	// Our own binary need not be in sight inside.
	self, err := os.Open(command.Path)
	if err != nil {
		return err
	}
	line.add("--remount-ro", "/", "--chdir", "/", "--", "/proc/self/fd/"+line.pass(self))
	command.Path, command.Args, command.Files = program, append(line.args, command.Args[1:]...), line.files
	return nil
}

// findBubblewrap passes over the folders that the agent can write, since what it
// finds is run outside the sandbox.
func findBubblewrap(plan *Plan) (string, error) {
	for _, listed := range filepath.SplitList(os.Getenv("PATH")) {
		dir, err := filepath.EvalSymlinks(listed)
		if err != nil || !filepath.IsAbs(dir) || isInWritable(plan, listed) || isInWritable(plan, dir) {
			continue
		}
		if path, err := filepath.EvalSymlinks(filepath.Join(dir, "bwrap")); err == nil && !isInWritable(plan, path) {
			if _, err := exec.LookPath(path); err == nil {
				return path, nil
			}
		}
	}
	return "", errors.New("bwrap is not installed")
}

// A bubblewrapLine is bwrap's arguments, with the descriptors that they name.
type bubblewrapLine struct {
	args  []string
	files []*os.File
}

func (l *bubblewrapLine) add(args ...string) { l.args = append(l.args, args...) }

// pass returns the number that a file will have in bwrap.
func (l *bubblewrapLine) pass(file *os.File) string {
	l.files = append(l.files, file)
	return strconv.Itoa(2 + len(l.files))
}

// disarmRoot also covers the kernel's settings, which root needs no capability
// to write, and which bwrap leaves writable.
func (l *bubblewrapLine) disarmRoot() error {
	l.add("--cap-drop", "ALL")
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 || strings.Trim(entry.Name(), "0123456789") == "" {
			continue
		}
		if info, err := entry.Info(); err != nil || info.IsDir() || info.Mode()&0o200 != 0 {
			l.add("--ro-bind", "/proc/"+entry.Name(), "/proc/"+entry.Name())
		}
	}
	return err
}

func (l *bubblewrapLine) addRule(rule Rule, inHostFolder bool) error {
	if _, err := os.Lstat(rule.source()); err != nil && rule.Access == Hide {
		return nil // it has gone, and bwrap would make a placeholder
	}
	switch {
	case rule.Access == Link:
		l.add("--symlink", rule.Text, rule.Path)
	case rule.Access == Private:
		l.add("--perms", "0700", "--tmpfs", rule.Path)
	case rule.Access == Hide && rule.Folder:
		l.add("--tmpfs", rule.Path, "--remount-ro", rule.Path)
	case rule.Access == Hide:
		return l.addText("0444", "--ro-bind-data", rule)
	case rule.Access == Copy && inHostFolder:
		return l.addText("0600", "--bind-data", rule)
	case rule.Access == Copy: // no mount, so that it can be saved by renaming
		return l.addText("0600", "--file", rule)
	case rule.Access == Overlay: // on disk, its end would wait for all pending writes
		l.add("--overlay-src", rule.source(), "--tmp-overlay", rule.Path)
	case rule.Access.writesHost():
		return l.addBind("--bind-fd", rule)
	default:
		return l.addBind("--ro-bind-fd", rule)
	}
	return nil
}

// addBind passes a descriptor, since bwrap would follow a link in a path.
func (l *bubblewrapLine) addBind(option string, rule Rule) error {
	source, err := openExactly(unix.AT_FDCWD, rule.source())
	if err == nil {
		l.add(option, l.pass(os.NewFile(uintptr(source), rule.Path)), rule.Path)
	}
	return err
}

func (l *bubblewrapLine) addText(mode, option string, rule Rule) error {
	fd, err := unix.MemfdCreate("text", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), rule.Path)
	l.add("--perms", mode, option, l.pass(file), rule.Path)
	_, err = io.WriteString(io.NewOffsetWriter(file, 0), rule.Text)
	return err
}

// checkBubblewrap makes sure that what answered to the name made a sandbox.
func checkBubblewrap(*Plan) error {
	var root unix.Statfs_t
	if err := unix.Statfs("/", &root); err != nil || os.Getpid() != 1 || root.Type != unix.TMPFS_MAGIC {
		return errors.New("bwrap started the command outside a sandbox")
	}
	return nil
}

func restrictInBubblewrap(plan *Plan) error {
	if err := forgoPrivilege(); err != nil {
		return err
	}
	scopeSignalsAndSockets()
	return os.NewSyscallError("seccomp", filterSystemCalls(plan))
}

// forgoPrivilege is for a thread that may lack the capability to empty its
// bounding set. Under no_new_privs not even root gets anything back from that.
func forgoPrivilege() error {
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	return os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}
