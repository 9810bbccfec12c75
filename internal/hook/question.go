package hook

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/playhead/playhead/internal/smallfile"
	"github.com/playhead/playhead/internal/termtext"
	"github.com/playhead/playhead/internal/trace"
)

// A Question is what an agent waits for the person to answer. Its words are the agent's.
type Question struct {
	Kind  trace.EventKind `json:"kind"`  // a question, or a plan
	Title string          `json:"title"` // one line
	Text  string          `json:"text"`  // all of it, in Markdown
}

// Notice says in one line what the agent waits for.
func (q Question) Notice() string {
	if q.Kind == trace.PlanEvent {
		return "Waits for you to approve a plan: " + q.Title
	}
	return "Waits for your answer: " + q.Title
}

// questionOfTool reads the arguments of a tool that asks, or of one that ends planning.
func questionOfTool(event gjson.Result) Question {
	input := event.Get("tool_input")
	asked := input.Get("questions").Array()
	if len(asked) == 0 {
		return plan(cmp.Or(input.Get("plan").Str, planInFile(event)))
	}
	var text strings.Builder
	for _, question := range asked {
		fmt.Fprintf(&text, "%s\n\n", question.Get("question").Str)
		for _, option := range question.Get("options").Array() {
			fmt.Fprintf(&text, "- %s\n", strings.TrimSuffix(option.Get("label").Str+": "+option.Get("description").Str, ": "))
		}
		text.WriteString("\n")
	}
	return Question{trace.QuestionEvent, cmp.Or(asked[0].Get("question").Str, "A question"), strings.TrimSpace(text.String())}
}

// planInFile reads a plan that the agent has only named. The hook does that, and
// not the run, which could be led to a file that the sandbox hides.
func planInFile(event gjson.Result) string {
	path := cmp.Or(event.Get("tool_input.planFilePath").Str, event.Get("tool_input.plan_path").Str)
	if name := event.Get("tool_input.plan_filename").Str; name != "" { // Gemini CLI's plans lie beside its chats
		project := filepath.Dir(filepath.Dir(event.Get("transcript_path").Str))
		path = filepath.Join(project, event.Get("session_id").Str, "plans", filepath.Base(name))
	}
	if filepath.Ext(path) != ".md" {
		return ""
	}
	return smallfile.Read(path)
}

// planInAnswer finds Codex's, which ends a turn with its plan.
func planInAnswer(answer string) Question {
	_, rest, _ := strings.Cut(answer, "<proposed_plan>")
	if text, _, found := strings.Cut(rest, "</proposed_plan>"); found {
		return plan(text)
	}
	return Question{}
}

func plan(text string) Question {
	text = strings.TrimSpace(text)
	heading, _, _ := strings.Cut(text, "\n")
	return Question{trace.PlanEvent, cmp.Or(strings.TrimLeft(heading, "# "), "A plan"), text}
}

// tidy makes a question from inside a run fit to store and show. It masks
// before it cuts, so that no half of a secret is left.
func (q Question) tidy(mask func(string) string) Question {
	const longestTitle, longestText = 200, 32 << 10
	if q.Kind != trace.PlanEvent {
		q.Kind = trace.QuestionEvent
	}
	q.Title, q.Text = termtext.Flatten(mask(q.Title), longestTitle), mask(q.Text)
	if len(q.Text) > longestText {
		q.Text = strings.ToValidUTF8(q.Text[:longestText], "") + "…"
	}
	return q
}
