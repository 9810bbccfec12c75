package runner

import (
	"github.com/playhead/playhead/internal/sidecar"
	"github.com/playhead/playhead/internal/tape"
)

func (r *run) preloadCapture([]sidecar.Host) error { return nil }

func (r *run) noteDirectConnections(*tape.Recorder) {}
