package terminal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/environ"
)

// An order is what a holder reads on its standard input. It answers on its
// standard output: with [started], or with why it could not.
type order struct {
	Folder Folder
	Spec   Spec
}

const started = "started"

// NewID is for a terminal that others must know of before it starts.
func NewID() string {
	id := make([]byte, idLength/2)
	_, _ = rand.Read(id) // never fails
	return hex.EncodeToString(id)
}

// Start returns a new terminal's id, once its program runs.
func (f Folder) Start(spec Spec) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	spec.ID = cmp.Or(spec.ID, NewID())
	text, err := json.Marshal(order{f, spec})
	if err != nil {
		return "", err
	}
	holder := exec.Command(self, Command, spec.ID)
	holder.Dir, holder.Stdin = "/", bytes.NewReader(text)
	holder.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	answer, err := holder.StdoutPipe()
	if err == nil {
		err = holder.Start()
	}
	if err != nil {
		return "", err
	}
	outcome, _ := io.ReadAll(answer)
	go func() { _ = holder.Wait() }()
	switch string(outcome) {
	case started:
		return spec.ID, nil
	case "":
		return "", fmt.Errorf("%s ended before it had made the terminal", self)
	default:
		return "", errors.New(string(outcome))
	}
}

// LoginShell is the user's own shell, started as a terminal window would.
func LoginShell(dir string) Spec {
	path := "/bin/sh"
	for _, choice := range []string{accountShell(), os.Getenv("SHELL")} {
		if found, err := exec.LookPath(choice); err == nil {
			path = found
		}
	}
	name := filepath.Base(path)
	// The dash tells any shell to read the login dotfiles.
	return Spec{Info: Info{Kind: Shell, Title: name, Command: []string{"-" + name}}, Path: path, Dir: dir}
}

// ForAction is this binary, carrying an action out.
func ForAction(planned action.Action, dir string) (Spec, error) {
	self, err := os.Executable()
	info := Info{
		Kind: planned.Name, Title: planned.Name, Command: append([]string{"playhead"}, planned.Args...),
		Sandboxed: planned.Sandboxed, Subject: planned.Run.ID,
		Recorded: slices.Contains([]string{action.Record, action.Replay, action.Fork, action.Rewind}, planned.Name),
	}
	return Spec{Info: info, Path: self, Dir: dir}, err
}

// accountShell reads what os/user leaves out.
func accountShell() string {
	accounts, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(accounts)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 7 && fields[2] == strconv.Itoa(os.Getuid()) {
			return fields[6]
		}
	}
	return ""
}

// environment drops what describes the terminal that the dashboard was started in.
func environment(spec Spec) []string {
	env := environ.Parse(os.Environ())
	for _, name := range []string{
		"COLUMNS", "LINES", "TERMCAP", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "LC_TERMINAL", "LC_TERMINAL_VERSION",
		"TMUX", "TMUX_PANE", "STY", "WINDOW", "WINDOWID", "ZELLIJ", "VTE_VERSION", "ITERM_SESSION_ID", "KITTY_WINDOW_ID",
		"WEZTERM_PANE", "WT_SESSION", "SSH_TTY", "GPG_TTY", "COLORFGBG", "SHLVL",
	} {
		delete(env, name)
	}
	env["TERM"], env["COLORTERM"], env["PWD"], env[IDVariable] = "xterm-256color", "truecolor", spec.Dir, spec.ID
	if spec.Kind == Shell {
		env["SHELL"] = spec.Path
	}
	return env.Pairs()
}
