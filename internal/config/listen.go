package config

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

// defaultListen is where GitHub, Slack and Discord are heard, once one is set up.
const defaultListen = "127.0.0.1:8765"

// setListen takes no name but localhost, so that what is bound can be told from the text.
func (c *Config) setListen(text string, isProject bool) error {
	if text == "" {
		return nil
	}
	address, err := netip.ParseAddrPort(strings.Replace(text, "localhost:", "127.0.0.1:", 1))
	switch {
	case err != nil:
		return fmt.Errorf("%q is no IP address with a port: write it as %q", text, defaultListen)
	case isProject && !address.Addr().IsLoopback():
		return errors.New("a project may name only a loopback address: put this one in your own config.toml")
	}
	c.Listen = address.String()
	return nil
}
