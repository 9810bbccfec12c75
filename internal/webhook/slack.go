package webhook

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/playhead/playhead/internal/integration"
)

// readSlack tells an event from a slash command by the body, since the content type is not signed.
func readSlack(setup integration.Integration, _ http.Header, body []byte) (delivery, error) {
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return readSlackEvent(setup, body)
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || !form.Has("command") {
		return ignored("it is no slash command"), err
	}
	d := delivery{
		id: form.Get("trigger_id"), sender: form.Get("user_id"), name: form.Get("user_name"),
		order:  obeying(fromSlackMarkup(form.Get("text"))),
		answer: answer{http.StatusOK, onlyToSender("Working on it.")},
		reply:  func(o outcome) answer { return answer{http.StatusOK, onlyToSender(o.text)} },
	}
	if to := form.Get("response_url"); strings.HasPrefix(to, "https://hooks.slack.com/") || strings.HasPrefix(to, "https://hooks.slack-gov.com/") {
		d.followUp = func(text string) letter { return letter{http.MethodPost, to, onlyToSender(text)} }
	}
	return d, nil
}

func onlyToSender(text string) any {
	return struct {
		Type string `json:"response_type"`
		integration.SlackMessage
	}{"ephemeral", integration.SlackText(text)}
}

func readSlackEvent(setup integration.Integration, body []byte) (delivery, error) {
	var envelope struct {
		Type, Challenge string
		ID              string `json:"event_id"`
		Event           json.RawMessage
	}
	if err := json.Unmarshal(body, &envelope); err != nil {
		return delivery{}, err
	}
	if envelope.Type == "url_verification" {
		return delivery{answer: answer{http.StatusOK, map[string]string{"challenge": envelope.Challenge}}}, nil
	}
	var event struct {
		Type, User, Text string
		Bot              string `json:"bot_id"`
		Edited           *struct{}
	}
	// Other events have other shapes, and Slack stops sending to those who fail too many.
	isMention := envelope.Type == "event_callback" && json.Unmarshal(envelope.Event, &event) == nil && event.Type == "app_mention"
	addressee, line, _ := strings.Cut(strings.TrimSpace(event.Text), ">")
	if !isMention || event.Bot != "" || event.Edited != nil || !strings.HasPrefix(addressee, "<@") {
		return ignored("it is no new message from a person that starts with a mention"), nil
	}
	d := delivery{id: envelope.ID, sender: event.User, order: obeying(fromSlackMarkup(line)), answer: answer{http.StatusOK, ""}}
	if setup.Sends() {
		d.followUp = func(text string) letter { return letter{http.MethodPost, "", integration.SlackText(text)} }
	}
	return d, nil
}

// fromSlackMarkup returns text as it was typed, so that the input checks see what an agent will.
func fromSlackMarkup(text string) string {
	text = regexp.MustCompile(`<[^<>]+>`).ReplaceAllStringFunc(text, func(markup string) string {
		target, label, _ := strings.Cut(markup[1:len(markup)-1], "|")
		switch {
		case label == "":
			return target
		case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "#"):
			return target[:1] + label
		case strings.HasPrefix(target, "!"), strings.HasSuffix(target, label):
			return label
		}
		return label + " (" + target + ")"
	})
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(text)
}
