// Package demo shows playhead to someone who has no key and no agent.
//
// [Run] makes a temporary project, in which it records [Agent] mending a check,
// replays that, and serves the dashboard. Only the model is make-believe: each
// step is this binary, started as a person would start it.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/scripted"
)

// AgentCommand is the subcommand of playhead that must call [Agent].
const AgentCommand = "demo-agent"

const runName = "demo"

// Options says where a demo shows itself.
type Options struct {
	Stdout io.Writer // gets the dashboard's link and nothing else
	Stderr io.Writer // gets the narration and the agent's output
	Plain  bool      // Stderr takes no colours
	NoOpen bool      // leave the browser alone
}

// Run gives the demo until ctx is done, which is no error, and then removes
// all that it made.
func Run(ctx context.Context, options Options) error {
	place, err := newScratch()
	if err != nil {
		return fmt.Errorf("make the demo's project: %w", err)
	}
	d := demo{Options: options, place: place}
	for _, step := range []func(context.Context) error{d.record, d.replay, d.dashboard} {
		if err = step(ctx); err != nil {
			break
		}
	}
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, place.remove())
}

type demo struct {
	Options
	place scratch
}

func (d demo) record(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("start the demo's model: %w", err)
	}
	// The pace lets the eye follow, and sets the replay's speed off.
	model := &http.Server{Handler: &scripted.Provider{Script: script(), Pace: 12 * time.Millisecond}}
	defer model.Close()
	go model.Serve(listener) //nolint:errcheck // it ends at Close, and any other end fails the agent

	d.narrate("1. Record. A small agent mends a failing check. Its model is a script on this machine, so nothing is spent.")
	return d.show(ctx, []string{"ANTHROPIC_BASE_URL=http://" + listener.Addr().String()},
		"record", "--name", runName, "--", "playhead", AgentCommand)
}

func (d demo) replay(ctx context.Context) error {
	d.narrate("\n2. Replay. The model is gone. The agent and its commands run again, with answers from the recording.")
	return d.show(ctx, nil, "replay", runName, "--strict")
}

// show prints a command as a person would type it, and runs it.
func (d demo) show(ctx context.Context, env []string, args ...string) error {
	fmt.Fprintf(d.Stderr, "$ playhead %s\n\n", strings.Join(args, " "))
	cmd := d.place.playhead(ctx, append(d.place.bareEnv(), env...), args...)
	if d.Plain {
		cmd.Env = append(cmd.Env, "NO_COLOR=1")
	}
	cmd.Stdout, cmd.Stderr = d.Stderr, d.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the demo's %s: %w", args[0], err)
	}
	return nil
}

func (d demo) dashboard(ctx context.Context) error {
	d.narrate("\n3. Look. Open a run to read its calls, or press Replay. Ctrl-C ends the demo and removes its files.")
	fmt.Fprint(d.Stderr, "$ playhead dashboard\n\n")
	cmd := d.place.playhead(ctx, desktopEnv(), "dashboard", "--no-open="+strconv.FormatBool(d.NoOpen))
	cmd.Stdout, cmd.Stderr = d.Stdout, d.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the demo's dashboard: %w", err)
	}
	return nil
}

func (d demo) narrate(text string) {
	screen{w: d.Stderr, plain: d.Plain}.print(bold, text+"\n")
}
