package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/telemetry"
)

func newTelemetryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "telemetry status|push|drop",
		Short: "Send runs to OpenTelemetry or OpenSearch, and see what waits",
		Long: `Send runs to OpenTelemetry or OpenSearch, and see what waits.

Nothing is sent until your own config.toml or OTEL_EXPORTER_OTLP_ENDPOINT names
a destination. Each run then goes there as it ends. docs/team.md has the settings.`,
		Example: `  playhead telemetry status
  playhead telemetry push --since 7d
  playhead telemetry drop opensearch`,
		RunE: needsCommand,
	}
	cmd.AddCommand(newTelemetryStatusCommand(), newTelemetryPushCommand(), newTelemetryDropCommand())
	return cmd
}

func teamHere() (team *telemetry.Team, root string, err error) {
	if root, err = projectRoot(); err == nil {
		team, err = telemetry.At(root)
	}
	return team, root, err
}

func howToSetUp() string {
	return fmt.Sprintf("give [telemetry.otlp] or [telemetry.opensearch] a url in %s, or set OTEL_EXPORTER_OTLP_ENDPOINT", config.UserFile())
}

// A telemetryStatus is where this playhead sends, and what has not arrived.
type telemetryStatus struct {
	Destinations []telemetry.Destination `json:"destinations"`
	UsageCounts  bool                    `json:"usage_counts"`
	Waiting      []outbox.Queue          `json:"waiting"`
}

func newTelemetryStatusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show where runs go, and what has not arrived", Args: wantArgs(0, 0, "")}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		team, _, err := teamHere()
		if err != nil {
			return err
		}
		queues, err := readQueues()
		if err != nil {
			return err
		}
		if team.Unusable != nil {
			say("warning: %v. If the variables are another program's, set ignore_environment = true under [telemetry.otlp]", team.Unusable)
		}
		if *asJSON {
			return printJSON(telemetryStatus{append([]telemetry.Destination{}, team.Destinations...), team.Usage.Off() == "", append([]outbox.Queue{}, queues...)})
		}
		return printTelemetryStatus(team, queues)
	}
	return cmd
}

func readQueues() ([]outbox.Queue, error) {
	st, err := openStore()
	if errors.Is(err, errNoStore) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer st.Close()
	return telemetry.Queues(st)
}

func printTelemetryStatus(team *telemetry.Team, queues []outbox.Queue) error {
	rows := [][]string{{"DESTINATION", "ADDRESS", "SENDS", "WAITING", "REFUSED"}}
	row := func(name, address, sends string) {
		var q outbox.Queue
		if i := slices.IndexFunc(queues, func(q outbox.Queue) bool { return q.Destination == name }); i >= 0 {
			q = queues[i]
		}
		rows = append(rows, []string{name, cmp.Or(address, "-"), cmp.Or(sends, "-"), strconv.Itoa(q.Waiting), strconv.Itoa(q.Refused)})
	}
	for _, to := range team.Destinations {
		sends := []string{"spans"}
		for _, content := range to.Content {
			sends = append(sends, string(content))
		}
		row(to.Name, to.Address, strings.Join(sends, ", "))
	}
	if name := team.Usage.Destination(); name != "" {
		row(name, strings.TrimPrefix(name, "usage "), "usage counts")
	}
	for _, q := range queues {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[0] == q.Destination }) {
			row(q.Destination, "", "")
		}
	}
	if len(rows) > 1 {
		if err := printTable(rows); err != nil {
			return err
		}
	}
	for _, q := range queues {
		if q.Problem != "" {
			say("%s", telemetry.Describe(q))
		}
	}
	if len(queues) > 0 {
		say("`playhead telemetry push` tries now, and `playhead telemetry drop DESTINATION` gives up")
	}
	if len(team.Destinations) == 0 {
		say("runs are sent nowhere. To change that, %s", howToSetUp())
	}
	if why := team.Usage.Off(); why != "" {
		say("usage counts are off: %s", why)
	}
	return nil
}

func newTelemetryDropCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drop DESTINATION",
		Short: "Give up on what waits for a destination",
		Long:  "Give up on what waits for a destination. The runs stay, and `telemetry push --again` can still send them.",
		Args:  wantArgs(1, 2, "a destination, as `playhead telemetry status` lists it"),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		st, err := openStore()
		if err != nil {
			return err
		}
		defer st.Close()
		name := strings.Join(words, " ")
		dropped, err := telemetry.Drop(st, name)
		switch {
		case err != nil:
			return err
		case dropped == 0:
			return withHint(fmt.Errorf("nothing waits for %q", name), "`playhead telemetry status` lists what does")
		case *asJSON:
			return printJSON(map[string]int{"dropped": dropped})
		}
		say("dropped the %d that waited for %s", dropped, name)
		return nil
	}
	return cmd
}
