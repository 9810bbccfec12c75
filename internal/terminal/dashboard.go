package terminal

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/filelock"
)

const dashboardSocket, dashboardLock, dashboardLog = "dashboard", "dashboard.lock", "dashboard.log"

// ErrNoDashboard means that none runs for the store.
var ErrNoDashboard = errors.New("no dashboard is running for this project")

// A Dashboard is a running one. It tells its link to callers, so that the token
// is never on disk.
type Dashboard struct {
	Link string `json:"link"`
	PID  int    `json:"pid"`
}

// An Offer is what this process does as the store's dashboard.
type Offer struct {
	Listen func() (link string, err error)
	Open   func() // shows the link in a browser
	Stop   func() // must lead to the end of the process
}

// ClaimDashboard returns the store's dashboard. If there is none, this process
// takes the place for the rest of its life. Of two that start together, one
// finds the other.
func (f Folder) ClaimDashboard(offer Offer, open bool) (Dashboard, error) {
	if err := f.make(); err != nil {
		return Dashboard{}, err
	}
	lock, err := filelock.Acquire(filepath.Join(f.Path, dashboardLock))
	if err != nil {
		return Dashboard{}, err
	}
	defer lock.Close()
	if found, err := f.FindDashboard(open); !errors.Is(err, ErrNoDashboard) {
		return found, err
	}
	own := Dashboard{PID: os.Getpid()}
	if own.Link, err = offer.Listen(); err != nil {
		return Dashboard{}, err
	}
	listener, err := f.listen(dashboardSocket)
	if err != nil {
		return Dashboard{}, err
	}
	go serve(listener, func(caller *wire, asked request) {
		switch asked.Ask {
		case askClose:
			offer.Stop()
			select {} // the caller waits for this process to end
		case askOpen:
			offer.Open()
		}
		_ = caller.sendJSON(message, own)
	})
	if open {
		offer.Open()
	}
	return own, nil
}

// FindDashboard returns the store's dashboard, and can have it open a browser.
func (f Folder) FindDashboard(open bool) (found Dashboard, err error) {
	ask := askLink
	if open {
		ask = askOpen
	}
	other, err := f.askDashboard(ask)
	if err != nil {
		return found, err
	}
	defer other.Close()
	_ = other.SetReadDeadline(time.Now().Add(patience))
	switch err := other.receiveJSON(&found); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return found, errors.New("this project's dashboard does not answer: if it was suspended with Ctrl-Z, resume it with fg")
	case isHangUp(err): // it was just ending
		return found, ErrNoDashboard
	case err != nil:
		return found, fmt.Errorf("ask this project's dashboard for its link: %w", err)
	}
	return found, nil
}

// DetachDashboard runs this binary in a session of its own, with arguments that
// make it claim the dashboard and print a line. It returns once that is done.
func (f Folder) DetachDashboard(args ...string) (Dashboard, error) {
	self, err := os.Executable()
	if err = cmp.Or(err, f.make()); err != nil {
		return Dashboard{}, err
	}
	log, err := os.OpenFile(filepath.Join(f.Path, dashboardLog), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return Dashboard{}, err
	}
	defer log.Close()
	cmd := exec.Command(self, args...)
	cmd.Stderr, cmd.SysProcAttr = log, &syscall.SysProcAttr{Setsid: true}
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return Dashboard{}, err
	}
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		ending := cmd.Wait()
		words, _ := os.ReadFile(log.Name())
		why := strings.ReplaceAll(strings.TrimPrefix(string(bytes.TrimSpace(words)), "playhead: "), "\nplayhead: ", "; ")
		return Dashboard{}, errors.New(cmp.Or(why, fmt.Sprint("the dashboard did not start: ", ending)))
	}
	return f.FindDashboard(false)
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
	other, err := f.ask(dashboardSocket, request{Ask: ask})
	if errors.Is(err, fs.ErrNotExist) || isHangUp(err) {
		return nil, ErrNoDashboard
	}
	return other, err
}
