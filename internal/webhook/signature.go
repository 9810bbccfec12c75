package webhook

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// window is how far a signed timestamp may be from our clock, either way.
const window = 5 * time.Minute

var (
	errSignature = errors.New("the signature is missing or wrong")
	errTimestamp = errors.New("the timestamp is more than 5 minutes from this machine's clock")
)

func verifyGitHub(secret string, header http.Header, body []byte, _ time.Time) error {
	return checkMAC(secret, header.Get("X-Hub-Signature-256"), "sha256=", "", body)
}

func verifySlack(secret string, header http.Header, body []byte, now time.Time) error {
	timestamp := header.Get("X-Slack-Request-Timestamp")
	if err := checkMAC(secret, header.Get("X-Slack-Signature"), "v0=", "v0:"+timestamp+":", body); err != nil {
		return err
	}
	return checkTime(timestamp, now)
}

func verifyDiscord(publicKey string, header http.Header, body []byte, now time.Time) error {
	key, err := hex.DecodeString(publicKey)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return errSignature
	}
	timestamp := header.Get("X-Signature-Timestamp")
	signature, err := hex.DecodeString(header.Get("X-Signature-Ed25519"))
	if err != nil || !ed25519.Verify(key, append([]byte(timestamp), body...), signature) {
		return errSignature
	}
	return checkTime(timestamp, now)
}

// checkMAC holds a header, which is a scheme and then hex, to the HMAC-SHA256 of a preamble and a body.
func checkMAC(secret, header, scheme, preamble string, body []byte) error {
	digits, hasScheme := strings.CutPrefix(header, scheme)
	given, err := hex.DecodeString(digits)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(preamble))
	mac.Write(body)
	if secret == "" || !hasScheme || err != nil || !hmac.Equal(given, mac.Sum(nil)) {
		return errSignature
	}
	return nil
}

// checkTime comes after the signature, so that errTimestamp is about a real delivery.
func checkTime(timestamp string, now time.Time) error {
	seconds, err := strconv.ParseUint(timestamp, 10, 40)
	if err != nil || now.Sub(time.Unix(int64(seconds), 0)).Abs() > window {
		return errTimestamp
	}
	return nil
}
