package server

import (
	"net/http"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/ui"
)

func (s *Server) approvalRoutes(r router) {
	r.api.Handle("GET /api/approvals", handler(s.listApprovals))
	r.api.Handle("GET /api/fragments/approvals", handler(s.drawApprovals))
	r.api.Handle("POST /api/approvals/{id}/approve", s.answerApproval(true))
	r.api.Handle("POST /api/approvals/{id}/deny", s.answerApproval(false))
}

func (s *Server) listApprovals(w http.ResponseWriter, _ *http.Request) error {
	waiting, err := approval.Waiting(s.store)
	if err != nil {
		return err
	}
	return writeJSON(w, append([]approval.Approval{}, waiting...))
}

func (s *Server) drawApprovals(w http.ResponseWriter, r *http.Request) error {
	waiting, err := approval.Waiting(s.store)
	if err != nil {
		return err
	}
	return writeHTML(w, r, ui.Approvals(waiting))
}

func (s *Server) answerApproval(yes bool) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		answered, err := approval.Answer(s.store, r.PathValue("id"), yes, approval.Dashboard)
		if err != nil {
			return err
		}
		return writeJSON(w, answered)
	}
}
