package outbox

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/playhead/playhead/internal/termtext"
)

const largestAnswer = 32 << 20

// A StatusError is an answer that is no success.
type StatusError struct {
	Code       int
	RetryAfter time.Duration // 0 if it named none
	Body       []byte
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("it answered %d %s", e.Code, http.StatusText(e.Code)))
	if said := termtext.Flatten(strings.ToValidUTF8(string(e.Body[:min(len(e.Body), 1024)]), ""), 200); said != "" {
		text += ": " + said
	}
	return text
}

// Busy reports whether the answer asks for the same request later.
func (e *StatusError) Busy() bool {
	switch e.Code {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// NewClient returns a client that honours the proxy variables and SSL_CERT_FILE.
// It follows no redirect, which would take credentials to another address.
// settings may be nil.
func NewClient(timeout time.Duration, settings *tls.Config) *http.Client {
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:           func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
			TLSClientConfig: settings, ForceAttemptHTTP2: true, IdleConnTimeout: 10 * time.Second,
		},
	}
}

// Do makes a request, and returns the body of a success. Any other answer is a
// [*StatusError]. Its errors leave out the URL, whose path can be a secret.
func Do(client *http.Client, request *http.Request) ([]byte, error) {
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		if failure.Timeout() {
			return nil, fmt.Errorf("no answer within %v", client.Timeout)
		}
		return nil, failure.Err
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if response.StatusCode/100 != 2 {
		return nil, &StatusError{response.StatusCode, retryAfter(response.Header.Get("Retry-After")), withoutCredentials(body, request)}
	}
	return body, err
}

// retryAfter reads seconds, with a fraction as Discord sends them, or a date.
func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestAsked.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// withoutCredentials masks what an error page quotes, word for word, of the
// request's path and headers.
func withoutCredentials(body []byte, request *http.Request) []byte {
	const shortestSecret = 12
	words := strings.FieldsFunc(request.URL.RequestURI(), func(r rune) bool { return strings.ContainsRune("/?&=", r) })
	for name, values := range request.Header {
		if name != "Content-Type" {
			words = append(words, strings.Fields(strings.Join(values, " "))...)
		}
	}
	text := string(body)
	for _, word := range words {
		if len(word) >= shortestSecret {
			text = strings.ReplaceAll(text, word, "[hidden]")
		}
	}
	return []byte(text)
}
