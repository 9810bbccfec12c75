package secret

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
)

const token = "TOKENTOKENTOKENTOKEN"

func TestTheEnvironmentsCredentialsAreKnown(t *testing.T) {
	const value = "0123456789abcdef"
	for pair, want := range map[string]bool{
		"OPENAI_API_KEY=" + value:                        true,
		"gh_token=" + value:                              true,
		"AWS_ACCESS_KEY_ID=" + value:                     true,
		"DATABASE_URL=postgres://me:" + value + "@db/x":  true,
		"BASE=https://" + value + "@gateway.invalid":     true,
		"BASE=https://" + value + ":pw@gateway.invalid":  false,
		"TOKENIZER=" + value:                             false,
		"COMMIT=" + value:                                false,
		"SIGNING_KEY=/keys/" + value + ".pem":            false,
		"OPENAI_API_KEY=" + strings.TrimLeft(value, "0"): false, // too short
	} {
		if got := NewSet(token, []string{pair}).In([]byte(pair)); got != want {
			t.Errorf("%s: known is %t, want %t", pair, got, want)
		}
	}
}

func TestAValueIsMaskedInEachSpelling(t *testing.T) {
	s := NewSet(token, []string{`A_KEY=wJalr/K7+MD<"NG>bPxRfi`})
	for _, text := range []string{
		`wJalr/K7+MD<"NG>bPxRfi`, `wJalr\/K7+MD<\"NG>bPxRfi`, `wJalr/K7+MD\u003c\"NG\u003ebPxRfi`, `wJalr%2FK7%2BMD%3C%22NG%3EbPxRfi`,
	} {
		if got, want := s.MaskString("<"+text+token+">"), "<"+CredentialMarker+TokenMarker+">"; got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAValueOfSeveralLinesIsMaskedOnATerminal(t *testing.T) {
	if got := NewSet(token, []string{"PRIVATE_KEY=line one of it\nline two"}).MaskString("line one of it\r\nline two"); got != CredentialMarker {
		t.Errorf("got %q", got)
	}
}

func TestAStreamMasksAsTheWholeWould(t *testing.T) {
	keys := []string{"abababababababab", "abababababababab-and-more", "ab-another-key-ab"}
	s := NewSet(token, []string{"A_KEY=" + keys[0], "B_KEY=" + keys[1], "C_KEY=" + keys[2]})
	words := append([]string{"a", "b", "ab-", " ", "-and", token, token[:9]}, keys...)
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var whole, got string
		for range r.IntN(8) {
			whole += words[r.IntN(len(words))]
		}
		stream := s.Stream()
		for rest := whole; rest != ""; {
			cut := 1 + r.IntN(min(len(rest), 20))
			got, rest = got+string(stream.Next([]byte(rest[:cut]))), rest[cut:]
		}
		if got += string(stream.Rest()); got != s.MaskString(whole) {
			t.Fatalf("%q in pieces is %q, and whole %q", whole, got, s.MaskString(whole))
		}
	}
}

func TestAStreamHoldsBackOnlyWhatMayBeAValue(t *testing.T) {
	if got := string(NewSet(token, nil).Stream().Next([]byte("a prompt> TOK"))); got != "a prompt> " {
		t.Errorf("got %q", got)
	}
}

func TestOldCookiesAreForgottenAndKeysAreNot(t *testing.T) {
	s := NewSet(token, nil)
	cookie := func(n int) string {
		return strings.Repeat("c", MinLength) + string(rune('A'+n%26)) + string(rune('A'+n/26))
	}
	for n := range 3 * maxCookies {
		s.ResponseHeader(http.Header{"Set-Cookie": {"id=" + cookie(n) + "; Path=/"}})
	}
	known := []bool{s.In([]byte(cookie(0))), s.In([]byte(cookie(3*maxCookies - 1))), s.In([]byte(token))}
	if !slices.Equal(known, []bool{false, true, true}) {
		t.Errorf("the first cookie, the last and the token: %v", known)
	}
}

func TestQueryDropsCredentials(t *testing.T) {
	for raw, want := range map[string]string{"": "", "key=short": "", "a=1&KEY=x&b=%2F": "a=1&b=%2F", "k%65y=x&keys=2": "keys=2"} {
		if got := NewSet(token, nil).Query(raw); got != want {
			t.Errorf("%q became %q, want %q", raw, got, want)
		}
	}
}
