package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/termtext"
)

// A Request asks for a workflow to be run.
type Request struct {
	// Spec is what each of its runs starts from. Its Dir is the top of a checkout,
	// its Config is trusted and has the recipes, and its MaxCost is for all runs
	// together. Its Title, if any, says what the work is about, and the steps get its
	// Variables too. Only [Plan.Run] needs its Store.
	Spec runner.Spec

	Name    string
	Agent   string // empty for the workflow's or the settings'
	Text    string
	Issue   int      // 0 for none
	Context []string // besides the workflow's
	Clear   bool     // begin a new conversation
	Bypass  bool     // go ahead despite findings

	// For a caller that has its own input and keeps its own place, as a task does.
	Inputs []Input // checked, and sent after Text; with any, no follow-up file is read
	After  string  // the run to go on from, in place of the conversation's latest
}

// A Plan is a request that has passed its checks.
type Plan struct {
	Request
	Notes []string // what the person should know first; [Plan.Run] says them

	catalog     Catalog
	workflow    *Workflow
	command     []string // the agent's
	description string   // escaped
	context     []string
	awaited     []string // the context that is not there yet
	issue       issue
	followUps   []Input
	memory      memory

	after string // the run to go on from
	// What the agent is asked in a new conversation, and in one that goes on.
	whole, latest turn
}

// Prepare reads and checks all that a request needs. It starts nothing but gh.
func Prepare(ctx context.Context, request Request) (p *Plan, err error) {
	p = &Plan{Request: request, catalog: NewCatalog(request.Spec.Config.Project.Recipes)}
	if p.workflow, err = p.catalog.Find(p.Name); err != nil {
		return nil, err
	}
	for _, part := range []func() error{p.chooseAgent, p.gatherContext, p.recall, p.readFollowUps} {
		if err := part(); err != nil {
			return nil, err
		}
	}
	if p.Issue != 0 {
		if p.issue, err = readIssue(ctx, project.Root(p.Spec.Dir), p.Issue); err != nil {
			return nil, err
		}
	}
	if err := p.compose(); err != nil {
		return nil, err
	}
	return p, p.vet()
}

// Prompt returns exactly what the agent would be sent first.
func (p *Plan) Prompt() (prompt string, resumes bool, err error) {
	spec, prompt, err := runner.ForJob(p.Spec, p.job(p.after, p.whole, p.latest))
	return prompt, spec.Resumes(), err
}

func (p *Plan) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *Plan) chooseAgent() error {
	settings, names := p.Spec.Config, agent.Names()
	installed := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	given := p.Agent
	p.Agent = cmp.Or(given, p.workflow.Agent, settings.Workflow().Agent, names[max(0, installed)])
	for _, own := range slices.Concat(settings.Project.Agents, settings.User.Agents) {
		if names = append(names, own.Name); own.Name == p.Agent {
			p.command = own.Command
			return nil
		}
	}
	if p.command = []string{p.Agent}; slices.Contains(names, p.Agent) {
		return nil
	}
	err := fmt.Errorf("there is no agent %q: choose from %s, or add an [[agent]] to %s", p.Agent, strings.Join(names, ", "), config.ProjectFile)
	if given == "" && p.workflow.Agent != "" {
		return p.workflow.mistake("agent", err)
	}
	return err
}

// recall finds the conversation. Each agent has one for each workflow, checkout and issue.
func (p *Plan) recall() (err error) {
	key := fmt.Sprintf("%q %q %q %d", p.Spec.Dir, p.Name, p.Agent, p.Issue)
	p.memory = memory{store: p.Spec.Store, key: key, workspace: p.Spec.Dir}
	if p.after = p.After; p.after == "" && !p.Clear {
		p.after, err = p.memory.lastRun()
	}
	return err
}

// title names a run in lists, where the start of its prompt would only show the role.
func (p *Plan) title() string {
	if p.Name == "" { // a job alone
		return p.Spec.Title
	}
	title, subject := p.Name, cmp.Or(p.Spec.Title, p.issue.Title)
	if p.Issue != 0 {
		title += fmt.Sprintf(" #%d", p.Issue)
	}
	if inputs := p.latest.inputs; len(p.followUps) > 0 || subject == "" && len(inputs) > 0 {
		subject = inputs[len(inputs)-1].Text
	}
	return strings.TrimSuffix(title+": "+termtext.Flatten(subject, 2000), ": ")
}

func (p *Plan) variables() environ.Env {
	env := environ.Env{}
	for _, name := range ownVariables() {
		env[name] = ""
	}
	maps.Copy(env, p.Spec.Variables)
	texts := []string{p.Text}
	for _, input := range p.Inputs {
		texts = append(texts, input.Text)
	}
	env[workflowVariable], env[inputVariable] = p.Name, passable(sections(texts...))
	if p.Issue != 0 {
		env[issueVariable], env[titleVariable], env[bodyVariable] = strconv.Itoa(p.Issue), passable(p.issue.Title), passable(p.issue.Body)
	}
	env[testVariable] = cmp.Or(p.Spec.Config.Workflow().Test, guessTests(p.Spec.Dir))
	return env
}

// checkProgram spares the steps before an agent that is not there. One of them may make a program of the project's.
func (p *Plan) checkProgram() error {
	if program := p.command[0]; filepath.IsAbs(program) || !strings.Contains(program, "/") {
		if _, err := exec.LookPath(program); err != nil && !errors.Is(err, exec.ErrDot) {
			return &runner.StartError{Program: program, Err: fs.ErrNotExist}
		}
	}
	return nil
}
