package server

import (
	"net/http"
	"strings"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/export"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/runpage"
)

// redactions reads the rules anew each time, as `playhead export` would.
func (s *Server) redactions() ([]config.Redaction, error) {
	settings, err := config.Load(project.Root(s.dir))
	if err != nil {
		return nil, err
	}
	return settings.Redactions, nil
}

// download is `playhead export html`: the file, and what that command says of it.
func (s *Server) download(_ *http.Request, run runpage.Run) (any, error) {
	rules, err := s.redactions()
	if err != nil {
		return nil, err
	}
	var file strings.Builder
	report, err := export.Write(&file, s.store, runpage.WriteFile, export.Options{Run: run.Run, Rules: rules})
	return map[string]any{"file": file.String(), "report": report.Lines()}, err
}
