package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/secret"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/standin"
	"github.com/playhead/playhead/internal/supervisor"
	"github.com/playhead/playhead/internal/tape"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/typist"
	"github.com/playhead/playhead/internal/vault"
)

// exitRefused is the code of a command that did not get its secrets, and so never started.
const exitRefused = 2

// secrecy is what a run has of secrets.
type secrecy struct {
	keeper standin.Keeper
	access *vault.Access // set once the run has begun

	carries bool           // the sidecar needs the keeper, now or perhaps later
	told    []vault.Secret // what the agent is told that it has
	outfit  standin.Outfit
	unbound []string // of Spec.Secrets, those whose values the command is to get
}

// openVault is the one place that says who the run is to the vault.
func (r *run) openVault() *vault.Access {
	scope := vault.Scope{Project: project.Root(r.Dir), Thread: r.Thread, Terminal: r.Terminal, Run: r.record.ID}
	if trust.RequirePerson() != nil {
		scope.Project = "" // an agent started this run, in a folder of its choice: no grant is for it
	}
	return vault.In(config.UserDir()).For(vault.Caller{
		Scope: scope, Sealed: r.isSealed, Store: r.Store, Wait: r.Config.ApprovalTimeout,
		Asked: func(a approval.Approval) { r.control.tell(a.Notice()) },
	})
}

// chooseSecrets makes the stand-ins that the run starts with. A replay has its recording's, and reads no vault.
func (r *run) chooseSecrets() error {
	r.keepModelKeys()
	var granted []vault.Secret
	if !r.isOnlyReplay() && (r.Recording == nil || !r.Recording.Imported) {
		all, err := vault.In(config.UserDir()).List()
		if r.carries = r.Sandbox || len(all) > 0; len(all) > 0 {
			granted, err = r.openVault().Granted()
		}
		if err != nil && r.Secrets != nil {
			return SetupError{err}
		} else if err != nil {
			sayNow("warning: the run has no secrets from the vault: " + err.Error())
		}
	}
	switch {
	case r.Recording != nil:
		r.recallSecrets(granted)
	case r.Secrets != nil:
		if err := r.chooseNamed(granted); err != nil {
			return SetupError{err}
		}
	default:
		for _, s := range granted {
			if _, err := standin.Pick(granted, s.Name); err != nil {
				sayNow("warning: the run does not get " + s.Name + ": " + err.Error())
			} else {
				r.addSecret(s, len(s.Bindings) > 0)
			}
		}
	}
	r.carries = r.carries || !r.keeper.IsEmpty()
	return nil
}

func (r *run) chooseNamed(granted []vault.Secret) error {
	for _, name := range r.Secrets {
		s, err := standin.Pick(granted, name)
		if err == nil && len(s.Bindings) == 0 {
			r.unbound, err = append(r.unbound, name), standin.RefuseAgent(r.Command)
		}
		if err != nil {
			return r.openVault().Refuse(vault.Use{Name: name}, err.Error())
		}
		r.addSecret(s, true)
	}
	return nil
}

// recallSecrets lets a fork reach the hosts of those that are still granted.
func (r *run) recallSecrets(granted []vault.Secret) {
	for _, kept := range r.Recording.Wiring.StandIns {
		s, err := standin.Recall(kept)
		if err != nil {
			sayNow(fmt.Sprintf("warning: the recording's secret %s gets no stand-in: %v", kept.Name, err))
			continue
		}
		now, err := standin.Pick(granted, s.Name)
		item := r.keeper.Issue(s, err == nil && slices.Equal(standin.Describe(now).Hosts, kept.Hosts) && slices.Equal(standin.Describe(now).Registries, kept.Registries))
		r.record.Wiring.StandIns = append(r.record.Wiring.StandIns, kept)
		if kept.Variable {
			r.outfit = append(r.outfit, item)
		}
		if !kept.Later {
			r.told = append(r.told, s)
		}
	}
}

func (r *run) addSecret(s vault.Secret, asVariable bool) {
	kept := standin.Describe(s)
	kept.Variable = asVariable
	r.record.Wiring.StandIns, r.told = append(r.record.Wiring.StandIns, kept), append(r.told, s)
	if len(s.Bindings) > 0 {
		r.outfit = append(r.outfit, r.keeper.Issue(s, true))
	}
}

// wireSecrets gives the wired agent its stand-ins, and tells it of them.
func (r *run) wireSecrets(road *sidecar.Config) error {
	l := &r.launch
	if r.carries {
		road.Keeper = &r.keeper
	}
	if r.Sandbox {
		r.disguiseLaunch() // again, as the wiring copies from the person's settings
		r.keeper.BindModelKeys(l.Env, l.Routes, road.Hosts)
		warnOfSigningKeys(l.Env)
	}
	if len(r.told) == 0 {
		return nil
	}
	wardrobe := standin.Wardrobe{Env: l.Env, Folder: l.Scratch, Npmrc: standin.ReadNpmrc(l.Own), Sandboxed: r.Sandbox && !r.asOutside()}
	if r.Sandbox && !wardrobe.Sandboxed {
		wardrobe.Npmrc = "" // it has the person's logins
	}
	return errors.Join(r.outfit.PutOn(wardrobe), r.agent.Brief(l, standin.Brief(r.told)))
}

// beginSecrets opens the vault to a run that now has its id.
func (r *run) beginSecrets(secrets *secret.Set, recorder *tape.Recorder) (end func()) {
	r.access = r.openVault()
	run := standin.Run{
		Access: r.access, Only: r.Secrets, Rules: r.Config.Destructive, Carries: r.carries, Offline: r.playback.Offline,
		Secrets: secrets, Note: recorder.NoteStandIn, Warn: r.control.warn,
	}
	run.Foreign = r.Recording != nil && r.Recording.Imported
	r.keeper.Begin(run)
	return func() {
		if err := r.access.Close(); err != nil {
			sayNow("warning: the grants for this run alone were not removed: " + err.Error())
		}
	}
}

// runWithSecrets adds the values that `vault run` was asked for, as late as it can.
func (r *run) runWithSecrets(ctx context.Context, spec supervisor.Spec, recorder *tape.Recorder, hands *typist.Typist) (int, error) {
	spec.Screen = &r.keeper.Screen
	for _, name := range r.unbound {
		value, err := r.keeper.Reveal(ctx, name, r.Command)
		if err != nil {
			return exitRefused, SetupError{err}
		}
		spec.Screen.Hide(value, time.Time{})
		spec.Env = append(spec.Env, name+"="+value)
	}
	return r.runWithInput(spec, recorder, hands)
}
