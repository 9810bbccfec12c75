# build, generate and test need only Go. The rest need `make tools` first.

export CGO_ENABLED = 0

.PHONY: build generate test test-full lint bench dist picture tools

build:
	go build -o playhead ./cmd/playhead

generate:
	go tool templ generate

# A test whose outside program is missing skips, and says how to get it.
test:
	go test -timeout 15m $(TESTFLAGS) ./...

# Adds the slow suites: repetitions, the agents' interactive modes, and a real OpenSearch.
test-full:
	.ci/tools-full
	go test -timeout 90m -tags full $(TESTFLAGS) ./...

lint:
	.ci/lint

# BENCHFLAGS=-h lists the options.
bench:
	PATH="$(CURDIR)/.tools/conda/bin:$$PATH" go run ./internal/bench $(BENCHFLAGS)

# Archives for Linux and macOS, in dist/.
dist:
	go run ./internal/dist

# Records Claude Code against a scripted model, and photographs its page for the README.
picture:
	PICTURE=$(CURDIR)/docs/run-page.png go test -count=1 -tags full -run TestRealAgentsOnTheRunPage/claude ./cmd/playhead

tools:
	.ci/tools
