package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/trust"
	"github.com/playhead/playhead/internal/vet"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/internal/workflow"
	"github.com/playhead/playhead/store"
)

type workflowOptions struct {
	workflow.Request
	printPrompt, tail bool
	asJSON            *bool
}

func newWorkflowRunCommand() *cobra.Command {
	var o workflowOptions
	cmd := &cobra.Command{
		Use:   "run NAME [flags] [TEXT]",
		Short: "Run a workflow, recorded and in the sandbox",
		Long: `Compose the workflow's prompt, check its inputs, and take its steps before and
after the agent. The agent works unattended, recorded and in the sandbox.

A later run with the same workflow, agent and issue goes on with the conversation.
question.md or edit.md at the top of the checkout carries your follow-up.

The agent's last message goes to stdout. It exits 0 if the workflow passes, 1 if
it fails, and 2 if it is refused before anything runs.`,
		Example: `  playhead workflow run draft "Exports should be resumable" > issue.md
  playhead workflow run implement --issue 42 --tail
  playhead workflow run review --agent codex
  playhead workflow run implement --issue 42 --print-prompt`,
		Args: wantArgs(1, -1, "the name of a workflow"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("issue") && o.Issue <= 0 {
				return usageError(cmd, errors.New("--issue takes an issue's number, from 1"))
			}
			if o.Bypass {
				if err := requirePerson(); err != nil {
					return err
				}
			}
			o.Name, o.Text = args[0], strings.Join(args[1:], " ")
			if err := o.settle(); err != nil {
				return err
			}
			if o.Spec.Store != nil {
				defer o.Spec.Store.Close()
			}
			return o.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&o.Issue, "issue", 0, "work from GitHub issue `N`, which gh reads")
	flags.StringVar(&o.Agent, "agent", "", "use the agent `A`: claude, codex, gemini, opencode or an [[agent]] of the settings")
	flags.StringArrayVar(&o.Context, "context", nil, "also point the agent to this `PATH`")
	flags.BoolVar(&o.Clear, "clear", false, "begin a new conversation")
	flags.BoolVar(&o.printPrompt, "print-prompt", false, "print exactly what would be sent, and run nothing")
	flags.BoolVar(&o.tail, "tail", false, "watch the agent's calls and the steps' output")
	flags.BoolVar(&o.Bypass, "bypass-safety-checks", false, "go ahead despite findings in the inputs; the audit log keeps that")
	maxCostFlag(cmd, &o.Spec.MaxCost, "all attempts together have")
	o.asJSON = jsonFlag(cmd)
	return cmd
}

// settle fills in the folder, the trusted settings and the store.
func (o *workflowOptions) settle() error {
	catalog, err := readCatalog()
	if err == nil {
		_, err = catalog.Find(o.Name) // nobody should be asked to trust a mistake
	}
	if err != nil {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	o.Spec.Dir = project.Workspace(here, environ.Parse(os.Environ()))
	for i, path := range o.Context {
		if !filepath.IsAbs(path) && here != o.Spec.Dir {
			o.Context[i] = here + "/" + path
		}
	}
	concern := trust.Concern{Reach: !o.printPrompt, Prices: o.Spec.MaxCost > 0, Agents: true, Workflows: true}
	if o.Spec.Config, err = trustedSettings(here, concern); err != nil {
		return err
	}
	if dir := project.StoreDir(here); !o.printPrompt || store.Exists(dir) {
		o.Spec.Store, err = trust.OpenStore(dir)
	}
	o.Spec = inTerminal(o.Spec)
	return err
}

func (o *workflowOptions) run(ctx context.Context) error {
	plan, err := workflow.Prepare(ctx, o.Request)
	if _, blocked := errors.AsType[*vet.BlockedError](err); blocked {
		return withHint(err, "change the text, allow it in "+config.SafetyFile+", or give --bypass-safety-checks once you have read it")
	} else if err != nil {
		return err
	}
	if o.printPrompt {
		return printPrompt(plan, *o.asJSON)
	}
	ctx, release := runner.UntilInterrupt(ctx)
	defer release()
	defer keepTeamPosted(o.Spec.Store, project.Root(o.Spec.Dir))()
	result, err := plan.Run(ctx, workflowWatcher(o.tail))
	switch {
	case err != nil:
		return explainRunError(err)
	case *o.asJSON:
		err = printJSON(result)
	case result.Answer != "":
		_, err = fmt.Println(result.Answer)
	}
	if err != nil {
		return err
	}
	last := result.Runs[len(result.Runs)-1]
	if result.Problem != nil {
		return withHint(exitError{exitDifference, fmt.Errorf("%s failed: %s", o.Name, *result.Problem)}, "`playhead show "+last+"` has its calls and steps")
	}
	how := "after " + view.Count(len(result.Runs), "attempt")
	if slices.ContainsFunc(result.Steps, func(s workflow.Taken) bool { return s.Outcome == trace.Warned }) {
		how = "with warnings " + how
	}
	say("%s passed %s. Next: `playhead show %s`", o.Name, how, last)
	return nil
}

func printPrompt(plan *workflow.Plan, asJSON bool) error {
	for _, note := range plan.Notes {
		say("%s", note)
	}
	prompt, resumes, err := plan.Prompt()
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(map[string]any{"agent": plan.Agent, "prompt": prompt, "resumes": resumes})
	case resumes:
		say("%s would go on with its conversation; --clear shows the first prompt of a new one", plan.Agent)
	}
	return printBytes([]byte(prompt + "\n"))
}

func workflowWatcher(tail bool) workflow.Watcher {
	watcher := workflow.Watcher{
		Say:   func(message string) { say("%s", message) },
		Event: func(event trace.Event) { sayEvent(event, tail) },
		Asked: func(a approval.Approval) { say("%s", a.Notice()) },
	}
	if tail {
		watcher.Output = func(text string) { fmt.Fprint(os.Stderr, text) }
	}
	return watcher
}

// sayEvent adds the end of what went wrong, and no more than its cause if the rest has been seen.
func sayEvent(event trace.Event, outputSeen bool) {
	line := fmt.Sprintf("%s %s: %s", event.Kind, event.Outcome, event.Name)
	switch {
	case event.Kind == trace.BranchEvent:
		line = event.Name // which says it all
	case event.By != "":
		line += " (by " + event.By + ")"
	case event.Duration >= time.Second:
		line += " (" + view.Duration(event.Duration) + ")"
	}
	if event.Outcome == trace.Failed || event.Outcome == trace.Warned {
		lines, most := strings.Split(strings.ReplaceAll(event.Detail, "\n\n", "\n"), "\n"), 12
		if outputSeen {
			most = 2
		}
		line += "\n  " + strings.Join(lines[max(0, len(lines)-most):], "\n  ")
	}
	say("%s", line)
}
