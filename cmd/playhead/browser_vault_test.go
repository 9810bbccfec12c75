package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/audit"
	"github.com/playhead/playhead/internal/testkit"
)

func TestBrowserVault(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	d := startDashboard(t, p, "--no-open")
	tab := openBrowser(t)
	tab.tolerate("400")
	tab.open(d, "/vault")
	tab.see("#no-secrets", "The vault is empty")

	tab.click(`[data-opens="add-secret"]`)
	tab.fill(`#add-secret [name="name"]`, "GITHUB_TOKEN")
	tab.fill(`#add-secret [name="value"]`, "hunter2-first")
	tab.fill(`#add-secret [name="hosts"]`, "http://api.github.com")
	tab.click("#add-secret .primary")
	tab.see("#add-secret [data-refusal]", "only over TLS")
	tab.audit("vault-add")
	tab.fill(`#add-secret [name="hosts"]`, "api.github.com")
	tab.click("#add-secret .primary")
	tab.see("#recovery", "AGE-SECRET-KEY-1")
	code := recoveryCodePattern.FindString(tab.eval(`document.querySelector("#recovery-code").textContent`))
	tab.click("#recovery button")
	tab.see("#key-warning", "not in a keyring")

	submit := func(change string, edit func(dialog string)) {
		dialog := change + "-secret-GITHUB_TOKEN"
		tab.click(`[data-opens="` + dialog + `"]`)
		edit("#" + dialog)
		tab.click("#" + dialog + " .primary")
		tab.await(`!document.querySelector("dialog[open]")`)
	}
	submit("bind", func(dialog string) { tab.fill(dialog+` [name="hosts"]`, "api.github.com, github.com:8443") })
	tab.see("#secret-GITHUB_TOKEN", "github.com:8443")
	submit("grant", func(dialog string) { tab.click(dialog + ` [name="ask"]`) })
	tab.see(".grant", "This project")
	tab.see(".grant", "asks at each use")
	submit("replace", func(dialog string) { tab.fill(dialog+` [name="value"]`, "hunter2-second") })
	tab.await(`[...document.querySelectorAll("textarea")].every((field) => !field.value) && !/hunter2|AGE-SECRET/.test(document.body.innerHTML)`)
	if _, values := openWithAge(t, p, code); values["GITHUB_TOKEN"] != "hunter2-second" {
		t.Errorf("the vault has %v", values)
	}

	// What happens elsewhere shows up, and stays text.
	pipeToVault(t, p, "hunter2-third", "set", "DATABASE_URL")
	pipeToVault(t, p, "hunter2-fourth", "set", "SLACK_TOKEN", "--own")
	thread := strings.TrimSpace(p.MustRun("thread", "add", "Billing").Stdout)
	p.MustRun("vault", "grant", "GITHUB_TOKEN", "--thread", "Billing")
	refusal := audit.Entry{Source: "vault", Event: "refused", Name: "GITHUB_TOKEN", Run: "0123abcd", Host: "example.com", Detail: "GET /<img src=x>"}
	if err := audit.In(p.Home + "/.config/playhead").Add(refusal); err != nil {
		t.Fatal(err)
	}
	tab.see("#vault-log", "GET /<img src=x>")
	tab.audit("vault")
	tab.click("#secret-GITHUB_TOKEN .grant button")
	tab.await(`document.querySelectorAll(".grant").length === 1`)
	tab.see(".grant", "Only Billing")
	tab.see(".grant", "thread "+thread)

	for _, line := range []string{"GET /api/vault", "GET /api/fragments/vault"} {
		if status, answer := d.ask(line, ""); status != http.StatusOK || strings.Contains(answer, "hunter2") || strings.Contains(answer, "sealed") {
			t.Errorf("%s: %d %s", line, status, answer)
		}
	}
	for _, refused := range []struct {
		change, body string
		status       int
	}{
		{"add", `{"name": "GITHUB_TOKEN", "value": "hunter2"}`, http.StatusBadRequest},
		{"add", `{"hunter2": 1}`, http.StatusBadRequest},
		{"grant", `{"name": "SLACK_TOKEN"}`, http.StatusBadRequest},
		{"grant", `{"name": "GITHUB_TOKEN", "project": "/elsewhere"}`, http.StatusBadRequest},
		{"delete", `{"name": "GITHUB_TOKEN"}`, http.StatusConflict},
		{"reveal", `{"name": "GITHUB_TOKEN"}`, http.StatusNotFound},
	} {
		if status, answer := d.ask("POST /api/vault/"+refused.change, refused.body); status != refused.status || strings.Contains(answer, "hunter2") {
			t.Errorf("%v: %d %s", refused, status, answer)
		}
	}
	submit("delete", func(string) {})
	tab.await(`!document.querySelector("#secret-GITHUB_TOKEN")`)
}
