package runner

import (
	"context"
	"maps"
	"net/http"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/scratch"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/supervisor"
)

// RunErrand runs the Command of a spec in the sandbox that an agent would have in
// its Dir, with more variables, and stores nothing. It is for what works on an
// agent's files, such as the tests. The command has no input, no model key and no
// road to a model, and is stopped when ctx ends.
func RunErrand(ctx context.Context, spec Spec, variables environ.Env) (exitCode int, err error) {
	spec.Sandbox, spec.NoInput = true, true
	r := newRun(spec)
	r.agent, r.launch.At = agent.Agent{}, 0
	closeStreams, err := r.openStreams()
	if err != nil {
		return ExitFailure, err
	}
	defer closeStreams()
	if r.path, err = r.lookPath(r.Command[0]); err != nil {
		return ExitFailure, &StartError{r.Command[0], err}
	}
	r.record.Agent.Path, r.launch.Env["PWD"] = r.path, r.workDir
	folder, err := scratch.New("errand")
	if err != nil {
		return ExitFailure, err
	}
	defer folder.Close()
	r.launch.Scratch = folder.Path
	sandbox.Scrub(r.launch.Env, r.Config.Sandbox.Env) // the keys too, which confine spares
	if err := r.confine(ctx); err != nil {
		return ExitFailure, err
	}
	defer r.leaveSandbox()
	if r.listener, err = r.listen(ctx); err != nil {
		return ExitFailure, err
	}
	defer r.listener.Close()
	defer r.forwardPorts(ctx)()
	road, err := r.wireErrand()
	if err != nil {
		return ExitFailure, err
	}
	defer sidecar.Serve(r.listener, road).Close()
	maps.Copy(r.launch.Env, variables)
	defer r.stopWith(ctx)()
	return r.control.run(supervisor.Spec{
		Path: r.path, Args: r.Command, Env: r.launch.Env.Pairs(), Dir: r.workDir, Sandbox: r.box,
		Stdin: r.streams[0], Stdout: r.streams[1], Stderr: r.streams[2],
	})
}

func (r *run) wireErrand() (road sidecar.Config, err error) {
	road = sidecar.Config{Token: r.token, Source: noModel{}, Warn: r.control.warn, Upstream: r.upstream(), Offline: r.playback.Offline}
	if road.Authority, err = sidecar.NewAuthority(sidecar.ProviderHosts()); err != nil {
		return road, err
	}
	r.setProxy(nil)
	return road, trustAuthority(&r.launch, road.Authority.PEM())
}

// noModel lets through all that the fence does, but for the calls that would have to be recorded.
type noModel struct{}

func (noModel) Admit(string) error { return nil }
func (noModel) Blocked(string)     {}

func (noModel) Answer(*sidecar.Request) (*http.Response, error) {
	return sidecar.Refuse(http.StatusForbidden, "only the agent may call a model, since only its calls are recorded"), nil
}
