package view

import (
	"strings"
	"time"

	"github.com/playhead/playhead/internal/approval"
)

// ApprovalFacts says whose question waits, and until when.
func ApprovalFacts(a approval.Approval) string {
	facts := []string{"asked at " + a.Asked.Format(time.TimeOnly)}
	if a.Run != "" {
		facts[0] = "run " + a.Run + " " + facts[0]
	}
	if a.Lapses != nil {
		facts = append(facts, "no answer by "+a.Lapses.Format(time.TimeOnly)+" means no")
	}
	return strings.Join(facts, "; ")
}
