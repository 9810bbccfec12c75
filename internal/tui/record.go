package tui

import (
	"slices"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/view"
)

// An agentList offers the agents that can be recorded.
type agentList struct {
	app       *app
	agents    []action.Agent
	cursor    cursor
	noSandbox bool
}

func (a *app) recordKey() key {
	return key{"n", "new run", action.Title(action.Record) + ": start an agent, and record it", func() {
		agents, err := action.Agents()
		a.push(&agentList{app: a, agents: agents, cursor: cursor{count: len(agents)}})
		a.fail(err)
	}}
}

func (l *agentList) title() (string, line) { return action.Title(action.Record), nil }

func (l *agentList) draw(width, height int) []line {
	if len(l.agents) == 0 {
		return message(action.NoAgents, width)
	}
	tone, sandbox := good, "Sandbox on: the agent can write only this project and its own state."
	if l.noSandbox {
		tone, sandbox = warning, "Sandbox off: the agent can do whatever you can."
	}
	head := slices.Concat([]line{nil}, tone.wrap(sandbox, gutter, width), []line{nil})
	return append(head, l.cursor.draw(width, height-len(head), func(i, _ int) line {
		agent := l.agents[i]
		row := join(bold.of(agent.Name).fit(16), spaces(2))
		if agent.Untrusted {
			row = join(row, warning.of("needs `playhead trust`  "))
		}
		return join(row, faint.of(view.Command(agent.Command)))
	})...)
}

func (l *agentList) keys() []key {
	if len(l.agents) == 0 {
		return nil
	}
	return append([]key{
		{"enter", "start", "Record this agent, in this terminal", l.start},
		{"s", "sandbox on/off", "Turn the sandbox off, or on again", func() { l.noSandbox = !l.noSandbox }},
	}, l.cursor.keys()...)
}

func (l *agentList) start() {
	fields := action.Fields{Agent: l.agents[l.cursor.at].Name}
	if l.noSandbox {
		fields.Sandbox = "off"
	}
	if planned, err := action.Plan(l.app.store, action.Record, fields); !l.app.fail(err) {
		l.app.back()
		l.app.start(planned)
	}
}
