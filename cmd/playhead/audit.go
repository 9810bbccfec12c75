package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/audit"
	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/vault"
)

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [NAME]",
		Short: "Show what the input checks have blocked, and each bypass",
		Long: `Show the audit log of all your projects, such as what the input checks have blocked,
and each bypass. The vault's entries are left to ` + "`playhead vault log`.",
		Example: "  playhead audit --limit 20",
	}
	return asLogCommand(cmd, func(source string) bool { return source != vault.Source })
}

func newVaultLogCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "log [NAME]", Short: "Show each use, refusal and change, in all projects"}
	return asLogCommand(cmd, func(source string) bool { return source == vault.Source })
}

// asLogCommand makes cmd print the audit log's entries from some sources.
func asLogCommand(cmd *cobra.Command, shows func(source string) bool) *cobra.Command {
	cmd.Args = wantArgs(0, 1, "")
	limit := limitFlag(cmd, 100, "the newest `N` entries")
	run := cmd.Flags().String("run", "", "only those of this `RUN`")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, names []string) error {
		if err := requirePerson(); err != nil {
			return err
		}
		runID := loggedRunID(*run)
		entries, err := audit.In(config.UserDir()).Read(*limit, func(e audit.Entry) bool {
			return shows(e.Source) && strings.HasPrefix(e.Run, runID) && (len(names) == 0 || e.Name == names[0])
		})
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(entries)
		case len(entries) == 0:
			say("the log has no such entries")
			return nil
		case len(entries) == *limit:
			defer say("these are the newest %d; --limit 0 shows all", *limit)
		}
		return printEntries(entries)
	}
	return cmd
}

// loggedRunID takes what is no run of this project for an id, since the log outlives runs.
func loggedRunID(ref string) string {
	if ref == "" {
		return ""
	}
	st, err := openStore()
	if err != nil {
		return ref
	}
	defer st.Close()
	run, _ := findRun(st, ref)
	return cmp.Or(run.ID, ref)
}

// printEntries puts the newest last, next to the prompt.
func printEntries(entries []audit.Entry) error {
	rows := [][]string{{"TIME", "EVENT", "NAME", "PROJECT", "RUN", "HOST", "DETAIL"}}
	for _, e := range slices.Backward(entries) {
		_, project := filepath.Split(e.Project) // --json has the whole path
		rows = append(rows, []string{
			e.Time.Local().Format(time.DateTime), e.Event, cmp.Or(e.Name, "-"), cmp.Or(project, "-"), cmp.Or(e.Run, "-"), cmp.Or(e.Host, "-"), e.Detail,
		})
	}
	return printTable(rows)
}
