//go:build linux

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/store"
)

func TestVaultAskInASandbox(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	pipeToVault(t, p, "hunter2-is-the-value", "set", "TOKEN", "--host", "api.example.com")
	p.MustRun("record", "--", "true")
	st := must(store.Open(p.Dir + "/.playhead"))(t)
	defer st.Close()
	changed := st.Watch(t.Context())

	agent := p.Command("record", "--sandbox", "--", "sh", "-c", `
		playhead vault grant TOKEN; echo "grant $?"
		playhead vault ask TOKEN --reason first; echo "denied $?"
		playhead vault list --json
		playhead vault ask TOKEN --reason second && playhead vault list`)
	var out, said strings.Builder
	agent.Stdout, agent.Stderr = &out, &said
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- agent.Wait() }()
	for _, answer := range []string{"deny", "approve"} {
		waiting := must(approval.Waiting(st))(t)
		for ; len(waiting) == 0; waiting = must(approval.Waiting(st))(t) {
			select {
			case <-changed:
			case err := <-ended:
				t.Fatalf("the run ended without asking: %v\n%s%s", err, &out, &said)
			}
		}
		if text := waiting[0].Text; !strings.Contains(text, "TOKEN at api.example.com") {
			t.Errorf("the question is %q", text)
		}
		p.MustRun(answer, waiting[0].ID)
	}
	if err := <-ended; err != nil || !strings.HasPrefix(out.String(), "grant 2\ndenied 2\n[]\nplayheadStandIn") ||
		!strings.Contains(out.String(), "TOKEN is granted") || strings.Contains(out.String()+said.String(), "hunter2") {
		t.Errorf("%v\n%s%s", err, &out, &said)
	}
	var entries []struct{ Event string }
	if err := json.Unmarshal([]byte(p.MustRun("vault", "log", "--run", "last", "--json").Stdout), &entries); err != nil {
		t.Fatal(err)
	}
	var events string
	for _, e := range entries {
		events = " " + e.Event + events
	}
	if events != " asked refused asked granted revoked" {
		t.Errorf("the log has%s", events)
	}
}

func TestVaultGrantForOneTerminal(t *testing.T) {
	t.Parallel()
	p := newShellProject(t)
	d := startDashboard(t, p, "--no-open")
	viewer := d.shell()
	pipeToVault(t, p, "hunter2-is-the-value", "set", "TOKEN", "--host", "api.example.com")
	p.MustRun("vault", "grant", "TOKEN", "--terminal", d.terminals()[0].ID[:4])
	if r := p.Run("record", "--", "printenv", "TOKEN"); r.Code != 1 {
		t.Errorf("outside the terminal: %v", r)
	}
	viewer.enter("playhead record -- printenv TOKEN")
	viewer.await("playheadStandIn")
}

func TestVaultGrantForAThreadReachesItsTasksAlone(t *testing.T) {
	t.Parallel()
	p := newTaskRepo(t)
	pipeToVault(t, p.Project, "hunter2-of-billing", "set", "STRIPE_KEY", "--host", "api.example.test")
	p.MustRun("thread", "add", "Billing")
	p.MustRun("vault", "grant", "STRIPE_KEY", "--thread", "Billing")
	const script = `echo "[$STRIPE_KEY]" > seen`
	wantText(t, p.onBranch(p.finish("Inside", script, "--thread", "Billing"), "seen"), "[playheadStandIn")
	wantText(t, p.onBranch(p.finish("Outside", script), "seen"), "[]")
}
