package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/project"
	"github.com/playhead/playhead/internal/redact"
)

func newRedactCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "redact add|list|rm",
		Short: "Say what to mask in packs and exports",
		Long: `Say what to mask in packs and exports. The rules are kept in playhead.toml, and
apply to the copy that goes out: the recordings stay as they are.`,
		Example: `  playhead redact add --pattern secrets
  playhead redact add --pattern '/ACME-[0-9]{6}/'
  playhead redact add --pattern uuid --path metadata.user_id
  playhead redact list
  playhead redact rm 2`,
		RunE: needsCommand,
	}
	cmd.AddCommand(newRedactAddCommand(), newRedactListCommand(), newRedactRmCommand())
	return cmd
}

// A listedRule is a rule, with the number that `redact rm` takes.
type listedRule struct {
	N int `json:"n"`
	config.Redaction
	File string `json:"file"`
}

func projectRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("find the current folder: %w", err)
	}
	return project.Root(dir), nil
}

// listRules returns the project's rules, and then the user's.
func listRules() ([]listedRule, error) {
	root, err := projectRoot()
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(root)
	listed := []listedRule{}
	for _, rule := range settings.Project.Redactions {
		listed = append(listed, listedRule{len(listed) + 1, rule, filepath.Join(root, config.ProjectFile)})
	}
	for _, rule := range settings.User.Redactions {
		listed = append(listed, listedRule{len(listed) + 1, rule, config.UserFile()})
	}
	return listed, err
}

func ruleFlags(cmd *cobra.Command, rule *config.Redaction) {
	cmd.Flags().StringVar(&rule.Pattern, "pattern", "", "email, uuid, secrets, or a /`REGEX`/")
	cmd.Flags().StringVar(&rule.Path, "path", "", "only at this JSON `PATH`, such as messages.*.content or **.email")
}

func newRedactAddCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add --pattern email|uuid|secrets|/REGEX/", Short: "Add a rule", Args: wantArgs(0, 0, "")}
	var rule config.Redaction
	ruleFlags(cmd, &rule)
	gitleaks := cmd.Flags().String("gitleaks", "", "with secrets: also the rules of this gitleaks `FILE`")
	forUser := cmd.Flags().Bool("user", false, "keep it in your own settings, for all projects")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		if rule.Pattern == "" {
			return usageError(cmd, errors.New("add needs --pattern"))
		}
		root, err := projectRoot()
		if err != nil {
			return err
		}
		file := filepath.Join(root, config.ProjectFile)
		if *forUser {
			if file = config.UserFile(); file == "" {
				return errors.New("you have no settings of your own, since HOME is not set")
			}
		}
		rule.Gitleaks = *gitleaks
		if err := rule.Check(); err != nil {
			return err
		}
		if _, err := redact.New([]config.Redaction{rule}); err != nil {
			return err
		}
		rule = rule.For(file)
		added, err := config.AddRedaction(file, rule)
		if err != nil {
			return err
		}
		if redact.SpellsOut(rule) {
			say("warning: this rule spells out what it hides, and both the settings and each pack carry it: describe the value's shape instead")
		}
		switch {
		case *asJSON:
			return printJSON(map[string]any{"rule": rule, "file": file, "added": added})
		case added:
			say("added %s to %s", rule, file)
		default:
			say("%s already has %s", file, rule)
		}
		return nil
	}
	return cmd
}

func newRedactListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the rules", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		rules, err := listRules()
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(rules)
		case len(rules) == 0:
			say("there are no rules, so nothing is masked; start with `playhead redact add --pattern secrets`")
			return nil
		}
		rows := [][]string{{"N", "RULE", "FILE"}}
		for _, rule := range rules {
			rows = append(rows, []string{strconv.Itoa(rule.N), rule.String(), rule.File})
		}
		return printTable(rows)
	}
	return cmd
}

func newRedactRmCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rm N|PATTERN", Short: "Remove a rule, by its number in the list or its pattern", Args: wantArgs(0, 1, "")}
	var wanted config.Redaction
	ruleFlags(cmd, &wanted)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if (len(args) == 0) == (wanted.Pattern == "") {
			return usageError(cmd, errors.New("rm needs one rule: its number in `playhead redact list`, or its pattern"))
		} else if len(args) == 1 {
			wanted.Pattern = args[0]
		}
		rule, err := findRule(wanted)
		if err == nil {
			err = config.RemoveRedaction(rule.File, rule.Redaction)
		}
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(map[string]any{"removed": rule})
		}
		say("removed %s from %s", rule.Redaction, rule.File)
		return nil
	}
	return cmd
}

// findRule takes a number for a pattern too. Without a path, a rule that has none comes first.
func findRule(wanted config.Redaction) (listedRule, error) {
	rules, err := listRules()
	if err != nil {
		return listedRule{}, err
	}
	rules = slices.DeleteFunc(rules, func(r listedRule) bool { return r.Pattern != wanted.Pattern && strconv.Itoa(r.N) != wanted.Pattern })
	if hasPath := func(r listedRule) bool { return r.Path == wanted.Path }; wanted.Path != "" || slices.ContainsFunc(rules, hasPath) {
		rules = slices.DeleteFunc(rules, func(r listedRule) bool { return !hasPath(r) })
	}
	switch len(rules) {
	case 0:
		return listedRule{}, withHint(fmt.Errorf("there is no rule %s", wanted), "`playhead redact list` shows the rules")
	case 1:
		return rules[0], nil
	}
	return listedRule{}, withHint(fmt.Errorf("%d rules are %s", len(rules), wanted), "give the number that `playhead redact list` shows")
}

// sayRedaction tells what was masked in a pack or an export, and what remains.
func sayRedaction(report redact.Report) {
	for _, line := range report.Lines() {
		say("%s", line)
	}
}
