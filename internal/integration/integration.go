// Package integration knows which services a user has connected a project to.
//
// [At] returns a project's [Registry]. It is kept beside the user's own
// settings, so neither a clone nor an agent can say where messages go or who
// may give commands. Secrets are playhead's own in the vault: [Registry.Secret]
// is for the request that needs one, and nothing shows one again.
//
// Whatever is said to a service goes through [SlackText], [DiscordText] or
// [GitHubBlock]. docs/integrations.md is the user's view.
package integration

import (
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/build"
)

// A Kind is a service.
type Kind string

// The kinds.
const (
	Webhook Kind = "webhook"
	Slack   Kind = "slack"
	Discord Kind = "discord"
	GitHub  Kind = "github"
)

// Kinds returns all of them.
func Kinds() []Kind { return []Kind{Webhook, Slack, Discord, GitHub} }

// An Event is a sort of thing that a message tells of.
type Event string

// The events.
const (
	RunEnded        Event = "run"
	TaskChanged     Event = "task"
	ApprovalWaiting Event = "approval"
	Notice          Event = "notice"
)

// Events returns all of them.
func Events() []Event { return []Event{RunEnded, TaskChanged, ApprovalWaiting, Notice} }

// A Role is what one of an integration's secrets is for.
type Role string

const (
	// Address is the URL that messages are posted to.
	Address Role = "url"
	// Key signs what a webhook is sent, and verifies what the other kinds send:
	// Slack's signing secret, GitHub's webhook secret, or Discord's public key in hex.
	Key Role = "key"
)

// DefaultLabel opens a task on GitHub, unless an integration names another.
const DefaultLabel = "playhead"

// An Integration connects one project to one service, in either direction or both.
type Integration struct {
	Name    string    `toml:"name" json:"name"`
	Kind    Kind      `toml:"kind" json:"kind"`
	Project string    `toml:"project" json:"-"`   // its root
	Added   time.Time `toml:"added" json:"added"` // it hears of nothing from before

	// Events are what it is sent messages about.
	Events []Event `toml:"events,omitempty" json:"events"`
	// Allow lists who may give commands: user ids on Slack and Discord, logins on GitHub.
	Allow []string `toml:"allow,omitempty" json:"allow"`

	Repository   string `toml:"repository,omitempty" json:"repository,omitempty"` // on GitHub, as [HOST/]OWNER/NAME
	Label        string `toml:"label,omitempty" json:"label,omitempty"`           // that opens a task
	PullRequests bool   `toml:"pull_requests,omitempty" json:"pull_requests,omitempty"`
	Remote       string `toml:"remote,omitempty" json:"remote,omitempty"` // that a task's branch is pushed to
	Base         string `toml:"base,omitempty" json:"base,omitempty"`     // empty for the repository's default
	Draft        bool   `toml:"draft,omitempty" json:"draft,omitempty"`

	// Secrets has the names in the vault, never the values.
	Secrets map[Role]string `toml:"secrets,omitempty" json:"secrets"`
}

// New returns an integration that is sent all the messages that its kind can be.
func New(kind Kind) Integration {
	if kind == GitHub {
		return Integration{Kind: kind}
	}
	return Integration{Kind: kind, Events: Events()}
}

// Sent says in a few words what goes out to the service.
func (i Integration) Sent() string {
	var things []string
	for _, event := range i.Events {
		things = append(things, string(event)+"s")
	}
	if i.PullRequests {
		things = append(things, "pull requests to "+i.Repository)
	}
	return strings.Join(things, ", ")
}

// Sends reports whether anything goes out to the service.
func (i Integration) Sends() bool { return len(i.Events) > 0 || i.PullRequests }

// Wants reports whether it is sent messages about an event.
func (i Integration) Wants(event Event) bool { return slices.Contains(i.Events, event) }

// Receives reports whether the service may give commands.
func (i Integration) Receives() bool { return len(i.Allow) > 0 }

// Allows reports whether a sender is on the allow-list.
func (i Integration) Allows(sender string) bool {
	return slices.ContainsFunc(i.Allow, func(listed string) bool { return equalInASCII(listed, sender) })
}

// IsRepository reports whether GitHub's OWNER/NAME is this integration's.
func (i Integration) IsRepository(fullName string) bool {
	parts := strings.Split(i.Repository, "/")
	return len(parts) >= 2 && equalInASCII(strings.Join(parts[len(parts)-2:], "/"), fullName)
}

// equalInASCII ignores case, as GitHub does. The lengths tell the Kelvin sign from a K.
func equalInASCII(ascii, other string) bool {
	return len(ascii) == len(other) && strings.EqualFold(ascii, other)
}

// Needs returns the secrets that it cannot do without.
func (i Integration) Needs() (roles []Role) {
	if len(i.Events) > 0 {
		roles = append(roles, Address)
	}
	if i.Kind == Webhook || i.Receives() {
		roles = append(roles, Key)
	}
	return roles
}

// Title returns the service's name as people write it.
func (k Kind) Title() string {
	return map[Kind]string{Webhook: "Webhook", Slack: "Slack", Discord: "Discord", GitHub: "GitHub"}[k]
}

// UserAgent returns how playhead names itself to the service.
func (k Kind) UserAgent() string {
	if k == Discord { // which refuses any other form
		return "DiscordBot (https://github.com/playhead/playhead, " + build.Version() + ")"
	}
	return "playhead/" + build.Version()
}

// Calls returns what the service's own pages call a secret.
func (k Kind) Calls(role Role) string {
	switch {
	case role == Address:
		return "webhook URL"
	case k == Discord:
		return "public key"
	case k == GitHub:
		return "webhook secret"
	}
	return "signing secret"
}
