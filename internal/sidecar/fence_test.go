package sidecar

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

// Nothing is sent to the addresses in this test and the next: they are only judged.
func TestWhichAddressesArePublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.1.1.1 100.63.255.255 100.128.0.0 172.32.0.1 198.20.0.1 223.255.255.1 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101",
		false: "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.0.0.8 192.168.1.1 198.19.0.1 224.0.0.1 " +
			"240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2002:7f00:1:: " +
			"fc00::1 fd00::1 fe80::1 fe80::1%lo fec0::1 ff02::1",
	} {
		for text := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(text)) != want {
				t.Errorf("isPublic(%s) is %t", text, !want)
			}
		}
	}
}

func TestAFenceJudgesNames(t *testing.T) {
	open := &Fence{Public: true, Allowed: []string{"nas.invalid:445", "[::1]:9"}}
	narrow := &Fence{Allowed: []string{"a.invalid", "*.cdn.invalid", "b.invalid:443"}}
	for fence, verdicts := range map[*Fence]map[string]string{
		open: {
			"x.invalid:22": "public", "1.1.1.1:443": "public", "nas.invalid:445": "any", "nas.invalid:22": "public", "[::1]:9": "any",
			"localhost:5432": "services = [5432]", "localhost.:1": "services = [1]", "[::ffff:127.0.0.1]:1": "services = [1]",
			"10.0.0.1:80": `hosts = ["*", "10.0.0.1:80"]`, "0.0.0.0:80": "not a public", "app.localhost:80": "host machine",
			"127.1:80": "neither", "2130706433:80": "neither", "0x7f000001:80": "neither", "\uff4cocalhost:80": "neither", ":80": "neither",
		},
		{Public: true, HasHosts: true, HasServices: true}: {
			"10.0.0.1:80": `add "10.0.0.1:80" to the hosts list`, "localhost:5432": "add 5432 to the services list",
		},
		narrow: {
			"a.invalid:22": "any", "a.invalid.:22": "any", "x.cdn.invalid:443": "public", "api.anthropic.com:443": "public",
			"api.anthropic.com:22": "not among", "b.invalid:80": `hosts = ["b.invalid:80"]`, "x.a.invalid:443": "not among",
			"cdn.invalid:443": "not among", "1.1.1.1:443": "not among",
		},
	} {
		for address, want := range verdicts {
			anyAddress, err := fence.judge(address)
			got := map[bool]string{true: "any", false: "public"}[anyAddress]
			if err == nil && got != want || err != nil && (len(want) < 7 || !strings.Contains(err.Error(), want)) {
				t.Errorf("%s: got %s, %v; want %s", address, got, err, want)
			}
		}
	}
}

// loopbackResolver says that every name is 127.0.0.1.
func loopbackResolver(t *testing.T) *net.Resolver {
	t.Helper()
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			n, client, err := server.ReadFrom(packet)
			var m dnsmessage.Message
			if err != nil || m.Unpack(packet[:n]) != nil {
				return
			}
			m.Response, m.Authoritative = true, true
			if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
				m.Answers = []dnsmessage.Resource{{
					Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
				}}
			}
			answer, _ := m.Pack()
			_, _ = server.WriteTo(answer, client)
		}
	}()
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", server.LocalAddr().String())
	}}
}

func TestANameThatLeadsToLoopbackIsRefusedUnlessItIsSpelledOut(t *testing.T) {
	for _, c := range []struct {
		fence   *Fence
		reaches bool
	}{
		{nil, true},
		{&Fence{Public: true}, false},
		{&Fence{Allowed: []string{"*.names.invalid"}}, false},
		{&Fence{Allowed: []string{"a.names.invalid"}}, true},
	} {
		for _, proxied := range []bool{false, true} {
			t.Run(fmt.Sprintf("%v, proxied %t", c.fence, proxied), func(t *testing.T) {
				var connections atomic.Int32
				server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
				server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
				server.Start()
				defer server.Close()
				var via *url.URL
				if proxied {
					via = &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
				}
				u := NewUpstream(func(*url.URL) (*url.URL, error) { return via, nil }, x509.NewCertPool, time.Minute)
				u.Fence, u.dialer.Resolver = c.fence, loopbackResolver(t)
				target, _ := url.Parse(strings.Replace(server.URL, "127.0.0.1", "a.names.invalid", 1))

				_, sendErr := u.roundTrip(outgoing(t.Context(), &Request{Method: http.MethodGet, URL: target, Header: http.Header{}}))
				conn, dialErr := u.dial(t.Context(), target)
				if dialErr == nil {
					conn.Close()
				}
				for _, err := range []error{sendErr, dialErr} {
					if _, refused := errors.AsType[*fenceError](err); c.reaches && err != nil || !c.reaches && !refused {
						t.Errorf("got %v", err)
					}
				}
				if reached := connections.Load() > 0; reached != c.reaches {
					t.Errorf("the listener was reached: %t", reached)
				}
			})
		}
	}
}
