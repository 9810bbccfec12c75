//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/terminal"
)

func TestSealCutsARunningAgentOffAndUnsealingBringsItBack(t *testing.T) {
	p := newKeptProject(t, checkBearer)
	if p == nil {
		return
	}
	person := personsBoard(t, p.Project)
	thread := must(person.AddThread(board.Thread{Title: "Billing"}))(t)
	must(person.AddNote("Brief", "the brief"))(t)
	must(person.AddNote("Private", "the rest"))(t)
	p.putInVault("OF_THREAD", "the-value-of-the-thread", "--host", "thread.example.test")
	p.putInVault("ASKED", "the-value-that-is-asked-for", "--host", "asked.example.test")
	wantText(t, p.Run("vault", "grant", "OF_THREAD", "--thread", "Biling").Stderr, `there is no thread "Biling"`)
	p.MustRun("vault", "grant", "OF_THREAD", "--thread", "billing")
	id := openTerminal(t, p.Project, "--thread", thread.ID).ID
	p.Setenv(terminal.IDVariable, id)
	agent := startBoardAgent(t, p.Project, "--sandbox")

	agent.begin(toolLine("ask_for_secret", `{"name":"ASKED","reason":"to deploy"}`))
	question, _ := p.awaitQuestion()
	p.MustRun("approve", question)
	wantText(t, toolWords(agent.await()), "ASKED is granted")
	wantOpen := func() {
		t.Helper()
		wantText(t, agent.use("read_board", `{}`), "Billing")
		wantText(t, agent.use("list_notes", `{}`), "Brief", "Private")
		wantText(t, agent.use("list_secrets", `{}`), "TOKEN", "OF_THREAD", "ASKED")
		wantEqual(t, "the server's answer", agent.do(curlWithToken+"https://api.example.test/"), "welcome")
		agent.use("notify", `{"text":"hello"}`)
	}
	wantOpen()

	p.MustRun("terminals", "seal", id[:4])
	p.takeArrived()
	wantText(t, p.MustRun("terminals").Stdout, "sealed", board.ShortID(thread.ID))
	for tool, arguments := range map[string]string{
		"read_board": `{}`, "create_task": `{"title":"Fix"}`, "notify": `{"text":"hello"}`, "check_inbox": `{}`, "list_notes": `{}`,
		"read_note": `{"note":"Brief"}`, "create_note": `{"title":"Mine","text":""}`, "ask_for_secret": `{"name":"TOKEN","reason":""}`,
	} {
		agent.wantRefused(tool, arguments, "a person has sealed this terminal")
	}
	wantText(t, agent.use("list_secrets", `{}`), "No secret")
	wantText(t, agent.do(curlWithToken+"https://api.example.test/"), "sealed")
	wantEqual(t, "what reached a server", p.takeArrived(), "")
	nested := startBoardAgent(t, p.Project).do("env -u " + terminal.IDVariable + " playhead record -- " + toolLine("read_board", `{}`))
	wantText(t, nested, "a person has sealed this terminal")

	p.MustRun("terminals", "hand", id, "--note", "Brief")
	p.MustRun("terminals", "hand", id, "--secret", "TOKEN")
	wantText(t, agent.use("read_note", `{"note":"Brief"}`), "the brief")
	agent.wantRefused("read_note", `{"note":"Private"}`, "there is no note")
	wantEqual(t, "the server's answer", agent.do(curlWithToken+"https://api.example.test/"), "welcome")
	p.MustRun("terminals", "hand", id, "--note", "Brief", "--back")
	agent.wantRefused("read_note", `{"note":"Brief"}`, "sealed")

	p.MustRun("terminals", "unseal", id)
	wantOpen()

	p.MustRun("terminals", "close", id)
	p.MustRun("thread", "rm", "Billing")
	if grants := p.MustRun("vault", "list", "--json").Stdout; strings.Contains(grants, id) || strings.Contains(grants, thread.ID) {
		t.Errorf("grants outlived their terminal or thread: %s", grants)
	}
}

func TestLockConfinesAThreadsShellsAndLeavesTheNetwork(t *testing.T) {
	t.Parallel()
	p := newShellProject(t)
	must(personsBoard(t, p).AddThread(board.Thread{Title: "Billing"}))(t)
	for _, name := range []string{"billing/.env", "other/plan", p.Home + "/diary", p.Home + "/shared/notes"} {
		p.WriteFile(name, "text\n")
	}
	port, _ := countingServer(t)
	d := startDashboard(t, p, "--no-open")
	old := openTerminal(t, p, "--thread", "Billing", "--sealed")
	(&keptProject{Project: p, t: t}).putInVault("TOKEN", keptValue, "--host", "api.example.test")
	p.MustRun("terminals", "hand", old.ID, "--secret", "TOKEN")

	for folder, fault := range map[string]string{"absent": "does not exist", "other/plan": "not a folder", "~": "too much", ".playhead": "playhead's own", "": "empty"} {
		refused := p.Run("thread", "lock", "Billing", folder)
		wantEqual(t, "the exit code", refused.Code, 2)
		wantText(t, refused.Stderr, fault)
	}
	wantText(t, p.MustRun("thread", "lock", "Billing", "billing").Stderr, "`playhead terminals restart "+old.ID)
	locked := p.MustRun("thread", "lock", "Billing", "billing", "~/shared", "--restart").Stderr
	_, id, _ := strings.Cut(strings.TrimSpace(locked), "restarted terminal "+old.ID+" as ")
	if list := p.MustRun("terminals").Stdout; strings.Contains(list, old.ID) || !strings.Contains(list, "confined, sealed") {
		t.Fatalf("after %s the terminals are\n%s", locked, list)
	}
	wantText(t, p.MustRun("vault", "list", "--json").Stdout, id)

	d.awaitState(id, terminal.Idle)
	shell := d.view(id, 200, 40)
	shell.await("ready> ")
	probe := fmt.Sprintf(`{ pwd; cat .env ~/shared/notes; cat ../other/plan ~/diary; echo x >../stray; echo x >~/shared/new; curl -s 127.0.0.1:%d; } >seen 2>&1`, port)
	wantConfined := func() {
		t.Helper()
		wantText(t, p.ReadFile("billing/seen"), p.Dir+"/billing\ntext\ntext\n", "plan: No such file", "diary: No such file", "reached")
		if _, err := os.Stat(p.Dir + "/stray"); err == nil || os.Remove(p.Home+"/shared/new") != nil || os.Remove(p.Dir+"/billing/seen") != nil {
			t.Error("a write outside the folders was kept, or one inside them was not")
		}
	}
	shell.enter(probe + `; playhead thread unlock Billing; echo fini"shed"`)
	shell.await(`(?s)for a person to do.*finished`)
	wantConfined()

	p.Setenv(terminal.IDVariable, id)
	p.MustRun("record", "--", "sh", "-c", probe)
	wantConfined()
	p.MustRun("record", "--sandbox", "--", "sh", "-c", probe+"; true")
	wantText(t, p.ReadFile("billing/seen"), "plan: No such file")

	if os.Rename(p.Dir+"/billing", p.Dir+"/moved") != nil || os.Symlink("other", p.Dir+"/billing") != nil {
		t.Fatal("cannot swap the folder for a link")
	}
	wantText(t, p.Run("record", "--", "true").Stderr, "by a link that an agent could have made")
	p.MustRun("thread", "unlock", "Billing")
	wantEqual(t, "what a run reads once it is unlocked", p.MustRun("record", "--", "cat", "other/plan").Stdout, "text\n")
}

func TestSealAndLockInTheBrowser(t *testing.T) {
	t.Parallel()
	p := newShellProject(t)
	person := personsBoard(t, p)
	thread := must(person.AddThread(board.Thread{Title: "Billing"}))(t)
	must(person.AddNote("Brief", "the brief"))(t)
	p.WriteFile("billing/.keep", "")
	p.WriteFile(p.Home+"/.config/playhead/config.toml", "[[agent]]\nname = \"scripted\"\ncommand = [\"board-tool\", \"read_board\", \"{}\"]\n")
	d := startDashboard(t, p, "--no-open")
	tab := openBrowser(t)
	tab.tolerate("400")
	tab.open(d, "/terminals")
	const lock = "#threads-dialog "
	tab.click("#threads")
	tab.click(lock + "[data-post$=shell]")
	tab.see(screenRows, "ready>")
	id := d.terminals()[0].ID

	tab.click("#reach-" + id)
	tab.click("#hand-" + id + " button")
	tab.await(`!document.querySelector("dialog[open]")`)
	tab.click("#reach-" + id)
	tab.click("#seal-" + id + " button")
	tab.see(".safeguards", "sealed")
	tab.click("#reach-" + id)
	tab.see("#hand-"+id, "Take back")
	tab.audit("terminal-reach")
	tab.click("#reach-dialog-" + id + " [data-closes]")

	tab.click("#threads")
	tab.fill(lock+"textarea", "biling")
	tab.click("#lock-now-" + thread.ID)
	tab.see(lock+"[data-refusal]", "does not exist")
	tab.fill(lock+"textarea", "billing")
	tab.click(lock + "[name=restart]")
	tab.audit("thread-lock")
	tab.click("#lock-now-" + thread.ID)
	tab.see(screenRows, "this shell is confined")
	tab.see(".safeguards", "confined")
	if known := must(person.Terminal(d.terminals()[0].ID))(t); known.ID == id || !known.Sealed || len(known.Notes) != 1 {
		t.Errorf("terminal %s was restarted as %+v", id, known)
	}

	tab.click("#new-run")
	tab.eval(fmt.Sprintf(`document.querySelector("#run-thread select").value = %q`, thread.ID))
	tab.click("#new-run-dialog [name=agent][value=scripted]")
	tab.click("#new-run-dialog .primary")
	tab.see(".single "+screenRows, "your_role")
	tab.see(screenRows, "Billing")
}
