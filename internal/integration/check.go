package integration

import (
	"cmp"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/playhead/playhead/internal/termtext"
)

// withDefaults fills in what a person may leave out.
func (i Integration) withDefaults() Integration {
	i.Name = cmp.Or(i.Name, string(i.Kind))
	i.Events, i.Allow = withoutRepeats(i.Events), withoutRepeats(i.Allow)
	if i.Kind == GitHub && i.Receives() {
		i.Label = cmp.Or(i.Label, DefaultLabel)
	}
	if i.PullRequests {
		i.Remote = cmp.Or(i.Remote, "origin")
	}
	return i
}

func withoutRepeats[T comparable](list []T) []T {
	kept := []T{}
	for _, element := range list {
		if !slices.Contains(kept, element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// check returns what is wrong with an integration, also beside the others.
func (i Integration) check(others []Integration) error {
	switch {
	case !slices.Contains(Kinds(), i.Kind): // which is not quoted: it may be a secret in the wrong place
		return errors.New("the kind is none of webhook, slack, discord and github")
	case !matches(`[a-z][a-z0-9-]{0,31}`, i.Name):
		return errors.New("a name is up to 32 small letters, digits and dashes, and starts with a letter")
	}
	for _, event := range i.Events {
		if !slices.Contains(Events(), event) {
			return fmt.Errorf("the event %q is none of run, task, approval and notice", event)
		}
	}
	if err := cmp.Or(i.checkSenders(), i.checkGitHub()); err != nil {
		return err
	}
	if !i.Sends() && !i.Receives() {
		return errors.New("it would do nothing: give it events or pull requests to be sent, or senders to allow")
	}
	for _, other := range others {
		switch {
		case other.Project != i.Project:
		case other.Name == i.Name:
			return fmt.Errorf("%s: %w", i.Name, ErrExists)
		case other.Kind == i.Kind && other.Receives() && i.Receives():
			return fmt.Errorf("%s takes this project's commands from %s already, and only one can", other.Name, i.Kind.Title())
		case other.PullRequests && i.PullRequests:
			return fmt.Errorf("%s opens this project's pull requests already, and only one can", other.Name)
		}
	}
	return nil
}

// checkSenders wants ids in a chat, where anybody can take any name.
func (i Integration) checkSenders() error {
	for _, sender := range i.Allow {
		switch {
		case i.Kind == Webhook:
			return errors.New("a webhook takes no commands, so it has no senders to allow")
		case i.Kind == Slack && !matches(`[UW][A-Z0-9]{2,}`, sender):
			return fmt.Errorf("%q is no Slack member id, such as U024BE7LH: a profile's menu has Copy member ID", sender)
		case i.Kind == Discord && !matches(`[0-9]{1,20}`, sender):
			return fmt.Errorf("%q is no Discord user id, which is all digits: in developer mode, a user's menu has Copy User ID", sender)
		case i.Kind == GitHub && !matches(`[A-Za-z0-9][A-Za-z0-9_-]*(\[bot\])?`, sender):
			return fmt.Errorf("%q is no GitHub login: write it without the @", sender)
		}
	}
	return nil
}

func (i Integration) checkGitHub() error {
	const refName = `([A-Za-z0-9_][A-Za-z0-9_./+-]*)?` // which no program takes for a flag
	forPulls := i.Remote != "" || i.Base != "" || i.Draft
	switch {
	case i.Kind != GitHub && (i.Repository != "" || i.Label != "" || i.PullRequests || forPulls):
		return errors.New("only github has a repository, a label and pull requests")
	case i.Kind != GitHub:
		return nil
	case len(i.Events) > 0:
		return errors.New("github is sent no messages, so it has no events")
	case !matches(`([A-Za-z0-9][A-Za-z0-9.-]*/)?[A-Za-z0-9][A-Za-z0-9_-]*/[A-Za-z0-9_.-]+`, i.Repository):
		return errors.New("github needs a repository, as OWNER/NAME or HOST/OWNER/NAME")
	case forPulls && !i.PullRequests:
		return errors.New("a remote, a base and drafts are for pull requests, which are off")
	case !matches(refName, i.Remote):
		return errors.New("the remote is given by its name in git, such as origin")
	case !matches(refName, i.Base):
		return fmt.Errorf("the base %q is no name of a branch", i.Base)
	case strings.ContainsFunc(i.Label, termtext.Unsafe):
		return errors.New("the label has a control character")
	}
	return nil
}

func matches(pattern, text string) bool {
	return regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString(text)
}

// checkSecret never quotes the value.
func (k Kind) checkSecret(role Role, value string) error {
	const shortestKey = 16
	if strings.ContainsFunc(value, termtext.Unsafe) {
		return fmt.Errorf("the %s is more than one line of text", k.Calls(role))
	}
	switch key, err := hex.DecodeString(value); {
	case role == Address:
		return checkAddress(value)
	case k == Discord && (err != nil || len(key) != ed25519.PublicKeySize):
		return errors.New("the public key is not 64 hex digits: the application's General Information page has it")
	case len(value) < shortestKey:
		return fmt.Errorf("the %s is shorter than %d characters, and so can be guessed: `openssl rand -hex 32` makes one", k.Calls(role), shortestKey)
	}
	return nil
}

// checkAddress wants TLS beyond this machine, since the URL is itself the secret.
func checkAddress(text string) error {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return errors.New("the webhook URL is no address: it starts with https://")
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if address.Scheme == "http" && !ip.IsLoopback() && address.Hostname() != "localhost" {
		return errors.New("the webhook URL would travel in the clear: use https://, unless it is on this machine")
	}
	return nil
}
