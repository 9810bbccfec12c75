package webhook

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// A vector is a delivery whose signature was made by somebody else.
type vector struct {
	name, key, body string
	header          map[string]string
	signed          time.Time // zero for a service that signs no time
	verify          func(string, http.Header, []byte, time.Time) error
}

// GitHub and Slack publish theirs. Discord has none: its key is that of a seed of 32 zero bytes.
var vectors = []vector{{
	name: "github", verify: verifyGitHub, key: "It's a Secret to Everybody", body: "Hello, World!",
	header: map[string]string{"X-Hub-Signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"},
}, {
	name: "slack", verify: verifySlack, key: "8f742231b10e8888abcd99yyyzzz85a5", signed: time.Unix(1531420618, 0),
	body: "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar" +
		"&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=" +
		"&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN" +
		"&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c",
	header: map[string]string{
		"X-Slack-Request-Timestamp": "1531420618",
		"X-Slack-Signature":         "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503",
	},
}, {
	name: "discord", verify: verifyDiscord, key: "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29",
	body: `{"type":1}`, signed: time.Unix(1700000000, 0),
	header: map[string]string{
		"X-Signature-Timestamp": "1700000000",
		"X-Signature-Ed25519": "f2053542c8500e9bf6b68eb1efc69823f8c01c7718ab0353b125826418494b6e" +
			"d523027cf852f54edf27d3d3e13f3de15968b6df027ae1fc5dcab21f0b7ff30c",
	},
}}

func (v vector) headers() http.Header {
	header := http.Header{}
	for name, value := range v.header {
		header.Set(name, value)
	}
	return header
}

func TestVectorsVerifyWithinFiveMinutes(t *testing.T) {
	for _, v := range vectors {
		for _, skew := range []time.Duration{0, window, -window, window + time.Second, -window - time.Second} {
			var want error
			if skew.Abs() > window && !v.signed.IsZero() {
				want = errTimestamp
			}
			if err := v.verify(v.key, v.headers(), []byte(v.body), v.signed.Add(skew)); !errors.Is(err, want) {
				t.Errorf("%s, %v later: got %v, want %v", v.name, skew, err, want)
			}
		}
	}
}

func TestAnyChangeVoidsASignature(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.SampledFrom(vectors).Draw(t, "vector")
		change := func(text string) string {
			at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
			other := "0"
			if text[at] == '0' {
				other = "1"
			}
			return rapid.SampledFrom([]string{text[:at], text + other, text[:at] + other + text[at+1:]}).Draw(t, "changed")
		}
		header, parts := v.headers(), []string{"key", "body"}
		for name := range v.header {
			parts = append(parts, name)
		}
		slices.SortFunc(parts, strings.Compare)
		switch part := rapid.SampledFrom(parts).Draw(t, "part"); part {
		case "key":
			v.key = change(v.key)
		case "body":
			v.body = change(v.body)
		default:
			header.Set(part, change(header.Get(part)))
		}
		if err := v.verify(v.key, header, []byte(v.body), v.signed); !errors.Is(err, errSignature) {
			t.Errorf("got %v", err)
		}
	})
}
