package secret

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

const screened = "Zq81-unbound-Xw27-password-Kd55"

func show(screen *Screen, pieces ...string) string {
	filter := screen.Filter()
	var shown []byte
	for _, piece := range pieces {
		shown = append(shown, filter.Next([]byte(piece))...)
	}
	return strings.ReplaceAll(string(append(shown, filter.Rest()...)), CredentialMarker, "#")
}

func TestAScreenHidesAValueAndItsParts(t *testing.T) {
	const key = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END KEY-----"
	for _, c := range []struct{ value, text, want string }{
		{screened, "a " + screened + " b", "a # b"},
		{screened, screened[:15] + "\n" + screened[15:], "#\n#"},
		{screened, "Zq81-un is too little", "Zq81-un is too little"},
		{screened, "ends in Zq81", "ends in Zq81"},
		{"1234", "pin 1234.", "pin #."},
		{"postgres://ada:s3cret-word@localhost/app", "postgres on localhost, with s3cret-word", "postgres on localhost, with #"},
		{key, strings.ReplaceAll(key, "\n", "\r\n"), "#"},
		{key, "BEGIN BADANBgkqhki", "BEGIN #"},
	} {
		var screen Screen
		screen.Hide(c.value, time.Time{})
		if got := show(&screen, c.text); got != c.want {
			t.Errorf("%q is shown as %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAScreenShowsAtMostThreeBytesHoweverAValueIsCut(t *testing.T) {
	var screen Screen
	screen.Hide(screened, time.Time{})
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var pieces []string
		for text, most := "Zq8 Z"+screened+" Zq81-!", 1+random.IntN(12); text != ""; {
			n := min(len(text), 1+random.IntN(most))
			pieces, text = append(pieces, text[:n]), text[n:]
		}
		got := show(&screen, pieces...)
		leaked, isWhole := strings.CutSuffix(strings.TrimPrefix(got, "Zq8 Z"), "# Zq81-!")
		if !isWhole || !strings.HasPrefix(screened[:3], leaked) {
			t.Fatalf("%q is shown as %q", pieces, got)
		}
	}
}

func TestAScreenKeepsNoKeyPressWaitingAndForgetsInTime(t *testing.T) {
	var screen Screen
	screen.Hide(screened, time.Now().Add(time.Hour))
	screen.Hide("a-value-of-the-past", time.Now().Add(-time.Second))
	if got := string(screen.Filter().Next([]byte("a-value-of-the-past $ Zq8"))); got != "a-value-of-the-past $ Zq8" {
		t.Errorf("got %q", got)
	}
}

func TestAReplacedValueIsFoundInBase64(t *testing.T) {
	var set Set
	set.Replace(screened, "#")
	for _, user := range []string{"", "a", "ab", "abc"} {
		if got := set.MaskString(base64.StdEncoding.EncodeToString([]byte(user + ":" + screened))); len(got) > 12 {
			t.Errorf("with the user %q, %q is left", user, got)
		}
	}
}
