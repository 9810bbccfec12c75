// Package demo shows playhead to someone who has no key and no agent.
//
// [Run] makes a temporary project, in which it records [Agent] mending a check
// badly, replays that, forks it with some advice, compares the two, and serves the
// dashboard. Only the model is make-believe: each step is this binary, started as
// a person would start it.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/scripted"
	"github.com/playhead/playhead/internal/termout"
)

// AgentCommand is the subcommand of playhead that must call [Agent].
const AgentCommand = "demo-agent"

const runName, forkName = "demo", "advised"

// Options says where a demo shows itself.
type Options struct {
	Stdout io.Writer // gets the dashboard's link and nothing else
	Stderr io.Writer // gets the narration and the agent's output
	NoOpen bool      // leave the browser alone
}

// Run gives the demo until ctx is done, which is no error, and then removes
// all that it made.
func Run(ctx context.Context, options Options) error {
	place, err := newScratch()
	if err != nil {
		return fmt.Errorf("make the demo's project: %w", err)
	}
	err = (&demo{Options: options, place: place}).give(ctx)
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, place.remove())
}

type demo struct {
	Options
	place     scratch
	model     string // the variable that leads to it
	noSandbox bool   // none can be had here
}

func (d *demo) give(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("start the demo's model: %w", err)
	}
	// The pace lets the eye follow, and sets the replay's speed off.
	model := &http.Server{Handler: &scripted.Provider{Script: script(), Pace: 8 * time.Millisecond, Strict: true}}
	defer model.Close()
	go model.Serve(listener) //nolint:errcheck // it ends at Close, and any other end fails the agent
	d.model = "ANTHROPIC_BASE_URL=http://" + listener.Addr().String()

	for _, step := range []func(context.Context) error{d.record, d.replay, d.fork, d.diff, d.dashboard} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) record(ctx context.Context) error {
	d.narrate("1. Record. A small agent is to mend a failing check. Its model is a script on this machine, so nothing is spent.")
	return d.show(ctx, []string{d.model}, "record", "--name", runName, "--", "playhead", AgentCommand)
}

func (d *demo) replay(ctx context.Context) error {
	d.narrate("\n2. Replay. It passed the check by deleting a case. See that again, with no model, on a copy of the files as they were.")
	return d.showContained(ctx, nil, "replay", runName, "--strict")
}

func (d *demo) fork(ctx context.Context) error {
	d.narrate(fmt.Sprintf("\n3. Fork. Go back to call %d, files included, and say what the model missed. Only the calls from there on are live.", wrongCall))
	return d.showContained(ctx, []string{d.model}, "fork", runName, "--at", strconv.Itoa(wrongCall), "--name", forkName, "--say", advice)
}

func (d *demo) diff(ctx context.Context) error {
	d.narrate("\n4. Compare. Where the two runs part, and how their files end up.")
	if err := d.show(ctx, nil, "diff", runName, forkName); exitCode(err) != exitDifference {
		return err
	}
	return nil
}

// The exit codes of playhead's that a demo goes on from.
const (
	exitDifference = 1
	exitRefused    = 2
)

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// showContained does without the sandbox where playhead refuses for want of one.
func (d *demo) showContained(ctx context.Context, env []string, args ...string) error {
	if !d.noSandbox {
		if err := d.show(ctx, env, args...); exitCode(err) != exitRefused {
			return err
		}
		d.noSandbox = true
		d.narrate("\nThe demo has to do without the sandbox here. Its agent still works on a scratch copy, but nothing holds it to that.")
	}
	return d.show(ctx, env, append(args, "--no-sandbox")...)
}

// show prints a command as a person would type it, and runs it.
func (d *demo) show(ctx context.Context, env []string, args ...string) error {
	typed := slices.Clone(args)
	for i, arg := range typed {
		if strings.Contains(arg, " ") {
			typed[i] = strconv.Quote(arg)
		}
	}
	fmt.Fprintf(d.Stderr, "$ playhead %s\n\n", strings.Join(typed, " "))
	cmd := d.place.playhead(ctx, append(d.place.bareEnv(), env...), args...)
	cmd.Stdout, cmd.Stderr = d.Stderr, d.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the demo's %s: %w", args[0], err)
	}
	return nil
}

func (d *demo) dashboard(ctx context.Context) error {
	d.narrate("\n5. Look. Open a run to step through it, or fork it yourself. Ctrl-C ends the demo and removes its files.")
	if d.noSandbox {
		d.narrate("The dashboard's Replay and Fork need the sandbox, so here they will be refused.")
	}
	fmt.Fprint(d.Stderr, "$ playhead dashboard\n\n")
	cmd := d.place.playhead(ctx, append(desktopEnv(), d.model), "dashboard", "--no-open="+strconv.FormatBool(d.NoOpen))
	cmd.Stdout, cmd.Stderr = d.Stdout, d.Stderr
	// The terminals end first, or the dashboard would say that they go on. So
	// Ctrl-C must not reach it, and it has a session of its own.
	stop := cmd.Cancel
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error {
		_ = d.place.closeTerminals() // removing the folder tries again, and reports
		return stop()
	}
	if err := cmd.Run(); err != nil && !metClosedPipe(err) {
		return fmt.Errorf("the demo's dashboard: %w", err)
	}
	return nil
}

func metClosedPipe(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return false
	}
	status, ok := exit.Sys().(syscall.WaitStatus)
	return ok && status.Signal() == syscall.SIGPIPE
}

func (d *demo) narrate(text string) {
	screen{d.Stderr}.print(termout.Bold, text+"\n")
}
