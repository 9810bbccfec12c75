//go:build linux

package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/playhead/playhead/internal/testkit"
	"github.com/playhead/playhead/internal/tty/screen"
)

// A console is one command at a terminal, as a person sees it and byte for byte.
type console struct {
	t      *testing.T
	cmd    *exec.Cmd
	master *os.File
	screen *screen.Screen
	output chan []byte
	raw    strings.Builder
}

func openConsole(t *testing.T, p *testkit.Project, cols, rows uint16, args ...string) *console {
	t.Helper()
	c := &console{t: t, cmd: p.Command(args...), screen: screen.New(int(cols), int(rows)), output: make(chan []byte)}
	c.cmd.Env = append(c.cmd.Env, "TERM=xterm-256color")
	c.master = must(pty.StartWithSize(c.cmd, &pty.Winsize{Cols: cols, Rows: rows}))(t)
	go func() {
		defer close(c.output)
		for {
			chunk := make([]byte, 1<<16)
			n, err := c.master.Read(chunk)
			if err != nil {
				return
			}
			c.output <- chunk[:n]
		}
	}()
	t.Cleanup(func() {
		c.master.Close()
		_ = c.cmd.Process.Kill()
		for range c.output { //nolint:revive // draining lets the reader end
		}
		_ = c.cmd.Wait()
	})
	return c
}

// read takes in more output, and reports whether the command is still there.
func (c *console) read(waitingFor any) bool {
	c.t.Helper()
	select {
	case chunk, open := <-c.output:
		c.take(chunk)
		return open
	case <-time.After(hangLimit):
		c.t.Fatalf("waiting for %q, the screen is:\n%s", waitingFor, c.screen.Text())
		return false
	}
}

func (c *console) take(chunk []byte) {
	c.raw.Write(chunk)
	_, answers := c.screen.Feed(chunk)
	_, _ = c.master.Write(answers)
}

// press types keys, and waits until the screen matches every pattern.
func (c *console) press(keys string, patterns ...string) {
	c.t.Helper()
	must(io.WriteString(c.master, keys))(c.t)
	for i := 0; i < len(patterns); i++ {
		if regexp.MustCompile("(?m)" + patterns[i]).MatchString(c.screen.Text()) {
			continue
		}
		if !c.read(patterns[i]) {
			c.t.Fatalf("it ended without %q, and the screen is:\n%s", patterns[i], c.screen.Text())
		}
		i = -1
	}
}

func (c *console) see(patterns ...string) {
	c.t.Helper()
	c.press("", patterns...)
}

func (c *console) resize(cols, rows uint16) {
	c.screen.Resize(int(cols), int(rows))
	if err := pty.Setsize(c.master, &pty.Winsize{Cols: cols, Rows: rows}); err != nil {
		c.t.Fatal(err)
	}
}

// end types keys, and returns the exit code.
func (c *console) end(keys string) int {
	c.t.Helper()
	_, _ = io.WriteString(c.master, keys)
	for c.read("the end") {
	}
	_ = c.cmd.Wait()
	return c.cmd.ProcessState.ExitCode()
}
