//go:build linux

package main

import (
	"os"
	"strings"
	"testing"
)

const unboundValue = "Zq81-unbound-Xw27-password-Kd55"

func TestVaultRunConfinesOneCommand(t *testing.T) {
	p := newKeptProject(t, checkBearer)
	if p == nil {
		return
	}
	p.keep("UNNAMED", keptValue, "--host", "api.example.test")
	p.keep("PASSWORD", unboundValue)
	p.putInVault("UNGRANTED", keptValue)
	port, connections := countingServer(t)
	p.Setenv("PORT", jsonText(port))
	result := p.Run("vault", "run", "TOKEN", "--", "sh", "-c", `echo "[$UNNAMED$PASSWORD]"; curl -s "http://127.0.0.1:$PORT"; `+
		`playhead vault run UNNAMED -- true; `+curlWithToken+`https://api.example.test/; exit 7`)
	wantEqual(t, "output", result.Stdout, "[]\nwelcome")
	wantEqual(t, "exit code", result.Code, 7)
	wantText(t, result.Stderr, "UNNAMED was refused")
	wantEqual(t, "connections past the sidecar", connections.Load(), 0)

	result = p.MustRun("vault", "run", "PASSWORD", "--", "sh", "-c", `echo ${#PASSWORD} "$PASSWORD" >&2; grep -lF "$PASSWORD" /proc/[0-9]*/cmdline | wc -l
		printf %.9s "$PASSWORD"; sleep 0.1; echo "${PASSWORD#?????????}"; echo "$PASSWORD" | fold -w 11; printf Zq81`)
	const marker = "[playhead:credential]\n"
	wantEqual(t, "standard error", result.Stderr, "31 "+marker)
	wantText(t, result.Stdout, strings.Repeat(marker, 4)+"Zq81")
	p.wantNowhere("Xw27", result.String())

	p.WriteFile("claude", "#!/bin/sh\necho started\n")
	if err := os.Chmod(p.Dir+"/claude", 0o700); err != nil || os.Symlink("claude", p.Dir+"/helper") != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ want, args string }{
		{"could read its value", "PASSWORD -- ./claude"},
		{"could read its value", "TOKEN PASSWORD -- env A=b ./claude"},
		{"could read its value", "PASSWORD -- ./helper"},
		{"could read its value", "PASSWORD -- sh -c true;./claude"},
		{"not granted", "UNGRANTED -- ./claude"},
		{"not granted", "ABSENT -- ./claude"},
		{"then --", "TOKEN ./claude"},
		{"then --", "TOKEN --"},
		{"named as a variable", "TOKEN=x -- ./claude"},
	} {
		refused := p.Run(append([]string{"vault", "run"}, strings.Fields(c.args)...)...)
		if refused.Code != 2 || refused.Stdout != "" || !strings.Contains(refused.Stderr, c.want) {
			t.Errorf("%s: want a refusal with %q, got %v", c.args, c.want, refused)
		}
	}
	wantEqual(t, "an agent with a stand-in", p.MustRun("vault", "run", "TOKEN", "--", "./claude").Stdout, "started\n")

	p.MustRun("vault", "grant", "PASSWORD", "--ask")
	p.WriteFile(p.Home+"/.config/playhead/config.toml", "approval_timeout = '50ms'\n")
	unanswered := p.Run("vault", "run", "PASSWORD", "--", "echo", "started")
	wantEqual(t, "with nobody to answer", unanswered.Code, 2)
	wantText(t, unanswered.Stdout+unanswered.Stderr, "playhead approve", "nobody answered")
}

func TestVaultRunInsideARunServesThatRunAlone(t *testing.T) {
	p := newKeptProject(t, checkBearer)
	if p == nil {
		return
	}
	p.keep("PASSWORD", unboundValue)
	for _, flags := range [][]string{{"--sandbox"}, nil} {
		run := p.startShell(flags...)
		wantEqual(t, "the variable in the run", run.do(`echo "[$PASSWORD]"`), "[]")
		wantEqual(t, "what an agent would read", run.do(`playhead vault run PASSWORD -- sh -c 'echo ${#PASSWORD} "$PASSWORD"' | rev`), "]laitnederc:daehyalp[ 13")
		wantEqual(t, "printed later", run.do(`playhead vault run PASSWORD -- sh -c 'echo "$PASSWORD" >"$HOME/copy"'; cat ~/copy`), "[playhead:credential]")
		wantEqual(t, "with the variables gone", run.do(`env -u TOKEN -u PLAYHEAD_URL playhead vault run TOKEN -- sh -c '`+curlWithToken+`https://api.example.test/'`), "welcome")
		wantText(t, run.do("playhead vault run PASSWORD -- env claude"), "could read its value")
		wantText(t, run.do(`curl -sS -d '{"names":["PASSWORD"],"command":["true"]}' "$PLAYHEAD_URL/_playhead/stand-ins"`), "only to `playhead vault run`")

		if flags == nil { // its listener is on the host, where the token is only a claim
			p.Setenv("PLAYHEAD_URL", run.do("printenv PLAYHEAD_URL"))
			wantText(t, p.Run("vault", "run", "PASSWORD", "--", "true").Stderr, "kernel does not show the caller")
			p.Unsetenv("PLAYHEAD_URL")
			wantText(t, run.do("playhead record -- playhead vault run PASSWORD -- true"), "not granted")
		}
		p.wantNowhere("Xw27", run.end())
	}
}
