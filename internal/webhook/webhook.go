// Package webhook takes commands from GitHub, Slack and Discord.
//
// [Start] listens for as long as a project has one of them set up. A delivery
// passes these in turn: its client's rate, the bound on its size, its signature,
// the allow-list, its sender's rate, and the list of those that were seen. Only
// after the signature is it parsed, and only after all of them does it act, as an
// [action.Sender]. docs/inbound.md has each defence with its limit.
package webhook

import (
	"net/http"
	"time"

	"github.com/playhead/playhead/internal/action"
	"github.com/playhead/playhead/internal/integration"
)

// A service is one way in. Its route is its kind.
type service struct {
	kind   integration.Kind
	verify func(key string, header http.Header, body []byte, now time.Time) error
	read   func(setup integration.Integration, header http.Header, body []byte) (delivery, error)
}

func services() []service {
	return []service{
		{integration.GitHub, verifyGitHub, readGitHub},
		{integration.Slack, verifySlack, readSlack},
		{integration.Discord, verifyDiscord, readDiscord},
	}
}

// A delivery is a request that has been verified and read.
type delivery struct {
	// answer goes back at once if there is no order, else when the order is too slow for the deadline.
	answer answer
	order  func(action.Sender) (reply string, err error)

	id     string
	sender string // as an allow-list has it
	name   string // that the sender has chosen, if there is one

	// reply makes the answer from an order that was quick. Without it, all goes by followUp.
	reply func(outcome) answer
	// followUp says where a reply goes that the answer did not carry. It may be nil.
	followUp func(text string) letter
}

// An outcome is what became of an order.
type outcome struct {
	status int
	text   string
	// unheard marks a repeat, a stranger's order or one too many, for which a channel is not written to.
	unheard bool
}

// An answer is a response. A body that is no string goes as JSON.
type answer struct {
	status int
	body   any
}

// A letter is a request to a service, with JSON. Its URL is a secret, and empty
// for the address that the integration's own messages go to.
type letter struct {
	method, url string
	body        any
}

func ignored(why string) delivery {
	return delivery{answer: answer{http.StatusOK, "Nothing to do: " + why + "."}}
}

func obeying(line string) func(action.Sender) (string, error) {
	return func(s action.Sender) (string, error) { return s.Obey(line) }
}
