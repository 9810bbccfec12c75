// Package redact masks what must not leave the machine in the copy of a run
// that does.
//
// A [Redactor] works on the pieces of a run, and gives each value that a rule
// finds the same numbered placeholder wherever it is, however it is encoded.
// [Copy] puts whole runs through one, so that an export only has to read a
// store. A [Blind] lets a redacted run be replayed. docs/redaction.md lists
// what is not found.
package redact

import (
	"fmt"
	"maps"
	"slices"

	"github.com/playhead/playhead/internal/config"
	"github.com/playhead/playhead/internal/trace"
)

// A Redactor masks the pieces of one export. Give it each run to [Redactor.Study]
// first, then the calls, the files, the output, and last the run itself, whose
// title may hold the start of a value that only a call has in full. The same
// pieces in the same order give the same bytes.
//
// With no rules it changes nothing, and still reports likely secrets. It never
// changes its arguments, and is not safe for concurrent use.
type Redactor struct {
	patterns []*pattern
	names    names
	tally    tally
	// told are the values that only their surroundings gave away, and which are
	// masked without those too. masked are all, for finding parts of them.
	told, masked valueIndex
	elements     map[elementID]*element
	size         string // the terminal's, at the start of the output in hand
	unpacked     int    // bytes, from the archive in hand and those inside it
	where        string // the piece in hand, for the report
}

// New returns a redactor for the rules of the settings.
func New(rules []config.Redaction) (*Redactor, error) {
	r := &Redactor{patterns: warnings(), elements: map[elementID]*element{}}
	for _, rule := range rules {
		all, err := expand(rule)
		if err == nil {
			err = r.adopt(all)
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// adopt adds the rules that are new.
func (r *Redactor) adopt(rules []trace.Redaction) error {
	for _, rule := range rules {
		if slices.ContainsFunc(r.patterns, func(p *pattern) bool { return !p.onlyWarns && sameRule(p.rule, rule) }) {
			continue
		}
		patterns, err := compile(rule)
		if err != nil {
			return err
		}
		// What is masked needs no warning.
		r.patterns = append(slices.DeleteFunc(r.patterns, func(p *pattern) bool { return sameRule(p.rule, rule) }), patterns...)
		clear(r.elements)
	}
	return nil
}

// masks reports whether there is any rule.
func (r *Redactor) masks() bool {
	return slices.ContainsFunc(r.patterns, func(p *pattern) bool { return !p.onlyWarns })
}

func sameRule(a, b trace.Redaction) bool {
	return a.Pattern == b.Pattern && a.Path == b.Path && a.Gitleaks == b.Gitleaks
}

// Text masks a text that is no part of a call or a file.
func (r *Redactor) Text(text string) string {
	r.where = "the run's details"
	return r.text(text)
}

func (r *Redactor) text(text string) string {
	return splice(text, r.edits(r.inValue(text, place{})))
}

// File masks a file's path and content, or a link's path and target.
func (r *Redactor) File(path string, content []byte) (string, []byte) {
	path = r.Path(path)
	r.where = fmt.Sprintf("the file %q", path)
	return path, r.data(content, place{})
}

// Path masks the path of a file.
func (r *Redactor) Path(path string) string {
	r.where = "a file's path"
	return r.text(path)
}

// Run masks what is kept about a run, and notes in it the rules that its replays need.
func (r *Redactor) Run(run trace.Run) trace.Run {
	r.where = "the run's details"
	run.Command, run.Findings = slices.Clone(run.Command), slices.Clone(run.Findings)
	run.Edits, run.Hosts, run.Wiring.Declared = slices.Clone(run.Edits), slices.Clone(run.Hosts), slices.Clone(run.Wiring.Declared)
	whole := []*string{&run.Name, &run.Workspace, &run.Home, &run.Agent.Path, &run.Agent.Version, &run.Files.Root, &run.Files.Missing}
	for i := range run.Command {
		whole = append(whole, &run.Command[i])
	}
	for i := range run.Edits {
		whole = append(whole, &run.Edits[i].Say, &run.Edits[i].Model)
	}
	for i := range run.Hosts {
		whole = append(whole, &run.Hosts[i].Address)
	}
	for i := range run.Wiring.Declared {
		whole = append(whole, &run.Wiring.Declared[i].Pattern)
	}
	run.Wiring.StandIns = slices.Clone(run.Wiring.StandIns)
	for i := range run.Wiring.StandIns {
		kept := &run.Wiring.StandIns[i]
		kept.Hosts, kept.Registries = slices.Clone(kept.Hosts), slices.Clone(kept.Registries)
		for _, list := range [][]string{kept.Hosts, kept.Registries} {
			for j := range list {
				whole = append(whole, &list[j])
			}
		}
	}
	run.Wiring.Servers = slices.Clone(run.Wiring.Servers)
	for i := range run.Wiring.Servers {
		whole = append(whole, &run.Wiring.Servers[i])
	}
	for _, text := range whole {
		*text = r.text(*text)
	}
	run.Wiring.Variables = maps.Clone(run.Wiring.Variables)
	for _, name := range slices.Sorted(maps.Keys(run.Wiring.Variables)) {
		run.Wiring.Variables[name] = r.text(run.Wiring.Variables[name])
	}
	if packed := run.Files.Packed; packed != nil {
		run.Files.Packed = &trace.Packed{Partial: packed.Partial, Branch: r.text(packed.Branch), Replaced: map[string]string{}}
		for _, path := range slices.Sorted(maps.Keys(packed.Replaced)) {
			run.Files.Packed.Replaced[r.text(path)] = packed.Replaced[path]
		}
	}
	shortened := []*string{&run.Title, &run.Problem}
	for i := range run.Findings {
		shortened = append(shortened, &run.Findings[i])
	}
	for _, text := range shortened {
		*text = splice(*text, r.edits(r.inDisplay(*text)))
	}
	run.Redactions = r.rules()
	return run
}

// rules leaves out those of a gitleaks file that found nothing, which are hundreds.
func (r *Redactor) rules() (rules []trace.Redaction) {
	for _, p := range r.patterns {
		unused := p.rule.Gitleaks != "" && r.tally.masked[p] == nil && !r.names.hasReserved()
		if !p.onlyWarns && !unused && !slices.ContainsFunc(rules, func(rule trace.Redaction) bool { return sameRule(rule, p.rule) }) {
			rules = append(rules, p.rule)
		}
	}
	return rules
}
