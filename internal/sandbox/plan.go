// Package sandbox decides what an agent may reach, and has the kernel hold it
// to that.
//
// [Prepare] runs on the host. It turns a [Policy] into a [Plan], a list of
// rules about paths that knows no platform. A [Backend] applies the plan, in
// the steps that the supervisor calls. After the run, [Plan.Changed] names the
// files that no rule could protect. [Scrub] cleans the environment.
//
// An earlier run may have written anything in the writable folders, so no link
// or setting that is found there brings more of the host into a plan, and no
// program is run to make one.
package sandbox

import (
	"cmp"
	"path/filepath"
)

// A Plan is all that a back end needs. Its paths are absolute and clean, and
// lead through no link.
type Plan struct {
	Dir  string // where the agent starts
	Home string
	// Rules come parents first, one for a path. The deepest rule above a file
	// decides, and a file under none is absent.
	Rules []Rule
	// Env holds the variables that the agent needs in order to feel at home.
	Env map[string]string
	// Notes say what the person may miss inside, and how to get it.
	Notes []string
	// Masked names the hidden .env files, as `unmask` would.
	Masked []string
	// Connect and Listen are the loopback ports that the agent may use, for a
	// back end that shares the host's network.
	Connect, Listen []int
	// HostNetwork leaves the network as it is, whatever the back end.
	HostNetwork bool
	// NoNesting denies the agent a sandbox of its own, from which it could replace a [Cover].
	NoNesting bool
	// Layers is the folder that takes the changes to each [Overlay].
	Layers string

	// These stay on the host.
	watch  watch
	shared []string // what earlier runs could write, if no rule says so
}

// A Rule says what the agent finds at a path, and below it.
type Rule struct {
	Path   string
	Access Access
	Folder bool
	// Text is the target of a Link, or the content of a Copy.
	Text string
	// Source is the host's path, if that is not Path.
	Source string
}

func (r Rule) source() string { return cmp.Or(r.Source, r.Path) }

// A ruleSet holds rules by their paths.
type ruleSet map[string]Rule

func (p *Plan) ruleSet() ruleSet {
	rules := ruleSet{}
	for _, rule := range p.Rules {
		rules[rule.Path] = rule
	}
	return rules
}

// governing returns the rule that decides about a path, or the zero Rule.
func (rules ruleSet) governing(path string) Rule {
	for ; path != "/"; path = filepath.Dir(path) {
		if rule, found := rules[path]; found && rule.Access != Link {
			return rule
		}
	}
	return Rule{}
}

// Access is a kind of rule. Of two for one path, the later in this list wins.
type Access int

// The kinds of rule.
const (
	Private Access = iota + 1 // an empty, writable folder that ends with the run
	Link                      // a symbolic link of the host's, on the way to another rule
	Read                      // the host's, read-only
	Pin                       // as Write, in a Write folder: it leads to a Cover, so must not be renamed
	Write                     // the host's, writable
	Overlay                   // a folder of the host's whose changes end with the run
	Copy                      // a writable file whose changes end with the run
	Cover                     // as Read, in a Write folder; see [Plan.Changed] for its limit
	Hide                      // empty and read-only, in a folder of the host's
)

func (a Access) showsHost() bool { return a == Read || a == Cover || a == Overlay || a.writesHost() }

func (a Access) writesHost() bool { return a == Write || a == Pin }
