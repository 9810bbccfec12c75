package runner

import (
	"errors"
	"maps"
	"os"

	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/telemetry"
)

// A teamReport is a run on its way to the team's destinations. No failure of
// that is the run's.
type teamReport struct {
	*telemetry.Team // nil until the run is stored
	failure         error
}

func (r *run) joinTeam() {
	if r.Unreported {
		return
	}
	team := telemetry.Load(r.Config, environ.Parse(os.Environ()))
	variables, err := team.Begin(r.Store, r.record, r.Dir)
	maps.Copy(r.launch.Env, variables)
	r.team = teamReport{team, errors.Join(team.Unusable, err)}
}

// tellTeam follows the closing of the run's writer, since a live run is not sent.
func (r *run) tellTeam() {
	if r.team.Team == nil {
		return
	}
	counted := r.team.Usage.Count(r.Store, r.record.ID)
	notices, err := r.team.Dispatch(r.Store, project.Root(r.Dir))
	if err = errors.Join(r.team.failure, counted, err); err != nil {
		sayNow("warning: telemetry: " + err.Error() + "; see `playhead telemetry status`")
	}
	for _, notice := range notices {
		sayNow(notice)
	}
}
