//go:build linux

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

// withoutUserNamespaces runs a script where no user namespace can be made. It is
// root there, so bwrap has the rights that a setuid one would have.
func (b *boxedProject) withoutUserNamespaces(script string) testkit.Result {
	testkit.Need(b.t, "unshare", "install util-linux")
	return b.try(`exec unshare --user --map-root-user sh -ec "echo 0 >/proc/sys/user/max_user_namespaces; $1"`, script)
}

const refusingBubblewrap = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"

func (b *boxedProject) installBubblewrap(script string) {
	b.outside(`printf '#!/bin/sh\n%s\n' "$1" >$BASE/bin/bwrap; chmod +x $BASE/bin/bwrap`, script)
}

func TestBubblewrapServesWhereUserNamespacesAreClosed(t *testing.T) {
	testkit.Need(t, "bwrap", "install bubblewrap")
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		// An earlier run could have left this one, to be run outside.
		b.outside(`mkdir tools; printf '#!/bin/sh\ntouch planted' >tools/bwrap; chmod +x tools/bwrap`)
		b.addToPath(b.Dir + "/tools")
		report, notHolding := doctorsReport(t, b.withoutUserNamespaces("PATH=${PATH#*:} playhead doctor --json"))
		wantEqual(t, "the back end", report.Sandbox.Backend, "bubblewrap")
		wantEqual(t, "what does not hold", notHolding, "")

		result := b.withoutUserNamespaces("playhead record --sandbox -- grep -E 'CapPrm|NoNewPrivs|Seccomp:' /proc/self/status; test ! -e planted")
		wantEqual(t, "the exit code", result.Code, 0)
		wantText(t, result.Stdout, "CapPrm:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2")
		wantText(t, result.Stderr, "the sandbox is bubblewrap")
		if b.isRoot {
			b.Setenv("PLAYHEAD_SANDBOX_BACKEND", "bubblewrap")
			b.wantDenied("test -w /proc/sys/kernel/hostname")
		}
	})
}

func TestABubblewrapThatFailsNeverLeadsToARunWithoutTheSandbox(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		for script, cause := range map[string]string{
			refusingBubblewrap: "Permission denied",
			"exit 0":           "bubblewrap: it ended",
			`while [ "$1" != -- ]; do shift; done; shift; exec "$@"`: "outside a sandbox",
		} {
			b.installBubblewrap(script)
			wantRefusal(t, b.withoutUserNamespaces("playhead record --sandbox -- echo started"),
				cause, "nothing was run", "sysctl user.max_user_namespaces", "PLAYHEAD_SANDBOX_BACKEND=landlock")
		}
	})
}

func TestLandlockAloneSaysWhatItLacks(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside("echo dummy >.env; echo dummy >~/diary")
		b.Setenv("PLAYHEAD_SANDBOX_BACKEND", "landlock")
		result := b.withoutUserNamespaces(`playhead record --sandbox -- sh -c 'mktemp && ! cat ~/diary'`)
		wantEqual(t, "the exit code", result.Code, 0)
		wantText(t, result.Stderr, "the sandbox is landlock", "hooks", b.Dir+"/.env", "by port and not by address")

		b.Setenv("PLAYHEAD_SANDBOX_BACKEND", "none")
		wantRefusal(t, b.try("playhead record --sandbox -- echo started"), "namespaces, bubblewrap, landlock")
	})
}

// Landlock's rules for ports know only connect, on plain TCP.
func TestLandlockAloneLeavesNoOtherKindOfSocket(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.need("python3")
		b.Setenv("PLAYHEAD_SANDBOX_BACKEND", "landlock")
		port, _ := countingServer(t)
		python := func(code string) string { return "python3 -c 'from socket import *; " + code + "'" }
		b.inside(python("socketpair(); socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, IPPROTO_TCP)"))
		b.wantDenied(python("socket(AF_UNIX)"), python("socketpair(type=SOCK_DGRAM)"), python("socket(type=SOCK_DGRAM)"),
			python(fmt.Sprintf(`socket().sendto(b"x", MSG_FASTOPEN, ("127.0.0.1", %d))`, port)))
		wantText(t, b.try(recordInSandbox, python("socket(proto=262)")).Stderr, "PermissionError") // Multipath TCP
	})
}

func TestTheOtherBackEndsKeepTheTerminalAndJobControl(t *testing.T) {
	testkit.Need(t, "bwrap", "install bubblewrap")
	s := newUserShell(t, `echo "at $(tty)" >/dev/stderr
		[ "$PLAYHEAD_SANDBOX" = bubblewrap ] && echo leaked 2>/dev/null >/dev/console
		read line; echo "read $line"; read line`)
	for _, backend := range []string{"bubblewrap", "landlock"} {
		s.enter("PLAYHEAD_SANDBOX_BACKEND=" + backend + " playhead record --sandbox -- bash agent")
		s.expect(`at /dev/pts/\d+`)
		s.enter("one")
		if shown := s.expect("read one"); strings.Contains(shown, "leaked") {
			t.Errorf("the agent has the person's own terminal: %q", shown)
		}
		s.press("\x1a")
		s.prompt(148)
		s.enter("fg")
		s.expect("bash agent")
		s.run("two", 0)
	}
}

func TestARefusalLeadsWithClosedUserNamespaces(t *testing.T) {
	testkit.Need(t, "bwrap", "install bubblewrap")
	testkit.Need(t, "setpriv", "install util-linux")
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		result := b.withoutUserNamespaces("setpriv --bounding-set -all --inh-caps -all playhead record --sandbox -- echo started")
		wantRefusal(t, result, "sysctl user.max_user_namespaces")
		first, _, _ := strings.Cut(result.Stderr, "\n")
		wantEqual(t, "the first line", first,
			"playhead: cannot start the sandbox, so nothing was run: user namespaces are switched off; bwrap needs user namespaces too, as it is not setuid")
	})
}
