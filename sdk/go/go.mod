module github.com/playhead/playhead/sdk/go

go 1.22
