package main

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/playhead/playhead/internal/scripted"
)

// Every made-up credential has this in it, so that one search finds any of them.
const sdkSecret = "made-up-secret"

const (
	sdkKey       = "sk-" + sdkSecret + "-api-key"
	sdkLogin     = sdkSecret + "-of-a-login" // is exchanged for sdkToken
	sdkToken     = sdkSecret + "-from-an-exchange"
	sdkAWSKeyID  = "AKIA" + sdkSecret + "-id"
	sdkAWSSecret = sdkSecret + "-of-aws"
)

// A fakeCloud plays the providers and their token services, and wants the right credential.
type fakeCloud struct {
	model     scripted.Provider
	exchanges atomic.Int32
}

func (c *fakeCloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if r.Host == "oauth2.googleapis.com" || r.Host == "login.microsoftonline.com" || strings.HasPrefix(r.Host, "sts.") {
		c.serveLogin(w, r, body)
	} else if err := checkCredential(r, body); err != nil {
		http.Error(w, fmt.Sprintf(`{"message": %q}`, err), http.StatusForbidden)
	} else {
		c.model.ServeHTTP(w, r)
	}
}

func (c *fakeCloud) serveLogin(w http.ResponseWriter, r *http.Request, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	if !bytes.Contains(body, []byte(sdkLogin)) {
		http.NotFound(w, r)
		return
	}
	c.exchanges.Add(1)
	if !strings.HasPrefix(r.Host, "sts.") {
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, sdkToken)
		return
	}
	w.Header().Set("Content-Type", "text/xml")
	fmt.Fprintf(w, `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>`+
		`<SessionToken>%s</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></%[1]sResult></%[1]sResponse>`,
		"AssumeRoleWithWebIdentity", sdkAWSKeyID, sdkAWSSecret, sdkToken)
}

func checkCredential(r *http.Request, body []byte) error {
	if strings.HasPrefix(r.Host, "bedrock-runtime.") {
		return checkSigV4(r, body)
	}
	for _, name := range []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"} {
		if value := strings.TrimPrefix(r.Header.Get(name), "Bearer "); value == sdkKey || value == sdkToken {
			return nil
		}
	}
	return errors.New("no valid key")
}

// checkSigV4 signs the request as it arrived, and compares.
func checkSigV4(r *http.Request, body []byte) error {
	fields := regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=[^/]+/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)$`).
		FindStringSubmatch(r.Header.Get("Authorization"))
	if fields == nil {
		return errors.New("no signature")
	}
	scope, signedHeaders, signature := fields[1], fields[2], fields[3]

	// The path is escaped once more, so %3A and : sign differently.
	path, _, _ := strings.Cut(r.RequestURI, "?")
	canonical := []string{r.Method, strings.ReplaceAll(url.QueryEscape(path), "%2F", "/"), r.URL.Query().Encode()}
	for name := range strings.SplitSeq(signedHeaders, ";") {
		value := strings.Join(r.Header.Values(name), ",")
		if name == "host" || name == ":authority" {
			value = r.Host
		}
		canonical = append(canonical, name+":"+strings.Join(strings.Fields(value), " "))
	}
	canonical = append(canonical, "", signedHeaders, fmt.Sprintf("%x", sha256.Sum256(body)))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(strings.Join(canonical, "\n"))))

	key := []byte("AWS4" + sdkAWSSecret)
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	if hex.EncodeToString(key) != signature {
		return errors.New("the signature does not match")
	}
	return nil
}

func TestSigV4CheckNoticesWhatAProxyCouldChange(t *testing.T) {
	// botocore signed this request.
	const signature = "9ac49bd5e41c36f3f699f0e99e4159762823cae2508e8f2596f2f7dcde4dceba"
	const signed = "https://bedrock-runtime.us-east-1.amazonaws.com/model/a%3Ab%2Fc/converse {} application/json"
	for _, change := range [][2]string{{"", ""}, {"%3A", ":"}, {"%2F", "/"}, {".com", ".com:443"}, {"converse", "converse?a=b"}, {"{}", "[]"}, {"json", "xml"}} {
		parts := strings.Fields(strings.Replace(signed, change[0], change[1], 1))
		r := httptest.NewRequest(http.MethodPost, parts[0], nil)
		r.RequestURI = r.URL.RequestURI()
		r.Header.Set("Content-Type", parts[2])
		r.Header.Set("X-Amz-Date", "20260101T000000Z")
		r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=id/20260101/us-east-1/bedrock/aws4_request, "+
			"SignedHeaders=content-type;host;x-amz-date, Signature="+signature)
		if err := checkSigV4(r, []byte(parts[1])); (err == nil) != (change[0] == "") {
			t.Errorf("with %q as %q: %v", change[0], change[1], err)
		}
	}
}
