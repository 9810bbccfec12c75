// Command bench measures what recording and replaying cost, and prints each
// figure beside its target. Run it with `make bench`.
//
// A made-up agent holds long conversations with a made-up provider, by turns
// through playhead and through the floor: a reverse proxy that stores nothing.
// Figures are ratios of medians, so they carry over between machines.
//
// The agent and the floor are this same program, started again. It imports only
// the standard library, which keeps the floor bare.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

func main() {
	if err := dispatch(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func dispatch(args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "agent":
			return runAgent(args[1:])
		case "claude":
			return runStandIn(args[1:])
		case "worker":
			return runWorker(args[len(args)-1])
		case "floor":
			return runFloor(args[1:])
		}
	}
	var b bench
	flag.IntVar(&b.repetitions, "n", 7, "repetitions of each measurement")
	flag.IntVar(&b.turns, "turns", defaultTurns, "turns in a conversation, by which all other sizes are scaled; the targets are for the default")
	flag.BoolVar(&b.long, "long", false, "also record ten times the turns, which takes minutes")
	flag.StringVar(&b.playhead, "playhead", "", "measure this `binary`, and not one built from the checkout")
	var names []string
	for _, p := range parts() {
		names = append(names, p.name)
	}
	only := flag.String("only", strings.Join(names, ","), "measure only these `parts`")
	flag.Parse()
	names = strings.Split(*only, ",")
	chosen := slices.DeleteFunc(parts(), func(p part) bool { return !slices.Contains(names, p.name) })
	if b.repetitions < 1 || b.turns < 1 || flag.NArg() > 0 || len(chosen) < len(names) {
		return fmt.Errorf("bad arguments %q; -h lists the options", args)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	rows, err := b.run(ctx, chosen)
	if err != nil {
		return err
	}
	return printTable(os.Stdout, b.repetitions, rows)
}
