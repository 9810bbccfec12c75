package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/view"
	"github.com/playhead/playhead/store"
)

type showOptions struct {
	call                      int
	request, response, output bool
	turns                     bool
	asJSON                    *bool
}

func newShowCommand() *cobra.Command {
	var o showOptions
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Show a run and its calls",
		Long: `Show a run and its calls, or one call.

RUN is an id, the start of one, a name, or last. --request, --response and
--output give the exact bytes to a pipe or a file. At a terminal, control
characters are spelt out.`,
		Example: `  playhead show last
  playhead show last --turns
  playhead show last --call 3
  playhead show last --call 3 --request | jq .system`,
		Args: wantArgs(1, 1, "a run: an id, a name or last"),
		RunE: func(cmd *cobra.Command, args []string) error {
			oneCall := cmd.Flags().Changed("call")
			if (o.request || o.response) && !oneCall {
				return usageError(cmd, errors.New("--request and --response need --call N"))
			}
			st, err := openStore()
			if err != nil {
				return err
			}
			defer st.Close()
			run, err := findRun(st, args[0])
			switch {
			case err != nil:
				return err
			case oneCall:
				return showCall(st, run, o)
			case o.turns:
				return showTurns(st, run, *o.asJSON)
			case o.output:
				return showOutput(st, run)
			}
			return showRun(st, run, *o.asJSON)
		},
	}
	o.asJSON = jsonFlag(cmd)
	cmd.Flags().IntVar(&o.call, "call", 0, "show only call `N`")
	cmd.Flags().BoolVar(&o.request, "request", false, "print that call's request body")
	cmd.Flags().BoolVar(&o.response, "response", false, "print that call's response body")
	cmd.Flags().BoolVar(&o.output, "output", false, "print what the agent wrote to its terminal or pipes")
	cmd.MarkFlagsMutuallyExclusive("request", "response", "output", "json")
	cmd.Flags().BoolVar(&o.turns, "turns", false, "list the prompts, with what each changed")
	cmd.MarkFlagsMutuallyExclusive("call", "output", "turns")
	return cmd
}

func showRun(st *store.Store, run trace.Run, asJSON bool) error {
	detail, err := view.Describe(st, run)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(detail)
	}
	return printRun(run, detail)
}

func showCall(st *store.Store, run trace.Run, o showOptions) error {
	calls, err := st.Calls(run.ID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(calls, func(c trace.Call) bool { return c.N == o.call })
	if i < 0 {
		return withHint(fmt.Errorf("run %s has no call %d", run.ID, o.call),
			fmt.Sprintf("`playhead show %s` lists its %s", run.ID, view.Count(len(calls), "call")))
	}
	if o.request || o.response {
		return showBody(st, run, o)
	}
	steps, err := view.Steps(st, run, calls[i:i+1])
	if err != nil {
		return err
	}
	call, err := view.DescribeCall(st, run, calls, calls[i])
	if err != nil {
		return err
	}
	if call.Files, err = view.StepFiles(st, run, calls, call.N); err != nil {
		return err
	}
	if *o.asJSON {
		return printJSON(call)
	}
	return printStep(steps[0], call)
}

func showBody(st *store.Store, run trace.Run, o showOptions) error {
	reader, err := st.Read(run.ID)
	if err != nil {
		return err
	}
	defer reader.Close()
	if o.response {
		response, err := reader.Response(o.call)
		if err != nil {
			return err
		}
		return printBytes(response.Body)
	}
	request, err := reader.Request(o.call)
	if err != nil {
		return err
	}
	return printBytes(request.Body.Bytes())
}

func showOutput(st *store.Store, run trace.Run) error {
	reader, err := st.Read(run.ID)
	if err != nil {
		return err
	}
	defer reader.Close()
	return reader.Output(func(event trace.Output) error {
		if event.Stream == trace.Resize {
			return nil
		}
		return printBytes(event.Data)
	})
}
