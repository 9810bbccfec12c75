package server

import (
	"context"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// A browser that starts from cold has this long to read the page that leads to the link.
const redirectLifetime = 30 * time.Second

// OpenBrowser opens the link in the person's browser. It returns when ctx is
// done or half a minute has passed, or at once if no browser could be started.
//
// Any user of the machine can read a process's arguments. So the browser is
// given a private file that redirects to the link, and the file is then removed.
func (s *Server) OpenBrowser(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "playhead-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	page := filepath.Join(dir, "dashboard.html")
	redirect := `<!DOCTYPE html><title>playhead</title><meta http-equiv="refresh" content="0; url=` + html.EscapeString(s.Link()) + `">`
	if err := os.WriteFile(page, []byte(redirect), 0o600); err != nil {
		return err
	}

	opener := exec.Command("xdg-open", page)
	if runtime.GOOS == "darwin" {
		opener = exec.Command("open", page)
	}
	// The opener may become the browser, which must survive our Ctrl-C.
	opener.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := opener.Start(); err != nil {
		return err
	}
	failed := make(chan error, 1)
	go func() {
		if err := opener.Wait(); err != nil {
			failed <- fmt.Errorf("%s: %w", opener.Args[0], err)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	case <-time.After(redirectLifetime):
	}
	return nil
}
