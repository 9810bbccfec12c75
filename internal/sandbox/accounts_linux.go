package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/smallfile"
)

// rootAlias is the id that root has inside. As uid 0 with no capabilities, tar
// fails on chown and Claude Code refuses to skip permissions.
const rootAlias = 1000

func insideIDs() (uid, gid int) {
	if os.Geteuid() == 0 {
		return rootAlias, rootAlias
	}
	return os.Geteuid(), os.Getegid()
}

// startedByRoot reports, inside, whether our user is root outside.
func startedByRoot() bool {
	mapping, _ := os.ReadFile("/proc/self/uid_map")
	fields := strings.Fields(string(mapping))
	return len(fields) < 2 || fields[1] == "0"
}

// rootsShell returns the login shell, which Codex runs its commands in.
func rootsShell() string {
	for line := range strings.Lines(smallfile.Read("/etc/passwd")) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 7 && fields[2] == "0" {
			return fields[6]
		}
	}
	return ""
}

// withAccounts adds to a plan's rules the files that give our user and this
// machine a name, since no directory service or resolver can be reached.
func withAccounts(plan *Plan) []Rule {
	name, shell := "agent", "/bin/sh"
	if startedByRoot() {
		name, shell = "root", cmp.Or(rootsShell(), shell)
	}
	uid, gid := os.Geteuid(), os.Getegid()
	rules := slices.Clone(plan.Rules)
	prepend := func(path, lines string, needed func(text string) bool) {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			if text := smallfile.Read(path); needed(text) {
				rules = append(rules, Rule{Path: path, Access: Copy, Text: lines + text})
			}
		}
	}
	lacks := func(id int) func(string) bool {
		return func(text string) bool { return name == "root" || !strings.Contains(text, ":x:"+strconv.Itoa(id)+":") }
	}
	prepend("/etc/passwd", fmt.Sprintf("%s:x:%d:%d::%s:%s\n", name, uid, gid, plan.Home, shell), lacks(uid))
	prepend("/etc/group", fmt.Sprintf("%s:x:%d:\n", name, gid), lacks(gid))
	machine, _ := os.Hostname()
	prepend("/etc/hosts", "127.0.0.1 localhost "+machine+"\n::1 localhost\n", func(string) bool { return true })
	return rules
}
