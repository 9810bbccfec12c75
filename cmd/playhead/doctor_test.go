//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/doctor"
	"github.com/playhead/playhead/internal/testkit"
)

func doctorsReport(t *testing.T, result testkit.Result) (report doctor.Report, notHolding string) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || len(report.Checks) == 0 {
		t.Fatalf("%v: %v", err, result)
	}
	for _, check := range report.Checks {
		if check.Result != doctor.Holds {
			notHolding += fmt.Sprintf("%s %s; ", check.Name, check.Result)
		}
	}
	wantEqual(t, "whether it exits 0", result.Code == 0, notHolding == "")
	return report, notHolding
}

// The doctor's attempts are also the one suite that every back end is held to.
func TestDoctorTriesEachBackEnd(t *testing.T) {
	testkit.Need(t, "bwrap", "install bubblewrap")
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		for backend, want := range map[string]string{
			"namespaces": "", "bubblewrap": "", "landlock": "store fails; env-files fails; git fails; hooks fails; ",
		} {
			b.Setenv("PLAYHEAD_SANDBOX_BACKEND", backend)
			report, notHolding := doctorsReport(t, b.try("playhead doctor --json"))
			wantEqual(t, "the sandbox", report.Sandbox, doctor.Sandbox{Available: true, Backend: backend})
			wantEqual(t, "what does not hold with "+backend, notHolding, want)
		}
		wantEqual(t, "what is left behind", b.outside(`find . "$TMPDIR" ~ -mindepth 1 ! -name .gitconfig`).Stdout, "")
	})
}

func TestDoctorNamesWhatItFinds(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.outside(`printf '#!/bin/sh\ntouch ran' >$BASE/bin/codex; chmod +x $BASE/bin/codex; playhead record -- true`)
		wantText(t, b.outside("playhead doctor; test ! -e ran").Stdout,
			"Sandbox: namespaces", "holds     untracked .env files are masked", b.base+"/bin/codex", "Keyring: none found", ".playhead (1 run)")

		b.WriteFile("playhead.toml", "x=")
		mistaken := b.try("playhead doctor")
		wantEqual(t, "the exit code with a mistake in the settings", mistaken.Code, 1)
		wantText(t, mistaken.Stdout, "playhead.toml:1")

		b.outside("rm playhead.toml; echo damaged >.playhead/playhead.db")
		result := b.try("playhead doctor")
		wantEqual(t, "the exit code", result.Code, 1)
		wantText(t, result.Stdout, "cannot be read")
	})
}

func TestDoctorGivesTheCureWhereThereIsNoSandbox(t *testing.T) {
	forEachUser(t, func(t *testing.T, b *boxedProject) {
		b.installBubblewrap(refusingBubblewrap)
		report, notHolding := doctorsReport(t, b.withoutUserNamespaces("playhead doctor --json"))
		wantEqual(t, "untested guarantees", strings.Count(notHolding, "untested"), len(report.Checks))
		wantText(t, report.Sandbox.Problem, "sysctl user.max_user_namespaces")
	})
}
