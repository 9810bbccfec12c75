package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestBrowserSettings(t *testing.T) {
	t.Parallel()
	p, server := testkit.NewProject(t), newTeamServer(t)
	d := startDashboard(t, p, "--no-open")
	tab := openBrowser(t)
	tab.tolerate("400")
	tab.open(d, "/settings")
	tab.see("#no-integrations", "talks to nobody")

	tab.click(`[data-opens="add-slack"]`)
	tab.fill(`#add-slack [name="url"]`, "http://hooks.example/hunter2")
	tab.click(`#add-slack [value="notice"]`)
	tab.click("#add-slack .primary")
	tab.see("#add-slack [data-refusal]", "in the clear")
	tab.audit("settings-add")
	tab.fill(`#add-slack [name="url"]`, server.URL+"/hunter2")
	tab.click("#add-slack .primary")
	tab.see("#recovery", "AGE-SECRET-KEY-1")
	tab.click("#recovery button")
	tab.see("#integration-slack", "runs, tasks, approvals")

	tab.click(`[data-opens="update-integration-slack"]`)
	tab.click(`#update-integration-slack [value="task"]`)
	tab.click("#update-integration-slack .primary")
	tab.see("#integration-slack", "runs, approvals")
	tab.click("#integration-slack form button")
	tab.see("#trial", "a test message has arrived")
	wantText(t, server.text("/hunter2"), "this is a test") // at the URL that it kept

	tab.click(`[data-opens="add-github"]`)
	tab.fill(`#add-github [name="repository"]`, "shop/cart")
	tab.click(`#add-github [name="pull_requests"]`)
	tab.click("#add-github .primary")
	tab.see("#integration-github", "pull requests to shop/cart")

	server.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<img src=x> no_service", http.StatusNotFound)
	})
	p.MustRun("record", "--", "true")
	tab.see("#integration-slack", "<img src=x> no_service")
	tab.click("#integration-slack form button")
	tab.see("#settings-refusal", "404")
	tab.audit("settings")
	tab.await(`[...document.querySelectorAll(".concealed")].every((field) => !field.value) && !/hunter2|AGE-SECRET/.test(document.body.innerHTML)`)
	if status, answer := d.ask("GET /api/integrations", ""); status != http.StatusOK || strings.Contains(answer, "hunter2") {
		t.Errorf("the list: %d %s", status, answer)
	}
	if status, answer := d.ask("POST /api/integrations/delete", `{"name": "slack"}`); status != http.StatusConflict {
		t.Errorf("a removal that was not confirmed: %d %s", status, answer)
	}
	tab.click(`[data-opens="delete-integration-slack"]`)
	tab.click("#delete-integration-slack .primary")
	tab.await(`!document.querySelector("#integration-slack")`)
}
