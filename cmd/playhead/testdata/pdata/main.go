// Pdata reads an OTLP request with the OpenTelemetry Collector's own code, and
// prints what that has understood as JSON. It is a module apart, so that the
// Collector stays out of playhead's.
//
//	pdata traces|logs CONTENT-TYPE <request
package main

import (
	"io"
	"log"
	"os"

	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
)

func main() {
	var request interface {
		UnmarshalProto([]byte) error
		UnmarshalJSON([]byte) error
		MarshalJSON() ([]byte, error)
	} = ptraceotlp.NewExportRequest()
	if os.Args[1] == "logs" {
		request = plogotlp.NewExportRequest()
	}
	unmarshal := request.UnmarshalProto
	if os.Args[2] == "application/json" {
		unmarshal = request.UnmarshalJSON
	}
	body, err := io.ReadAll(os.Stdin)
	if err == nil {
		err = unmarshal(body)
	}
	if err == nil {
		body, err = request.MarshalJSON()
	}
	if err != nil {
		log.Fatal(err)
	}
	os.Stdout.Write(body)
}
