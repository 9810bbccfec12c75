package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/playhead/playhead/internal/agent"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/environ"
	"github.com/playhead/playhead/internal/runner"
	"github.com/playhead/playhead/internal/vet"
	"github.com/playhead/playhead/internal/workflow"
)

// A report is what came of a recipe that ended well.
type report struct{ run, answer string }

// A seating tells the board of a run.
type seating func(id string, attempt int, arrival board.Arrival) (board.Task, error)

// run carries a recipe out in the folder that was prepared.
func (a *attendant) run(ctx context.Context, recipe board.Recipe, b brief, seat seating) (report, error) {
	spec, attempt := a.Spec, a.task.Latest().N
	recipe.Agent = cmp.Or(recipe.Agent, a.tasksSettings().Agent)
	spec.Title = b.title
	spec.Variables = environ.Env{"PLAYHEAD_TASK": a.task.ID, "PLAYHEAD_TASK_ATTEMPT": strconv.Itoa(attempt)}
	spec.Began = func(id string) {
		if a.Spec.Began != nil {
			a.Spec.Began(id)
		}
		run, err := a.Store.Find(id)
		if err == nil {
			_, err = seat(a.task.ID, attempt, board.Arrival{Run: id, Name: run.Agent.Name, Terminal: spec.Terminal})
		}
		if err != nil {
			a.stop(err)
		}
	}
	result, err := a.start(ctx, spec, recipe, b)
	if err != nil {
		return report{}, err
	} else if result.Problem != nil {
		return report{}, errors.New(*result.Problem)
	}
	return report{result.Runs[len(result.Runs)-1], result.Answer}, nil
}

func (a *attendant) start(ctx context.Context, spec runner.Spec, recipe board.Recipe, b brief) (workflow.Result, error) {
	if recipe.Workflow != "" {
		plan, err := workflow.Prepare(ctx, workflow.Request{Spec: spec, Name: recipe.Workflow, Agent: recipe.Agent, Inputs: b.inputs(), After: b.after, Clear: b.after == ""})
		if _, blocked := errors.AsType[*vet.BlockedError](err); blocked {
			return workflow.Result{}, fmt.Errorf("%w\nchange the text, or allow it in %s", err, config.SafetyFile)
		} else if err != nil {
			return workflow.Result{}, err
		}
		return plan.Run(ctx, a.Watcher)
	}
	job := runner.Job{Agent: recipe.Command, Prompt: b.whole, After: b.after, FollowUp: b.news, AsTyped: runsAsTyped(recipe.Command, b)}
	if job.AsTyped {
		spec.Variables["PLAYHEAD_TASK_PROMPT"] = b.whole
	}
	return workflow.Alone{Spec: spec, Job: job, Agent: recipe.Agent, Timeout: a.tasksSettings().Timeout}.Run(ctx, a.Watcher)
}

// runsAsTyped reports whether a command has no place for the prompt. A known agent
// that has one of its own keeps it, until there is a conversation to go on with.
func runsAsTyped(command []string, b brief) bool {
	if len(command) == 0 || slices.Contains(command, agent.PromptWord) {
		return false
	}
	known, isKnown := agent.ReadCommand(command)
	return !isKnown || known.Headless() && b.after == ""
}

// CheckRecipe finds the mistakes that would fail a task as soon as its turn came. The settings have the project's recipes.
func CheckRecipe(recipe board.Recipe, settings config.Config) error {
	if len(recipe.Command) > 0 {
		if recipe.Agent != "" || recipe.Workflow != "" {
			return errors.New("a command runs in place of an agent or a workflow: give one or the other")
		}
		// A path may be one in the worktree.
		if program := recipe.Command[0]; filepath.IsAbs(program) || filepath.Base(program) == program || program == "" {
			_, err := exec.LookPath(program)
			return err
		}
	}
	if recipe.Workflow != "" {
		if _, err := workflow.NewCatalog(settings.Project.Recipes).Find(recipe.Workflow); err != nil {
			return err
		}
	}
	names := agent.Names()
	for _, own := range slices.Concat(settings.Project.Agents, settings.User.Agents) {
		names = append(names, own.Name)
	}
	if recipe.Agent != "" && !slices.Contains(names, recipe.Agent) {
		return fmt.Errorf("there is no agent %q: choose from %q, or add an [[agent]] to %s", recipe.Agent, names, config.ProjectFile)
	}
	return nil
}
