package runner

import (
	"os"
	"path/filepath"

	"github.com/playhead/playhead/internal/active"
)

// notePath is where the run's own programs read of it, led there by the supervisor.
func (r *run) notePath() string { return filepath.Join(r.launch.Scratch, active.FileName) }

// announce says where the sidecar is, for programs that lack PLAYHEAD_URL. A
// sandboxed run is not listed in the store: its sidecar serves only what is inside.
func (r *run) announce() (withdraw func()) {
	entry := active.Run{ID: r.record.ID, Kind: r.record.Kind, URL: r.launch.Sidecar, PID: os.Getpid(), Dir: r.workDir, Thread: r.Thread, Terminal: r.Terminal}
	r.launch.Env[active.KindVariable] = string(entry.Kind)
	// The run's folder goes as a whole.
	remove, err := active.Announce(r.launch.Scratch, entry)
	if err == nil && !r.Sandbox {
		remove, err = active.Announce(r.Store.Dir(), entry)
	}
	if err != nil {
		sayNow("warning: `playhead mcp` may not find this run: " + err.Error())
	}
	if r.Sandbox {
		return func() {}
	}
	return func() { _ = remove() } // an entry that stays names a dead process, and is ignored
}
