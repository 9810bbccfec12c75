package webhook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/playhead/playhead/internal/integration"
)

// Discord's numbers for the kinds of interaction, the kinds of response, and a message's flag.
const (
	discordPing    = 1
	discordCommand = 2

	discordPong     = 1
	discordMessage  = 4
	discordDeferred = 5

	discordEphemeral = 1 << 6
)

type discordUser struct{ ID, Username string }

// A discordOption is a subcommand, which has no value, or an argument.
type discordOption struct {
	Name    string
	Value   any
	Options []discordOption
}

type discordResponse struct {
	Type int `json:"type"`
	Data any `json:"data,omitempty"`
}

func readDiscord(_ integration.Integration, _ http.Header, body []byte) (delivery, error) {
	var in struct {
		Type        int
		ID, Token   string
		Application string                     `json:"application_id"`
		Member      struct{ User discordUser } // in a server
		User        discordUser                // in a direct message
		Data        struct{ Options []discordOption }
	}
	switch err := json.Unmarshal(body, &in); {
	case err != nil:
		return delivery{}, err
	case in.Type == discordPing:
		return delivery{answer: answer{http.StatusOK, discordResponse{Type: discordPong}}}, nil
	case in.Type != discordCommand:
		return delivery{}, fmt.Errorf("an interaction of type %d is no command", in.Type)
	}
	user := cmp.Or(in.Member.User, in.User)
	original := "https://discord.com/api/v10/webhooks/" + url.PathEscape(in.Application) + "/" + url.PathEscape(in.Token) + "/messages/@original"
	return delivery{
		id: in.ID, sender: user.ID, name: user.Username,
		order:  obeying(discordLine(in.Data.Options)),
		answer: answer{http.StatusOK, discordResponse{discordDeferred, map[string]int{"flags": discordEphemeral}}},
		reply: func(o outcome) answer {
			message := integration.DiscordText(o.text)
			message.Flags |= discordEphemeral
			return answer{http.StatusOK, discordResponse{discordMessage, message}}
		},
		followUp: func(text string) letter { return letter{http.MethodPatch, original, integration.DiscordText(text)} },
	}, nil
}

// discordLine spells options as a command. Discord has no way to type a second
// line, so an option named description becomes one, wherever it was put.
func discordLine(options []discordOption) string {
	var words []string
	description := ""
	for _, option := range options {
		switch {
		case option.Value == nil:
			words = append(words, option.Name, discordLine(option.Options))
		case option.Name == "description":
			description = fmt.Sprint("\n", option.Value)
		default:
			words = append(words, fmt.Sprint(option.Value))
		}
	}
	return strings.Join(words, " ") + description
}
