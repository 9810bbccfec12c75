package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// seatbelt is macOS's back end. It is UNTESTED on a Mac: only the text of its
// profile is tested, which is why this file builds everywhere.
func seatbelt() Backend {
	return Backend{
		Name: "seatbelt", Launch: launchInSeatbelt,
		Lacks: func(*Plan) []string {
			return []string{
				"it has never been tested on a Mac: `playhead doctor` tries each guarantee",
				"there is no loopback of its own: a server inside works only on a port of [sandbox] ports",
				"home and /tmp cannot be written, and the agent's own sandbox must be off",
				"the keychain is out of reach, so a login that is kept there does not work",
				"the agent's shell snapshots are shared with its sessions outside",
			}
		},
		Cure: func() string { return "it needs /usr/bin/sandbox-exec, and cannot start inside another sandbox" },
	}
}

func launchInSeatbelt(plan *Plan, command *Command) error {
	if path, err := filepath.EvalSymlinks(command.Path); err == nil {
		command.Path = path // as rules see it
	}
	p := newProfile(plan, command.Path)
	command.Args = slices.Concat([]string{"sandbox-exec", "-p", p.text.String()}, p.definitions, []string{"--", command.Path}, command.Args[1:])
	command.Path = "/usr/bin/sandbox-exec"
	return nil
}

// seatbeltBase is what any program needs. It has no service that would act on
// the agent's behalf: no launchd jobs, Apple events, pasteboard, keychain or DNS.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem)
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger"))
(allow file-read-metadata)
(allow file-read* file-map-executable (literal "/")
  (subpath "/System/Library") (subpath "/System/Cryptexes") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/Library/Apple") (subpath "/Library/Developer") (subpath "/Library/Frameworks") (subpath "/Library/Java")
  (subpath "/Applications/Xcode.app") (subpath "/private/var/db/timezone") (subpath "/private/var/db/dyld")
  (subpath "/private/var/select"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/random") (literal "/dev/urandom")
  (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow pseudo-tty)
(allow file-read* file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))
`

// seatbeltNetwork opens IP, names and certificates, and no other Unix socket.
const seatbeltNetwork = `(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
`

// A profile is a Seatbelt profile, in which the last rule that matches wins.
// Paths go in as parameters, so that no file's name is ever read as a rule.
type profile struct {
	text        strings.Builder
	definitions []string // sandbox-exec's arguments for the parameters
}

func newProfile(plan *Plan, supervisor string) *profile {
	p := &profile{}
	p.text.WriteString(seatbeltBase)
	const read, write = "file-read* file-map-executable", "file-write*"
	p.addPath("allow "+read, "literal", supervisor)
	rules := plan.ruleSet()
	for _, rule := range plan.Rules {
		switch rule.Access {
		case Write:
			p.addPath("allow "+read+" "+write, "subpath", rule.Path)
			if rule.Source != "" { // a stage's folder, which the host writes by its name
				p.addPath("deny file-write-unlink", "literal", rule.Path)
			}
		case Read, Cover, Copy:
			p.addPath("allow "+read, "subpath", rule.Path)
			p.addPath("deny "+write, "subpath", rule.Path)
		case Pin:
			p.addPath("deny file-write-unlink", "literal", rule.Path)
		case Hide:
			p.addPath("deny "+read+" "+write, "subpath", rule.Path)
			// Rules go by name, so a renamed folder would carry the file out of this one.
			for dir := filepath.Dir(rule.Path); rules.governing(filepath.Dir(dir)).Access.writesHost(); dir = filepath.Dir(dir) {
				p.addPath("deny file-write-unlink", "literal", dir)
			}
		case Private, Link, Overlay: // there are no mounts, so the host's stays as the rules above have it
		}
	}
	// Unlike a mount, a rule can cover a name that is absent.
	for _, path := range plan.watch.absent {
		p.addPath("deny "+write, "subpath", path)
	}
	if plan.HostNetwork {
		p.text.WriteString(seatbeltNetwork)
	}
	for _, port := range slices.Concat(plan.Connect, plan.Listen) {
		fmt.Fprintf(&p.text, "(allow network-outbound (remote tcp \"localhost:%d\"))\n", port)
	}
	for _, port := range plan.Listen {
		fmt.Fprintf(&p.text, "(allow network-bind network-inbound (local tcp \"localhost:%d\"))\n", port)
	}
	return p
}

func (p *profile) addPath(verdict, filter, path string) {
	name := fmt.Sprint("P", len(p.definitions)/2)
	p.definitions = append(p.definitions, "-D", name+"="+path)
	fmt.Fprintf(&p.text, "(%s (%s (param %q)))\n", verdict, filter, name)
}
