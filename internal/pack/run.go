package pack

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/gitdir"
	"github.com/playhead/playhead/internal/provider"
	"github.com/playhead/playhead/internal/redact"
	"github.com/playhead/playhead/internal/sandbox"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/internal/vault"
)

// describe fills in all but what is counted or listed while the pack is written.
func (f *runFile) describe(r trace.Run) {
	*f = runFile{
		CallCount: f.CallCount, Events: f.Events, Output: f.Output, Files: f.Files, Sessions: f.Sessions, Redactions: r.Redactions,
		Version: version, ID: r.ID, Name: r.Name, Kind: r.Kind, Title: r.Title, Command: []word{},
		Agent: agentInfo{r.Agent.Name, r.Agent.Version}, Wiring: r.Wiring, Workspace: r.Workspace, Sandboxed: r.Sandboxed,
		StartCommit: r.StartCommit, EndCommit: r.EndCommit, Status: r.Status, Started: r.Started.UTC(), Ended: r.Ended.UTC(),
		ExitCode: r.ExitCode, Verdict: r.Verdict, Findings: r.Findings, Problem: r.Problem, Hosts: r.Hosts,
		ForkedAt: r.ForkedAt, Edits: r.Edits,
	}
	if f.Files != nil {
		f.Files.Root = r.Files.Root
	} else if !canMount(r.Workspace) {
		f.Workspace = "" // such as /tmp, where a run has no files
	}
	if path.IsAbs(r.Home) {
		f.Home = path.Clean(r.Home)
	}
	for _, text := range r.Command {
		f.Command = append(f.Command, wordOf(text))
	}
	// One that a placeholder has put out of shape would be of no use.
	f.Wiring.Variables = maps.Clone(r.Wiring.Variables)
	maps.DeleteFunc(f.Wiring.Variables, func(name, value string) bool { return !provider.IsSettingValue(name, value) })
}

// run undoes describe.
func (f *runFile) run() trace.Run {
	r := trace.Run{
		ID: f.ID, Name: f.Name, Kind: f.Kind, Title: f.Title, External: true, Imported: true,
		Agent: trace.Agent{Name: f.Agent.Name, Version: f.Agent.Version}, Wiring: f.Wiring,
		Workspace: f.Workspace, Home: f.Home, Sandboxed: f.Sandboxed,
		StartCommit: f.StartCommit, EndCommit: f.EndCommit, Status: f.Status, Started: f.Started, Ended: f.Ended,
		ExitCode: f.ExitCode, Verdict: f.Verdict, Findings: f.Findings, Problem: f.Problem, Hosts: f.Hosts,
		ForkedAt: f.ForkedAt, Edits: f.Edits, Totals: trace.Totals{Calls: f.CallCount},
		Files: f.Files.describe(f.StartCommit), Redactions: f.Redactions,
	}
	for _, w := range f.Command {
		r.Command = append(r.Command, w.String())
	}
	return r
}

func (f *runFile) check() error {
	c := &checker{}
	c.want(f.ID != "" && len(f.ID) <= 64 && isHex(f.ID), "id", f.ID, "a run's id, which is hexadecimal")
	c.plain("name", f.Name)
	oneOf(c, "kind", f.Kind, trace.Record, trace.Replay, trace.Fork, trace.Rewind, trace.Import)
	f.checkCommand(c)
	c.plain("agent.name", f.Agent.Name)
	c.plain("agent.version", f.Agent.Version)
	checkWiring(c, f.Wiring)
	f.checkPlaces(c)
	f.checkEvents(c)
	oneOf(c, "status", f.Status, trace.Finished, trace.Interrupted)
	c.want(f.Started.Unix() >= 0, "started", f.Started.String(), "a time since 1970")
	if f.ExitCode != nil {
		within(c, "exit_code", *f.ExitCode, 0, 255)
	}
	oneOf(c, "verdict", f.Verdict, "", trace.Identical, trace.Drifted, trace.Diverged)
	for i, host := range f.Hosts {
		c.plain(fmt.Sprintf("hosts.%d.address", i), host.Address)
	}
	c.fail("redactions", redact.Check(f.Redactions))
	within(c, "call_count", f.CallCount, 0, maxCalls)
	within(c, "forked_at", f.ForkedAt, 0, maxCalls)
	for i, edit := range f.Edits {
		within(c, fmt.Sprintf("edits.%d.call", i), edit.Call, 1, maxCalls)
		c.plain(fmt.Sprintf("edits.%d.model", i), edit.Model)
	}
	return c.err
}

func (f *runFile) checkCommand(c *checker) {
	if len(f.Command) == 0 || f.Command[0].String() == "" {
		c.fail("command", errors.New("it must be a list of words, of which the first names a program"))
	}
	for i, w := range f.Command {
		field := fmt.Sprintf("command.%d", i)
		if len(w.lines) == 0 {
			c.fail(field, errors.New("it is neither a string nor a list of lines"))
		}
		for _, line := range w.lines {
			if w.asLines && i > 0 {
				line = strings.ReplaceAll(line, "\t", " ")
			}
			if !isPlain(line) {
				c.fail(field, fmt.Errorf("%s holds a control character", quote(line)))
			}
		}
	}
}

func (f *runFile) checkPlaces(c *checker) {
	c.absolute("workspace", f.Workspace)
	c.want(f.Workspace == "" || canMount(f.Workspace), "workspace", f.Workspace, "safe to mount on")
	c.absolute("home", f.Home)
	c.want(f.StartCommit == "" || gitdir.IsID(f.StartCommit), "start_commit", f.StartCommit, "a commit's id")
	c.want(f.EndCommit == "" || gitdir.IsID(f.EndCommit), "end_commit", f.EndCommit, "a commit's id")
	if f.Files != nil {
		root := f.Files.Root
		c.absolute("files.root", root)
		c.want(canMount(root), "files.root", root, "safe to mount on")
		c.want(strings.HasPrefix(f.Workspace+"/", root+"/"), "workspace", f.Workspace, "inside files.root")
	}
}

// canMount holds on any machine. A replay also refuses its user's home and secret folders.
func canMount(folder string) bool { return sandbox.CheckMountPoint(folder) == nil }

// checkWiring lets through nothing that could put more than a placeholder or a
// harmless value into an agent's environment.
func checkWiring(c *checker, w trace.Wiring) {
	for _, name := range slices.Sorted(maps.Keys(w.Variables)) {
		c.want(slices.Contains(provider.SettingVars(), name), "wiring.variables", name, "one of the variables that a pack may set")
		c.want(provider.IsSettingValue(name, w.Variables[name]), "wiring.variables."+name, w.Variables[name], "a value that it can have")
	}
	for _, question := range slices.Sorted(maps.Keys(w.Settled)) { // these go into the copy of an agent's settings
		answer := w.Settled[question]
		c.want(isWord(question) && (answer == "" || isWord(answer)), "wiring.settled", question+"="+answer, "a question and its answer, a word each")
	}
	for i, name := range w.Keys {
		isKey := slices.ContainsFunc(provider.All(), func(p provider.Provider) bool { return slices.Contains(p.KeyVars, name) })
		c.want(isKey, fmt.Sprintf("wiring.keys.%d", i), name, "the variable of a provider's key")
	}
	for _, name := range slices.Concat(w.Proxied, w.Signed, w.Servers, w.Hooks) {
		c.plain("wiring", name)
	}
	for i, kept := range w.StandIns {
		field := fmt.Sprintf("wiring.stand_ins.%d", i)
		c.want(vault.Entry{Name: kept.Name}.Check() == nil, field+".name", kept.Name, "a name that a secret can have")
		for _, host := range slices.Concat(kept.Hosts, kept.Registries) {
			c.plain(field, host)
		}
	}
	for i, host := range w.Declared {
		field := fmt.Sprintf("wiring.declared.%d.", i)
		oneOf(c, field+"scheme", host.Scheme, "http", "https")
		c.want(host.Pattern != "" && strings.Trim(strings.ToLower(host.Pattern), "abcdefghijklmnopqrstuvwxyz0123456789-_.:*") == "", field+"host", host.Pattern, "a host's name")
		c.want(len(host.Port) <= 5 && strings.Trim(host.Port, "0123456789") == "", field+"port", host.Port, "a port")
		checkProvider(c, field+"format", host.Provider)
	}
}

func checkProvider(c *checker, field, name string) {
	known := slices.ContainsFunc(provider.All(), func(p provider.Provider) bool { return p.Name == name })
	c.want(known || name == "", field, name, "a provider that this playhead knows")
}
