package announce

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
)

// A message is what a webhook gets as JSON. A chat gets its Text.
type message struct {
	ID      string            `json:"id"` // the same each time that it is sent
	Event   integration.Event `json:"event"`
	Time    time.Time         `json:"time"`
	Project string            `json:"project"`
	Text    string            `json:"text"`

	Run      *runFacts      `json:"run,omitempty"`
	Task     *taskFacts     `json:"task,omitempty"`
	Approval *approvalFacts `json:"approval,omitempty"`
	Notice   *noticeFacts   `json:"notice,omitempty"`

	subject string // for the outbox
	minor   bool   // it would be noise in a chat
}

type runFacts struct {
	ID       string        `json:"id"`
	Name     string        `json:"name"`
	Kind     trace.RunKind `json:"kind"`
	Agent    string        `json:"agent"`
	Status   trace.Status  `json:"status"`
	ExitCode *int          `json:"exit_code"`
	Verdict  trace.Verdict `json:"verdict,omitempty"`
	Calls    int           `json:"call_count"`
	Cost     *float64      `json:"cost_usd"`
	Started  time.Time     `json:"started"`
}

type taskFacts struct {
	ID     string          `json:"id"`
	Title  string          `json:"title"`
	Change board.EntryKind `json:"change"`
	From   board.State     `json:"from,omitempty"`
	State  board.State     `json:"state"`
	By     string          `json:"by"`
	Text   string          `json:"text,omitempty"`
}

type approvalFacts struct {
	ID       string     `json:"id"`
	Run      string     `json:"run,omitempty"`
	Kind     string     `json:"kind"`
	Question string     `json:"question"`
	Lapses   *time.Time `json:"lapses"`
}

type noticeFacts struct {
	Run  string `json:"run"`
	By   string `json:"by"`
	Text string `json:"text"`
}

// A writer words the messages of one project.
type writer struct {
	store   string // its id
	project string
	mask    func(string) string
}

// begin starts a message with its first line, which is the only one that is not quoted.
func (w writer) begin(event integration.Event, key string, when time.Time, format string, args ...any) message {
	return message{
		ID: fmt.Sprintf("%s-%s-%s", w.store, event, key), Event: event, Time: when.UTC(), Project: w.project,
		Text: w.project + ": " + termtext.Line(fmt.Sprintf(format, args...), 500),
	}
}

// quote sets off what somebody else wrote, so that no line of it passes for playhead's.
func (m *message) quote(text string) {
	const most, mostLines = 800, 12
	lines := strings.Split(termtext.Shorten(termtext.Escape(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))), most), "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], "…")
	}
	if lines[0] != "" {
		m.Text += "\n│ " + strings.Join(lines, "\n│ ")
	}
}

// run leaves out the prompt and the command's arguments.
func (w writer) run(run trace.Run) message {
	facts := runFacts{
		run.ID, w.mask(run.Name), run.Kind, w.mask(run.AgentName()), run.Status, run.ExitCode, run.Verdict,
		run.Totals.Calls, view.Summary(run).Cost, run.Started.UTC(),
	}
	figures := []string{view.Outcome(run), view.Count(facts.Calls, "call")}
	if facts.Cost != nil && facts.Calls > 0 {
		figures = append(figures, view.Cost(facts.Cost))
	}
	if !run.Ended.IsZero() {
		figures = append(figures, view.Duration(run.Ended.Sub(run.Started)))
	}
	noun := "run"
	if run.Kind != trace.Record {
		noun = string(run.Kind)
	}
	m := w.begin(integration.RunEnded, run.ID, cmp.Or(run.Ended, time.Now()),
		"%s %s of %s has ended: %s", noun, cmp.Or(facts.Name, run.ID), facts.Agent, strings.Join(figures, ", "))
	m.Run, m.subject = &facts, "run "+run.ID
	m.quote(w.mask(run.Problem))
	return m
}

// approval leaves out the detail, which can be a whole request.
func (w writer) approval(q approval.Approval) message {
	facts := approvalFacts{q.ID, q.Run, q.Kind, w.mask(q.Text), q.Lapses}
	asker := "playhead"
	if q.Run != "" {
		asker = "run " + q.Run
	}
	m := w.begin(integration.ApprovalWaiting, q.ID, q.Asked, "%s waits for your approval", asker)
	m.Approval, m.subject = &facts, "approval "+q.ID
	m.quote(facts.Question)
	m.Text += "\nAnswer in the dashboard, or with: playhead approve " + q.ID
	if q.Lapses != nil {
		m.Text += "\nNo answer by " + q.Lapses.Format("15:04:05 MST") + " means no."
	}
	return m
}

func (w writer) notice(e board.Entry) message {
	facts := noticeFacts{e.By.Run, w.mask(cmp.Or(e.By.Name, "the agent")), w.mask(e.Text)}
	m := w.begin(integration.Notice, fmt.Sprint(e.Seq), e.Time, "%s in run %s says", facts.By, facts.Run)
	m.Notice, m.subject = &facts, "a notice from run "+facts.Run
	m.quote(facts.Text)
	return m
}

func (w writer) task(e board.Entry) message {
	facts := taskFacts{e.Task, w.mask(e.Title), e.Kind, e.From, e.State, w.mask(e.By.String()), w.mask(e.Text)}
	words, minor := change(e, facts.By)
	m := w.begin(integration.TaskChanged, fmt.Sprint(e.Seq), e.Time, "task %s “%s” %s", board.ShortID(e.Task), facts.Title, words)
	m.Task, m.subject, m.minor = &facts, "task "+board.ShortID(e.Task), minor
	if e.Kind != board.Added {
		m.quote(facts.Text)
	}
	return m
}

// change says what became of a task.
func change(e board.Entry, by string) (words string, minor bool) {
	handedIn := "waits for you to accept it"
	if e.State == board.InReview {
		handedIn = "is in review"
	}
	switch e.Kind {
	case board.Added, board.Claimed, board.Cancelled, board.Accepted, board.Deleted:
		return fmt.Sprintf("was %s by %s", e.Kind, by), false
	case board.Edited, board.Queued, board.Kept:
		return fmt.Sprintf("was %s by %s", e.Kind, by), true
	case board.Commented:
		return "has a comment by " + by, true
	case board.Started:
		return "has started", false
	case board.Reported:
		if e.State == e.From {
			return "has a report by " + by, true
		}
		return handedIn, false
	case board.Finished, board.Unreviewed:
		return handedIn, false
	case board.Verified:
		return "has passed its review, and " + handedIn, false
	case board.Faulted:
		return "has failed its review, and waits for your decision", false
	case board.Stopped:
		return "has failed", false
	case board.SentBack:
		return "was sent back by " + by, false
	case board.Linked:
		return "has a pull request", false
	case board.Merged:
		return "is done: its pull request was merged", false
	case board.Proposed:
		return "should be deleted, says " + by, false
	}
	return "is " + e.State.Words(), e.State == e.From
}
