package golden

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// PlayCommand is the hidden command that calls [Play]. A run takes over its
// process's streams and signals, so runs side by side need one each.
const PlayCommand = "test-one"

var errTimeout = errors.New("the agent was stopped, since it had not ended")

// A job is one start of an agent. It goes to the process in a file, and comes back in it.
type job struct {
	Store, Recording string
	Command          []string
	Live             bool // from the first difference on
	NoSandbox        bool

	Run, Error string
}

func (j *job) read(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, j)
}

func (j *job) write(file string) error {
	text, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

// start replays a recording in another process, and returns the new run.
func (s *suite) start(ctx context.Context, recording trace.Run, live bool) (run trace.Run, err error) {
	dir, err := os.MkdirTemp(s.scratch, "job-")
	if err != nil {
		return run, err
	}
	file := filepath.Join(dir, "job.json")
	j := job{Store: s.storeDir(), Recording: recording.ID, Command: s.Command, Live: live, NoSandbox: s.NoSandbox}
	if err := j.write(file); err != nil {
		return run, err
	}
	self, err := os.Executable()
	if err != nil {
		return run, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("%w after %v; --timeout allows more", errTimeout, s.Timeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, self, PlayCommand, file)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // no agent is to find the person's terminal
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 15*time.Second
	if err := errors.Join(cmd.Run(), j.read(file)); ctx.Err() != nil {
		return run, context.Cause(ctx)
	} else if err != nil {
		return run, fmt.Errorf("playhead's own process failed: %w", err)
	}
	if j.Error != "" {
		return run, errors.New(j.Error)
	}
	return s.store.Find(j.Run)
}

// Play does the job in a file, and writes back how it went.
func Play(ctx context.Context, file string) error {
	var j job
	if err := j.read(file); err != nil {
		return err
	}
	result, err := j.play(ctx)
	if refusal, refused := errors.AsType[*sandbox.RefusalError](err); refused {
		err = fmt.Errorf("%w\n%s\n--no-sandbox does without one, for packs that you trust", err, refusal.Cure)
	} else if _, unstartable := errors.AsType[*runner.StartError](err); unstartable {
		err = fmt.Errorf("%w: install it, or give another command after --", err)
	} else if err == nil && result.Status != trace.Finished {
		err = errors.New(result.Problem)
	}
	if j.Run = result.ID; err != nil {
		j.Error = err.Error()
	}
	return j.write(file)
}

// play asks nothing: to test a checkout is to run its code, and its packs and settings are part of that.
func (j *job) play(ctx context.Context) (result runner.Result, err error) {
	spec := runner.Spec{Command: j.Command, NoSandbox: j.NoSandbox, Block: true, Offline: true, KeepKeys: true}
	if j.Live {
		spec.Fork = &tape.Fork{AtDifference: true}
	}
	here, err := os.Getwd()
	if err != nil {
		return result, err
	}
	if spec.Config, err = config.Load(project.Root(here)); err != nil {
		return result, err
	}
	if spec.Store, err = store.Open(j.Store); err != nil {
		return result, err
	}
	defer spec.Store.Close()
	recording, err := spec.Store.Find(j.Recording)
	if err != nil {
		return result, err
	}
	recording.Imported = false
	if spec, err = runner.ForReplay(spec, recording, here); err != nil {
		return result, err
	}
	spec.Unreported = true // its store is about to go
	return runner.Run(ctx, spec)
}
