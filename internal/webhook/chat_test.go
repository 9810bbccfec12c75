package webhook

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSlackTextComesBackAsItWasTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typed := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"<", ">", "&", "amp;", "lt;", "@U1", "|", "a", "\n"})).Draw(t, "typed"), "")
		if got := fromSlackMarkup(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(typed)); got != typed {
			t.Errorf("got %q", got)
		}
	})
	got := fromSlackMarkup("<#C1|ops> <!here|@here> <http://a.example|a.example> <https://b.example> <https://c.example|this>")
	if want := "#ops @here a.example https://b.example this (https://c.example)"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAPersonsNewMentionIsACommand(t *testing.T) {
	for event, want := range map[string]bool{
		`"type":"app_mention","text":"<@U0> list"`:                     true,
		`"type":"app_mention","text":"ask <@U0> list"`:                 false,
		`"type":"app_mention","text":"<@U0> list","bot_id":"B1"`:       false,
		`"type":"app_mention","text":"<@U0> list","edited":{"ts":"1"}`: false,
		`"type":"message","text":"<@U0> list"`:                         false,
		`"type":"team_join","user":{"id":"U1"}`:                        false,
	} {
		d, err := readSlack(shopSetup, nil, []byte(`{"type":"event_callback","event_id":"Ev1","event":{"user":"U1",`+event+`}}`))
		if err != nil || (d.order != nil) != want || d.answer.status != http.StatusOK {
			t.Errorf("%s: got %+v, %v", event, d, err)
		}
	}
}

func TestALateReplyGoesOnlyToSlack(t *testing.T) {
	for address, want := range map[string]bool{
		"https://hooks.slack.com/commands/1": true, "https://hooks.slack.com.example/": false, "http://hooks.slack.com/": false,
	} {
		if d, _ := readSlack(shopSetup, nil, []byte("command=/playhead&response_url="+address)); (d.followUp != nil) != want {
			t.Errorf("%s: a reply goes there is %v", address, !want)
		}
	}
}

func TestDiscordOptionsAreSpeltAsACommand(t *testing.T) {
	for options, want := range map[string]string{
		`[]`:                                   "",
		`[{"name":"status","type":1}]`:         "status",
		`[{"name":"command","value":"run 1"}]`: "run 1",
		`[{"name":"add","options":[{"name":"description","value":"Why"},{"name":"title","value":"What"}]}]`: "add What\nWhy",
	} {
		var parsed []discordOption
		if err := json.Unmarshal([]byte(options), &parsed); err != nil || strings.TrimSpace(discordLine(parsed)) != want {
			t.Errorf("%s: got %q, %v", options, discordLine(parsed), err)
		}
	}
}

// FuzzRead holds that any signed body is an error, or else has an answer.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"", "null", "[]", "payload=%", "command=a;b", `{"type":2,"data":{"options":[null]}}`, `{"type":"event_callback"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, s := range services() {
			if d, err := s.read(shopSetup, http.Header{"X-Github-Event": {"issues"}}, body); err == nil && d.answer.status/100 != 2 {
				t.Errorf("%s has the answer %+v", s.kind, d.answer)
			}
		}
	})
}
