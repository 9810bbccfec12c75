package tui

import (
	"fmt"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/view"
)

// loadApprovals reads the questions that wait. A failure would come again with
// each reload, and the screen's own reading of the store reports it.
func (a *app) loadApprovals() {
	if a.store != nil {
		a.approvals, _ = approval.Waiting(a.store)
	}
}

// approvalRows go under the title of every screen.
func (a *app) approvalRows() []line {
	if len(a.approvals) == 0 {
		return nil
	}
	lead := " Waits for you (A answers): "
	if len(a.approvals) > 1 {
		lead = fmt.Sprintf(" %d wait for you (A answers): ", len(a.approvals))
	}
	return []line{warning.of(lead + a.approvals[0].Text)}
}

// showApproval asks the oldest question. Its screen stays with that one, so that
// a key cannot answer another that has moved up meanwhile.
func (a *app) showApproval() {
	asked := a.approvals[0]
	question := newPager(a, "Approval "+asked.ID, nil)
	question.show(func(width int) []line {
		rows := append(message(asked.Text, width), nil)
		rows = append(rows, accent.wrap(asked.Detail, gutter, width)...)
		return append(rows, faint.wrap(view.ApprovalFacts(asked), gutter, width)...)
	})
	answer := func(yes bool) func() {
		return func() {
			if yes && !question.atEnd() {
				a.tell("Scroll to the end of this question first.")
				return
			}
			err := trust.RequirePerson()
			if err == nil {
				asked, err = approval.Answer(a.store, asked.ID, yes, approval.TerminalUI)
			}
			if a.back(); !a.fail(err) {
				a.tell(fmt.Sprintf("You have %s it: %s", asked.Outcome, asked.Text))
			}
		}
	}
	question.own = []key{{"y", "approve", "Say yes", answer(true)}, {"n", "deny", "Say no", answer(false)}, {"A", "", "", func() {}}}
	a.push(question)
}
