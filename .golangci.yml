version: "2"

run:
  timeout: 20m
  build-tags: [full]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Failures that leave nothing to be done. A file that was written to is
      # the exception: check its Close all the same.
      exclude-functions:
        - (*database/sql.Tx).Rollback
        - (net/http.ResponseWriter).Write
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    usetesting:
      os-mkdir-temp: false # t.TempDir's paths are too long for a Unix socket
  exclusions:
    generated: strict
    presets: [std-error-handling] # Close, Flush, Remove and printing
    rules:
      - path: _test\.go$
        linters: [bodyclose, unparam]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
