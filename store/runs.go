package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/trace"
)

// ErrNoRun means that no run goes by the given id, prefix or name.
var ErrNoRun = errors.New("no such run")

// details is the part of a run that no query looks into. Its JSON is stored.
type details struct {
	Command      []string     `json:"command"`
	Title        string       `json:"title,omitempty"`
	AgentName    string       `json:"agent,omitempty"`
	AgentPath    string       `json:"agent_path,omitempty"`
	AgentVersion string       `json:"agent_version,omitempty"`
	Wiring       trace.Wiring `json:"wiring"`
	Workspace    string       `json:"workspace"`
	Home         string       `json:"home,omitempty"`
	StartCommit  string       `json:"start_commit,omitempty"`
	EndCommit    string       `json:"end_commit,omitempty"`
	Findings     []string     `json:"findings,omitempty"`
	Problem      string       `json:"problem,omitempty"`
	Hosts        []trace.Host `json:"hosts,omitempty"`
	External     bool         `json:"external,omitempty"`
	Sandboxed    bool         `json:"sandboxed,omitempty"`
	Files        trace.Files  `json:"files,omitzero"`
	ForkedAt     int          `json:"forked_at,omitempty"`
	Edits        []trace.Edit `json:"edits,omitempty"`

	Redactions []trace.Redaction `json:"redactions,omitempty"`
	Received   time.Time         `json:"received,omitzero"`
}

func encodeDetails(r trace.Run) (string, error) {
	text, err := json.Marshal(details{
		r.Command, r.Title, r.Agent.Name, r.Agent.Path, r.Agent.Version, r.Wiring,
		r.Workspace, r.Home, r.StartCommit, r.EndCommit, r.Findings, r.Problem, r.Hosts, r.External, r.Sandboxed, r.Files,
		r.ForkedAt, r.Edits, r.Redactions, r.Received,
	})
	return string(text), err
}

func decodeDetails(text []byte, r *trace.Run) error {
	var d details
	if err := json.Unmarshal(text, &d); err != nil {
		return fmt.Errorf("run %s: %w: %w", r.ID, errDamaged, err)
	}
	r.External, r.Imported = d.External, r.Imported || d.External
	r.Command, r.Title, r.Wiring = d.Command, d.Title, d.Wiring
	r.Agent = trace.Agent{Name: d.AgentName, Path: d.AgentPath, Version: d.AgentVersion}
	r.Workspace, r.Home, r.StartCommit, r.EndCommit = d.Workspace, d.Home, d.StartCommit, d.EndCommit
	r.Findings, r.Problem, r.Hosts, r.Sandboxed, r.Files = d.Findings, d.Problem, d.Hosts, d.Sandboxed, d.Files
	r.ForkedAt, r.Edits, r.Redactions, r.Received = d.ForkedAt, d.Edits, d.Redactions, d.Received
	return nil
}

// Runs returns the newest runs, newest first: at most limit, or all for 0.
func (s *Store) Runs(limit int) ([]trace.Run, error) {
	if limit == 0 {
		limit = -1
	}
	return s.selectRuns(`WHERE kind != ? ORDER BY seq DESC LIMIT ?`, trace.Saved, limit)
}

// Find returns the run with the given id, name or unique id prefix. "last" is
// the newest run.
func (s *Store) Find(ref string) (trace.Run, error) {
	var runs []trace.Run
	var err error
	if ref == "last" {
		runs, err = s.Runs(1)
	} else if runs, err = s.selectRuns(`WHERE id = ?1 OR name = ?1 ORDER BY id = ?1 DESC LIMIT 1`, ref); err == nil && len(runs) == 0 && ref != "" {
		runs, err = s.selectRuns(`WHERE id > ?1 AND id < ?1 || 'g' AND substr(id, 1, length(?1)) = ?1 LIMIT 5`, ref)
	}
	switch {
	case err != nil:
		return trace.Run{}, err
	case len(runs) == 0:
		return trace.Run{}, fmt.Errorf("%w: %q", ErrNoRun, ref)
	case len(runs) > 1:
		ids := make([]string, len(runs))
		for i, run := range runs {
			ids[i] = run.ID
		}
		return trace.Run{}, fmt.Errorf("%w: %q starts more than one id (%s), so give more of it", ErrNoRun, ref, strings.Join(ids, ", "))
	}
	return runs[0], nil
}

// selectRuns returns runs with the status that they really have: one whose row
// says "running" and whose lock is free has lost its process.
func (s *Store) selectRuns(clause string, args ...any) ([]trace.Run, error) {
	runs, err := s.queryRuns(clause, args...)
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		if run.Status != trace.Running || s.isLive(run.ID) {
			continue
		}
		// It may have finished between the query and the look at its lock.
		again, err := s.queryRuns(`WHERE id = ?`, run.ID)
		if err != nil {
			return nil, err
		}
		if len(again) == 1 && again[0].Status != trace.Running {
			runs[i] = again[0]
		} else {
			runs[i].Status = trace.Interrupted
		}
	}
	return runs, nil
}

func (s *Store) queryRuns(clause string, args ...any) ([]trace.Run, error) {
	var runs []trace.Run
	imported := s.foreign != nil && s.foreign()
	err := eachRow(s.db, func(rows *sql.Rows) error {
		var (
			r       = trace.Run{Imported: imported}
			started int64
			ended   *int64
			text    []byte
			t       = &r.Totals
		)
		if err := rows.Scan(&r.ID, &r.Name, &r.Kind, &r.Parent, &started, &ended, &r.Status, &r.ExitCode, &r.Verdict,
			&t.Calls, &t.InputTokens, &t.CachedTokens, &t.OutputTokens, &t.KnownCost, &t.Priced, &t.Unpriced, &text); err != nil {
			return err
		}
		if !isID(r.ID) {
			return fmt.Errorf("run %q: %w", r.ID, errDamaged)
		}
		r.Started = time.UnixMicro(started)
		if ended != nil {
			r.Ended = time.UnixMicro(*ended)
		}
		err := decodeDetails(text, &r)
		runs = append(runs, r)
		return err
	}, `SELECT id, coalesce(name, ''), kind, coalesce(parent, ''), started, ended, status, exit_code, verdict,
		calls, input_tokens, cached_tokens, output_tokens, known_cost, priced, unpriced, details FROM runs `+clause, args...)
	return runs, err
}

// isID keeps an id from a foreign store from spelling a path or a flag.
func isID(id string) bool {
	return id != "" && strings.Trim(id, "0123456789abcdef") == ""
}

func (s *Store) lockPath(id string) string { return s.path(liveFolder, id) }

func (s *Store) isLive(id string) bool { return filelock.Held(s.lockPath(id)) }
