# build, generate and test need only Go. The rest need `make tools` first.

export CGO_ENABLED = 0

.PHONY: build generate test test-full race soak fuzz lint bench promise dist picture tools

build:
	go build -o playhead ./cmd/playhead

generate:
	go tool templ generate

# A test whose outside program is missing skips, and says how to get it.
test:
	go test -timeout 20m $(TESTFLAGS) ./...

# Adds the slow suites: repetitions, the agents' interactive modes, and a real OpenSearch.
test-full:
	.ci/tools-full opensearch
	go -C cmd/playhead/testdata/pdata mod download
	go test -timeout 90m -tags full $(TESTFLAGS) ./...

# The race detector, which needs gcc.
race:
	.ci/race

# Crowds, kills, full disks and damage, each with its counts. SOAK_PERCENT scales it.
soak:
	go test -count=1 -v -timeout 30m -tags full -run TestSoak $(TESTFLAGS) ./cmd/playhead

# Each fuzz target, for FUZZTIME.
fuzz:
	.ci/fuzz

lint:
	.ci/lint

# BENCHFLAGS=-h lists the options.
bench:
	.ci/tools-full mitmproxy
	PATH="$(CURDIR)/.tools/conda/bin:$$PATH:$(CURDIR)/.tools/mitmproxy/bin" go run ./internal/bench $(BENCHFLAGS)

# Adds new commands, flags, JSON fields, settings and routes to those that later versions must keep.
promise:
	go test -count=1 -run TestWhatWasPromised ./cmd/playhead -promise

# Archives for Linux and macOS, in dist/.
dist:
	go run ./internal/dist

# Records Claude Code against a scripted model, and photographs its page for the README.
picture:
	PICTURE=$(CURDIR)/docs/run-page.png go test -count=1 -tags full -run TestRealAgentsOnTheRunPage/claude ./cmd/playhead

tools:
	.ci/tools
