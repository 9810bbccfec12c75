package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/supervisor"
)

// startSandbox uses the best back end that works here, or the one that the
// person asks for. If none does, the cure is that for the first.
func (r *run) startSandbox(ctx context.Context) (*supervisor.Sandbox, error) {
	backends, err := sandbox.Candidates(r.launch.Own[sandbox.ChoiceVariable])
	if err != nil {
		return nil, err
	}
	var steps, cures []string
	for _, backend := range backends {
		if r.plan.HostNetwork {
			backend.OwnNetwork = false
		} else if !backend.OwnNetwork {
			if err := r.shareHost(ctx); err != nil {
				return nil, err
			}
		}
		if !backend.Mounts {
			if err := r.provideTemp(); err != nil {
				return nil, err
			}
		}
		box, err := r.confineWith(backend)
		if refusal, refused := errors.AsType[*sandbox.RefusalError](err); refused {
			steps, cures = append(steps, refusal.Step), append(cures, refusal.Cure)
			continue
		} else if err != nil {
			return nil, err
		}
		r.plan.Env[sandbox.NameVariable] = backend.Name
		if backend.Lacks != nil {
			sayNow(fmt.Sprintf("the sandbox is %s, with these limits:\n  - %s", backend.Name, strings.Join(backend.Lacks(r.plan), "\n  - ")))
		}
		return box, nil
	}
	return nil, &sandbox.RefusalError{Step: strings.Join(steps, "; "), Cure: strings.Join(cures, "\n")}
}

// confineWith does without overlays where they are refused, as by an old bwrap.
func (r *run) confineWith(backend sandbox.Backend) (*supervisor.Sandbox, error) {
	box, err := supervisor.Confine(backend, r.plan, r.notePath(), os.Stderr)
	if err == nil {
		return box, nil
	}
	plainer, cause := *r.plan, err.Error()
	if refusal, refused := errors.AsType[*sandbox.RefusalError](err); refused {
		cause = refusal.Step
	}
	if readOnly := plainer.WithoutOverlays(); len(readOnly) > 0 {
		if box, again := supervisor.Confine(backend, &plainer, r.notePath(), os.Stderr); again == nil {
			sayNow("warning: the sandbox can have no overlays here, so these are read-only: " + strings.Join(readOnly, ", ") +
				"\n  " + cause)
			return box, nil
		}
	}
	return nil, err
}

// shareHost readies the plan for a back end with no namespaces, which must know the sidecar's port beforehand.
func (r *run) shareHost(ctx context.Context) (err error) {
	if r.listener, err = listenOnHost(ctx, 0); err != nil {
		return err
	}
	r.plan.Listen, r.plan.Connect = r.Config.Sandbox.Ports, []int{r.listener.Addr().(*net.TCPAddr).Port}
	if r.Recording == nil { // a fork's could not be opened later
		r.plan.Connect = append(r.services(), r.plan.Connect...)
	}
	return nil
}

// provideTemp is for a back end that cannot give the agent a /tmp of its own.
func (r *run) provideTemp() error {
	temp := filepath.Join(r.launch.Scratch, "tmp")
	r.plan.Env["TMPDIR"], r.plan.Env["CLAUDE_CODE_TMPDIR"] = temp, temp
	return os.Mkdir(temp, 0o700)
}
