package main

import (
	"testing"

	"github.com/playhead/playhead/internal/testkit"
)

func TestBrowserShowsAnImportedCapture(t *testing.T) {
	p := testkit.NewProject(t)
	p.WriteFile("a.har", soundHAR())
	p.MustRun("import", "har", "a.har", "--name", "captured")
	tab := openBrowser(t)
	tab.open(startDashboard(t, p, "--no-open"), "/runs/captured")
	tab.see("main", "Servus ✓")
	tab.see("main", "imported from a capture")
	tab.see(".playback-pane", "A capture has only calls")
	tab.audit("imported-capture")
}
