//go:build !full

package testkit

const full = false
