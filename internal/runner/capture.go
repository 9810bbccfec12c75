package runner

import (
	"path/filepath"

	"github.com/playhead/playhead/internal/capture"
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/tape"
)

// preloadCapture leads the clients that ignore the proxy variables to the sidecar.
func (r *run) preloadCapture(hosts []sidecar.Host) error {
	settings := capture.Settings{Sidecar: r.listener.Addr().String(), Block: r.Block}
	// A known agent is wired already, and a replay may be of a run that had a
	// base URL of its user's.
	settings.SpareOpenAIURL = r.agent.Name == "" && r.launch.Own["OPENAI_BASE_URL"] == "" &&
		(r.playback == nil || r.playback.Uses("azure"))
	for _, host := range hosts {
		settings.Hosts = append(settings.Hosts, capture.Host{Scheme: host.Scheme, Pattern: host.Pattern, Port: host.Port})
	}
	return capture.Preload(r.captureFolder(), r.launch.Env, settings)
}

// noteDirectConnections adds to the run what the capture modules saw pass the sidecar by.
func (r *run) noteDirectConnections(recorder *tape.Recorder) {
	for _, address := range capture.DirectConnections(r.captureFolder()) {
		recorder.NoteHost(address, r.Block)
	}
}

func (r *run) captureFolder() string { return filepath.Join(r.launch.Scratch, "capture") }
