package terminal

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/playhead/playhead/internal/filelock"
)

const dashboardSocket, dashboardLock = "dashboard", "dashboard.lock"

// ErrNoDashboard means that none runs for the store.
var ErrNoDashboard = errors.New("no dashboard is running for this project")

// A Dashboard is a running one. It tells its link to callers, so that the token
// is never on disk.
type Dashboard struct {
	Link string `json:"link"`
	PID  int    `json:"pid"`
}

// FindDashboard returns the store's dashboard.
func (f Folder) FindDashboard() (found Dashboard, err error) {
	other, err := f.askDashboard(askLink)
	if err != nil {
		return found, err
	}
	defer other.Close()
	_ = other.SetReadDeadline(time.Now().Add(patience))
	if err := other.receiveJSON(&found); errors.Is(err, os.ErrDeadlineExceeded) {
		return found, errors.New("this project's dashboard does not answer: if it was suspended with Ctrl-Z, resume it with fg")
	} else if err != nil {
		return found, fmt.Errorf("ask this project's dashboard for its link: %w", err)
	}
	return found, nil
}

// StopDashboard returns once the store's dashboard has ended.
func (f Folder) StopDashboard() error {
	other, err := f.askDashboard(askClose)
	if err != nil {
		return err
	}
	return awaitEnd(other)
}

func (f Folder) askDashboard(ask string) (*wire, error) {
	other, err := f.dial(dashboardSocket)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoDashboard
	} else if err != nil {
		return nil, err
	}
	if err := other.sendJSON(message, request{Ask: ask}); err != nil {
		other.Close()
		return nil, err
	}
	return other, nil
}

// LockDashboard is held from looking for a dashboard until announcing one, so
// that of two that start together one finds the other. Closing the file releases it.
func (f Folder) LockDashboard() (*os.File, error) {
	if err := f.make(); err != nil {
		return nil, err
	}
	return filelock.Acquire(filepath.Join(f.Path, dashboardLock))
}

// AnnounceDashboard makes this process the store's dashboard, until the result
// is closed. stop must lead to the end of the process.
func (f Folder) AnnounceDashboard(link string, stop func()) (net.Listener, error) {
	listener, err := f.listen(dashboardSocket)
	if err != nil {
		return nil, err
	}
	go serve(listener, func(caller *wire, asked request) {
		switch asked.Ask {
		case askLink:
			_ = caller.sendJSON(message, Dashboard{link, os.Getpid()})
		case askClose:
			stop()
			select {} // the caller waits for this process to end
		}
	})
	return listener, nil
}
