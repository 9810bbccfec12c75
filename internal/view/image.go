package view

import (
	"encoding/base64"
	"net/http"

	"github.com/playhead/playhead/internal/trace"
)

// Image returns an attachment's bytes and their type, if they are a raster image.
// The bytes decide, not the type that was claimed: an SVG can hold a script.
func Image(media trace.Block) (content []byte, mediaType string, ok bool) {
	content, err := base64.StdEncoding.DecodeString(media.Data)
	if err != nil {
		return nil, "", false
	}
	switch mediaType = http.DetectContentType(content); mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return content, mediaType, true
	default:
		return nil, "", false
	}
}
